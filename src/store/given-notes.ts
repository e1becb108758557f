import { localPath, type Repository } from "../git/repository.js";
import { indexBy } from "../lists.js";
import { realPath } from "../system/files.js";
import { shortHash } from "../text/hash.js";
import type { Given } from "../trajectory/given.js";
import { RotatingLines } from "./rotating-lines.js";

/** As the run record's. */
const MOST = { bytes: 4 * 1024 * 1024, days: 90 };

/** One render. It holds ids and hashes, and no text. */
interface GivenNote extends Given {
  /** From `idOfSession`. */
  session: string;
  /** A hash of the path at which the agent said that it keeps the session's log. */
  log?: string;
}

/** What the hooks and the HTTP server gave to each session, for when its log is read. */
export class GivenNotes {
  private readonly lines: RotatingLines<GivenNote>;
  private notes: Map<string, GivenNote[]> | undefined;

  constructor(repo: Repository, playbookName: string) {
    this.lines = new RotatingLines(localPath(repo, "given", shortHash(playbookName)), MOST);
  }

  add(session: string, given: Given, logPath?: string): void {
    this.lines.append([{ session, log: logPath && hashOfPath(logPath), ...given }]);
  }

  /** All that the session was given, at its start and at each later render. */
  ofSession(session: string): Given | undefined {
    const notes = this.under(session);
    const [first] = notes;
    if (!first) return undefined;
    const all = (ids: (note: GivenNote) => string[]): string[] => [...new Set(notes.flatMap(ids))];
    const given = { time: first.time, shown: all(({ shown }) => shown) };
    // If a part of it had no holdout, chance did not decide what it was shown.
    if (!notes.every(({ withheld }) => withheld)) return given;
    return {
      ...given,
      withheld: all(({ withheld = [] }) => withheld),
      holdoutKey: first.holdoutKey,
    };
  }

  /** For a log that does not name its session: the last session that was said to write it. */
  ofLog(path: string): Given | undefined {
    const last = this.index().size > 0 ? this.under(hashOfPath(path)).at(-1) : undefined;
    return last && this.ofSession(last.session);
  }

  private under(hash: string): GivenNote[] {
    return this.index().get(hash) ?? [];
  }

  private index(): Map<string, GivenNote[]> {
    this.notes ??= indexBy(this.lines.read(), ({ session, log }) =>
      log ? [session, log] : [session],
    );
    return this.notes;
  }
}

function hashOfPath(path: string): string {
  return shortHash("log", realPath(path));
}
