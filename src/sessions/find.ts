import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { isExpected, isSystemError, orError, withRemedy } from "../errors.js";
import type { Repository } from "../git/repository.js";
import type { LogFile } from "../trajectory/read.js";
import { type SessionKeeper, sessionKeepers } from "./agents.js";
import { mayBeNamedAfter } from "./folder-names.js";
import { startOf } from "./head.js";
import { WorkTrees } from "./work-trees.js";

export interface SessionSearch {
  home: string;
  env: Record<string, string | undefined>;
  /** Only sessions that have been written to since then. */
  since?: Date;
  warn(message: string): void;
}

export interface FoundSession {
  agent: string;
  file: LogFile;
  /** In milliseconds since 1970. Where the log does not say, it is when the file was last written. */
  began: number;
}

// These hold what tools printed and copies of the project's files, and may be large.
const NOT_ENTERED = /^(?:tool-results|tool-outputs|memory|checkpoints|files|node_modules|\..*)$/;

/** The sessions that ran in this repository, oldest first, and the folders that were searched. */
export async function findSessions(
  repo: Repository,
  search: SessionSearch,
): Promise<{ sessions: FoundSession[]; searched: string[] }> {
  const finder = new SessionFinder(await WorkTrees.of(repo, search.env.PWD), search);
  const keepers = sessionKeepers(search.home, search.env);
  for (const keeper of keepers)
    for (const folder of keeper.folders) await finder.lookIn(folder, keeper);
  return {
    sessions: finder.found.sort((a, b) => a.began - b.began),
    searched: keepers.flatMap(({ folders }) => folders),
  };
}

class SessionFinder {
  readonly found: FoundSession[] = [];

  constructor(
    private readonly trees: WorkTrees,
    private readonly search: SessionSearch,
  ) {}

  async lookIn(folder: string, keeper: SessionKeeper): Promise<void> {
    for (const entry of this.entriesOf(folder)) {
      const path = join(folder, entry.name);
      await this.orWarning(path, async () => {
        // A project's folder may be a link. Links further down could lead round in a circle.
        const isFolder = (entry.isSymbolicLink() ? statSync(path) : entry).isDirectory();
        await this.lookAt(path, isFolder ? this.filesIn(path) : [path], keeper);
      });
    }
  }

  private async lookAt(
    entry: string,
    paths: Iterable<string>,
    keeper: SessionKeeper,
  ): Promise<void> {
    const { trees, search } = this;
    const { agent, logs, isByPath } = keeper;
    const startIn = await keeper.readerFor(entry, trees);
    if (!startIn) return;
    const name = basename(entry);
    let mayBeSkipped = isByPath && !trees.paths.some((path) => mayBeNamedAfter(name, path));
    for (const path of paths) {
      if (!logs.test(relative(join(entry, ".."), path).replaceAll(sep, "/"))) continue;
      const isOthers = await this.orWarning(path, async () => {
        const stats = statSync(path);
        const { size, mtimeMs } = stats;
        if (!stats.isFile() || (search.since && mtimeMs < search.since.getTime())) return false;
        const { cwd, time } = await startOf(path, startIn);
        if (!cwd) return false;
        if (!(await trees.hold(cwd))) return mayBeNamedAfter(name, cwd);
        const began = time ? Date.parse(time) : mtimeMs;
        this.found.push({ agent, file: { path, size, mtimeMs }, began });
        mayBeSkipped = false;
        return false;
      });
      // The name alone would not do: it may come from a link to the repository, or from a setting.
      if (isOthers && mayBeSkipped) return;
    }
  }

  /** A folder's own files come before those of its subfolders, which may then never be listed. */
  private *filesIn(folder: string): Generator<string> {
    const entries = this.entriesOf(folder);
    for (const entry of entries) if (!entry.isDirectory()) yield join(folder, entry.name);
    for (const entry of entries)
      if (entry.isDirectory() && !NOT_ENTERED.test(entry.name))
        yield* this.filesIn(join(folder, entry.name));
  }

  private entriesOf(folder: string): Dirent[] {
    try {
      const entries = readdirSync(folder, { withFileTypes: true });
      return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      if (!isExpected(error)) throw error;
      if (!isSystemError(error, "ENOENT", "ENOTDIR")) this.passOver(folder, error);
      return [];
    }
  }

  private async orWarning<Result>(
    path: string,
    look: () => Promise<Result>,
  ): Promise<Result | undefined> {
    const result = await orError(look);
    if (!(result instanceof Error)) return result;
    this.passOver(path, result);
    return undefined;
  }

  private passOver(path: string, error: Error): void {
    this.search.warn(`${path} is skipped. ${withRemedy(error)}`);
  }
}
