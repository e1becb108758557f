import { type Run, succeeded } from "./trajectory.js";

export interface Selection {
  /** Runs that failed or, where the log gives no verdict, that had a call fail. */
  only?: "failures";
  /** One of `of` shares, counted from 1. */
  shard?: { index: number; of: number };
  sample?: number;
  /** Runs that began at this time or later, and those whose log does not say. */
  since?: Date;
  /**
   * The logs were narrowed by `since` as they were found. A session counts if it was still written
   * to by then, however long ago it began.
   */
  sessions?: boolean;
}

export function beganBefore({ trajectory: { time } }: Run, since: Date | undefined): boolean {
  return since !== undefined && time !== undefined && Date.parse(time) < since.getTime();
}

function numberOf({ source }: Run): number {
  return Number.parseInt(source.id, 16);
}

/** By the source id, so neither the order of the input nor a file's name matters. */
function shardOf(run: Run, shards: number): number {
  return (numberOf(run) % shards) + 1;
}

export function isFailure({ trajectory }: Run): boolean {
  const success = succeeded(trajectory.outcome);
  return success === undefined
    ? trajectory.steps.some((step) => step.type === "tool" && step.failed)
    : !success;
}

/**
 * The runs to go on with, in the order of the input. `pass` is called once for each of the others.
 */
export async function* select(
  runs: AsyncIterable<Run>,
  { only, shard, sample, since, sessions }: Selection,
  pass?: () => void,
): AsyncGenerator<Run> {
  let chosen: Run[] = [];
  const seen = new Set<string>();
  // Source ids are hashes, so the lowest are a fair sample, and the same one every time.
  const thinOut = (): void => {
    const byId = chosen.toSorted((a, b) => numberOf(a) - numberOf(b));
    const kept = new Set(byId.slice(0, sample));
    for (const run of chosen) if (!kept.has(run)) pass?.();
    chosen = chosen.filter((run) => kept.has(run));
  };
  for await (const run of runs) {
    if ((only && !isFailure(run)) || (shard && shardOf(run, shard.of) !== shard.index)) pass?.();
    else if (!sessions && beganBefore(run, since)) pass?.();
    else if (sample === undefined) yield run;
    else if (seen.size === seen.add(run.source.digest).size) pass?.();
    else if (chosen.push(run) > 2 * sample) thinOut();
  }
  thinOut();
  yield* chosen;
}
