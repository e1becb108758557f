import type { RunRecord } from "../effect/run-record.js";
import type { ObservedRun } from "../learn/observe/observation.js";
import { shortHash } from "../text/hash.js";
import type { Log } from "../trajectory/read.js";
import type { Run } from "../trajectory/trajectory.js";

type RunSource = ObservedRun["source"];

interface UnchangedParts {
  record: RunRecord;
  /** Whether the runs have all taught the playbook already. */
  haveTaught(sources: readonly RunSource[]): Promise<boolean>;
  onKnown(run: ObservedRun): void;
  /** How many parts of the input could not be read so far. */
  faults(): number;
}

const MOST_RUNS_IN_A_FILE = 1000;

/** Reads a log, unless it is a file that has not changed since all of it was learned and recorded. */
export function unlessUnchanged({
  record,
  haveTaught,
  onKnown,
  faults,
}: UnchangedParts): (log: Log, read: () => AsyncIterable<Run>) => AsyncIterable<Run> {
  return async function* ({ file, since }, read) {
    if (!file || since) return yield* read();
    const stamp = shortHash(file.path, String(file.size), String(file.mtimeMs));
    const known = record.sourcesIn(stamp);
    const runs = known?.flatMap((source) => record.get(source) ?? []) ?? [];
    if (runs.length === known?.length && (await haveTaught(known))) {
      for (const run of runs) onKnown(run);
      return;
    }
    const [faultsBefore, sources]: [number, RunSource[]] = [faults(), []];
    for await (const run of read()) {
      const { id, to, digest } = run.source;
      if (sources.length <= MOST_RUNS_IN_A_FILE) sources.push({ id, name: "", to, digest });
      yield run;
    }
    if (faults() === faultsBefore && sources.length <= MOST_RUNS_IN_A_FILE)
      record.addFile(stamp, sources);
  };
}
