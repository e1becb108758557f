import { type Failure, type Job, sourceOf } from "../../learn/job.js";
import type { Refusal } from "../../learn/lesson.js";
import type { Op, Source } from "../../playbook/delta.js";

export interface TrajectoryResult {
  source: Source;
  /**
   * `known` was learned before, `nothing` had no lesson, and `own` is a log of ace's own model
   * call, or was given inside one or inside a trial.
   */
  status: "learned" | "nothing" | "known" | "own" | "failed";
  diagnosis?: string;
  ops: Op[];
  /** Why each held bullet is, by id. */
  held: Record<string, string>;
  /** What happened to each bullet that has left the prompt, or would have, by id. */
  notices?: Record<string, string>;
  refused: Refusal[];
  commit: string | null;
  error?: string;
  queued?: boolean;
}

/** How a job ended. */
export type JobResult = TrajectoryResult & { job: Job };

export function resultOf(job: Job, status: JobResult["status"]): JobResult {
  return { job, source: sourceOf(job), status, ops: [], held: {}, refused: [], commit: null };
}

export function failedResult({ job, error }: Failure): JobResult {
  return { ...resultOf(job, "failed"), error };
}
