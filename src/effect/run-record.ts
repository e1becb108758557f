import { isSystemError, withRemedy } from "../errors.js";
import { localPath } from "../git/repository.js";
import type { ObservedRun } from "../learn/observe/observation.js";
import { inTimeOrder } from "../learn/patterns/patterns.js";
import type { RuleOptions } from "../learn/rule-reflector.js";
import { withdrawnSources } from "../store/pattern-notes.js";
import { RotatingLines } from "../store/rotating-lines.js";
import type { Store } from "../store/store.js";
import { shortHash } from "../text/hash.js";
import { onceEach } from "../text/once-each.js";
import { idOfContent, type Run } from "../trajectory/trajectory.js";
import { OutcomeComparison } from "./outcome-votes.js";

/** A record of another version is not read. The logs fill the new one. */
const RECORD_VERSION = 1;
const MOST = { bytes: 4 * 1024 * 1024, days: 90 };
/** So many are held in memory, which is more than the files can hold of runs of a usual size. */
const MOST_RUNS = 10_000;
const LINES_PER_WRITE = 100;

interface RecordLine {
  run?: ObservedRun;
  /** It came from a hook or from `--sessions`, so what it teaches must be seen before it is shared. */
  isPrivate?: boolean;
  /** The source ids of that run's earlier snapshots, if it has no id of its own. */
  replaces?: string[];
  /** A hash of a file's path, size and time, and the runs that the file held then. */
  file?: { stamp: string; sources: ObservedRun["source"][] };
}

interface RecordOptions {
  dryRun?: boolean;
  /** Whether the runs that are added are private. Only then do the private ones on record count. */
  isPrivate?: boolean;
  mostRuns?: number;
}

function linesOf({ repo, name }: Store): RotatingLines<RecordLine> {
  return new RotatingLines(localPath(repo, "runs", `v${RECORD_VERSION}-${shortHash(name)}`), MOST);
}

/** Changes whenever a run is put on record. */
export function runRecordVersion(store: Store): string {
  return linesOf(store).version();
}

/** This clone's observations, by run. With no store, it lasts only as long as the command. */
export class RunRecord {
  /** The source ids of the runs that this command was given. */
  readonly given = new Set<string>();
  private readonly outcomes = new OutcomeComparison(() => this.runs.values());
  private readonly runs = new Map<string, ObservedRun>();
  private readonly privateIds = new Set<string>();
  private readonly files = new Map<string, ObservedRun["source"][]>();
  private readonly lines: RotatingLines<RecordLine> | undefined;
  private unwritten: RecordLine[] = [];
  private readonly warn: Store["warn"];

  constructor(
    private readonly store?: Store,
    private readonly options: RecordOptions = {},
  ) {
    this.lines = store && linesOf(store);
    this.warn = onceEach((message) => store?.warn(message));
    for (const line of this.lines?.read() ?? []) this.take(line);
  }

  /** What is on record of this snapshot of the run, or of a later one. */
  get({ id, to, digest }: ObservedRun["source"]): ObservedRun | undefined {
    const known = this.runs.get(id);
    return known && (known.source.digest === digest || known.source.to > to) ? known : undefined;
  }

  /** `read` is the run that was observed, by which its earlier snapshots are known. */
  add(run: ObservedRun, read?: Run): void {
    const earlier = !read || read.hasOwnId ? [] : read.digests.slice(0, -1).map(idOfContent);
    const replaces = earlier.filter((id) => this.runs.has(id));
    this.keep({ run, isPrivate: this.options.isPrivate, ...(replaces.length > 0 && { replaces }) });
  }

  markGiven(id: string): void {
    if (this.runs.has(id)) this.given.add(id);
    this.privateIds.delete(id);
  }

  sourcesIn(stamp: string): ObservedRun["source"][] | undefined {
    return this.files.get(stamp);
  }

  addFile(stamp: string, sources: ObservedRun["source"][]): void {
    if (!this.files.has(stamp)) this.keep({ file: { stamp, sources } });
  }

  /** What the rules may ask of other runs. */
  forRules(): Pick<RuleOptions, "worksElsewhere" | "failsMore"> {
    return {
      worksElsewhere: (program) => this.hasWorked(program),
      failsMore: (id) => this.outcomes.failsMore(id),
    };
  }

  /** Whether a program has worked in several runs that never found it missing. */
  private hasWorked(program: string): boolean {
    const isOfIt = (job: string): boolean => `${job} `.startsWith(`${program} `);
    let count = 0;
    for (const { worked, observations } of this.runs.values()) {
      if (!worked.some(isOfIt)) continue;
      if (observations.some((each) => each.kind === "failure" && each.call === program)) continue;
      if (++count > 1) return true;
    }
    return false;
  }

  /** Oldest first, without those that a person has reverted. */
  all(): ObservedRun[] {
    const withdrawn = this.store ? withdrawnSources(this.store) : new Set();
    const counts = ({ source: { id } }: ObservedRun): boolean =>
      !withdrawn.has(id) && (this.options.isPrivate === true || !this.privateIds.has(id));
    return inTimeOrder(this.runs.values()).filter(counts);
  }

  /** The logs can fill the record again, so a failure to write it stops nothing. */
  save(): void {
    const lines = this.unwritten.splice(0);
    try {
      if (!this.options.dryRun) this.lines?.append(lines);
    } catch (error) {
      if (!isSystemError(error)) throw error;
      this.warn(`The run record cannot be written: ${withRemedy(error)}`);
    }
  }

  private keep(line: RecordLine): void {
    // A copy, since a piece of a string keeps all of it alive, and that may be a whole log.
    this.take(structuredClone(line));
    if (this.unwritten.push(line) >= LINES_PER_WRITE) this.save();
  }

  private take({ run, isPrivate, replaces = [], file }: RecordLine): void {
    if (file) this.files.set(file.stamp, file.sources);
    if (!run || (this.runs.get(run.source.id)?.source.to ?? 0) > run.source.to) return;
    for (const id of replaces) this.runs.delete(id);
    this.runs.set(run.source.id, run);
    this.outcomes.noteRun();
    if (isPrivate) this.privateIds.add(run.source.id);
    if (this.runs.size <= (this.options.mostRuns ?? MOST_RUNS)) return;
    for (const id of [...this.runs.keys()].slice(0, MOST_RUNS / 10)) {
      this.runs.delete(id);
      this.given.delete(id);
      this.privateIds.delete(id);
    }
  }
}
