import { isExpected, withRemedy } from "../../errors.js";
import type { Proposal } from "../../learn/settle.js";
import { sizeOf } from "../../trajectory/trajectory.js";
import type { Job, TrajectoryResult } from "./job.js";

/** A job on its way through, with the result that each stage adds to. */
export interface Ticket {
  job: Job;
  /** What trailers call the Reflector that reads it. */
  reflector: string;
  /** How many of its raw records have taught already. */
  learnedTo: number;
  redacted: boolean;
  /** In characters. */
  size: number;
  result: TrajectoryResult;
  proposal?: Proposal;
}

export function openTicket(job: Job, reflector: string): Ticket {
  const result: TrajectoryResult = {
    source: { ...job.run.source },
    status: "nothing",
    ops: [],
    held: {},
    refused: [],
    commit: null,
  };
  return {
    job,
    reflector,
    learnedTo: 0,
    redacted: false,
    size: sizeOf(job.run.trajectory),
    result,
  };
}

/** One stage's failure is the failure of these tickets, and not of the whole run. */
export async function failingTogether<Result>(
  tickets: readonly Ticket[],
  stage: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await stage();
  } catch (error) {
    if (!isExpected(error)) throw error;
    for (const { result } of tickets)
      Object.assign(result, {
        status: "failed",
        error: withRemedy(error),
        ops: [],
        held: {},
        commit: null,
      });
    return undefined;
  }
}
