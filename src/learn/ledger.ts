import type { Delta, Op } from "../playbook/delta.js";
import { idOfContent, type Run, succeeded } from "../trajectory/trajectory.js";
import { DigestMap } from "./digest-map.js";

/** Who read a log, and with what beside it. A change in either teaches anew. */
export type Reading = Pick<Delta, "reflector" | "feedback">;

export type LedgerEntry = Reading & Pick<Delta, "source"> & { ops?: readonly Op[] };

/** Knows which logs have taught, how far, and which bullets each has had its say on. */
export class Ledger {
  private readonly bySource = new Map<string, LedgerEntry[]>();
  private readonly byDigest = new Map<string, LedgerEntry[]>();
  private readonly byFamily = new Map<string, LedgerEntry[]>();
  /** Text logs, by the digest of all but their last line. */
  private readonly byOpening = new Map<string, LedgerEntry[]>();

  /**
   * For runs that left no op and have no id of their own. There may be millions, so they share
   * lists.
   */
  private readonly readings = new DigestMap<Reading[]>();
  private readonly lists = new Map<string, Reading[]>();

  constructor(entries: Iterable<LedgerEntry> = []) {
    for (const entry of entries) this.add(entry);
  }

  add(entry: LedgerEntry): void {
    if (!entry.source) return;
    if (!entry.ops && entry.source.id === idOfContent(entry.source.digest)) {
      const { reflector, feedback } = entry;
      const { digest } = entry.source;
      const list = [...(this.readings.get(digest) ?? []), { reflector, feedback }];
      const key = JSON.stringify(list);
      if (!this.lists.has(key)) this.lists.set(key, list);
      this.readings.set(digest, this.lists.get(key) ?? list);
      return;
    }
    const file = (map: Map<string, LedgerEntry[]>, key: string): void => {
      if (!map.get(key)?.push(entry)) map.set(key, [entry]);
    };
    file(this.bySource, entry.source.id);
    file(this.byDigest, entry.source.digest);
    if (entry.source.family) file(this.byFamily, entry.source.family);
    if (entry.source.lastLine) file(this.byOpening, entry.source.lastLine.after);
  }

  /** Whether this very snapshot of the run has been read in this way. */
  has({ source }: { source: { digest: string } }, { reflector, feedback }: Reading): boolean {
    return this.readingsOf(source.digest).some(
      (entry) => entry.reflector === reflector && entry.feedback === feedback,
    );
  }

  /** How many of the run's raw records have been read in this way before. */
  learnedTo(run: Run, reading: Reading): number {
    const isSame = (earlier: Reading): boolean => isSameReading(earlier, reading);
    const later = run.hasOwnId ? (this.bySource.get(run.source.id) ?? []) : [];
    if (later.some((entry) => isSame(entry) && (entry.source?.to ?? 0) > run.source.to))
      return run.source.to;
    return run.digests.findLastIndex((digest) => this.readingsOf(digest).some(isSame)) + 1;
  }

  /** The bullets that this run, or any snapshot of it, added or voted on. */
  judgedBy(run: Pick<Run, "digests" | "lines"> & { source: { id: string } }): Set<string> {
    const snapshots = run.digests.flatMap((digest) => this.byDigest.get(digest) ?? []);
    // A run from the queue has lost its raw lines, so there the earlier lines must do.
    const isCutShort = ({ source }: LedgerEntry): boolean =>
      !run.lines ||
      (source?.lastLine !== undefined &&
        run.lines.digestIfCut(source.to, source.lastLine.length) === source.digest);
    const cut = run.digests.slice(0, -1).flatMap((digest) => this.byOpening.get(digest) ?? []);
    const entries = [
      ...(this.bySource.get(run.source.id) ?? []),
      ...snapshots,
      ...cut.filter(isCutShort),
    ];
    return new Set(entries.flatMap(({ ops = [] }) => ops.map(({ id }) => id)));
  }

  /** What the session's forks taught, and the one that it was forked from. */
  familyOf({ source: { family } }: Run): LedgerEntry[] {
    // A Codex session's family is the source id of its first thread.
    return family ? [this.byFamily, this.bySource].flatMap((by) => by.get(family) ?? []) : [];
  }

  private readingsOf(digest: string): Reading[] {
    return [...(this.byDigest.get(digest) ?? []), ...(this.readings.get(digest) ?? [])];
  }
}

/** Whether an earlier reading stands for this one. */
export function isSameReading(earlier: Reading, { reflector, feedback }: Reading): boolean {
  return (
    earlier.reflector === reflector && (feedback === undefined || earlier.feedback === feedback)
  );
}

/** Whether the records after `learnedTo` hold a step or an outcome, and not just bookkeeping. */
export function hasNews(
  { source, stepRecords, trajectory }: Run,
  learnedTo: number,
  copied: ReadonlySet<number>,
): boolean {
  const parts = stepRecords.length + (trajectory.task ? 1 : 0);
  if (learnedTo === 0) return copied.size === 0 || copied.size < parts;
  return (
    learnedTo < source.to &&
    (succeeded(trajectory.outcome) !== undefined ||
      Boolean(trajectory.outcome?.feedback) ||
      stepRecords.some((records, at) => records > learnedTo && !copied.has(at)))
  );
}
