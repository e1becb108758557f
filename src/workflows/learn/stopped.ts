import type { CallLimit } from "../call-limit.js";
import type { LimitName } from "../measure/call-budget.js";
import type { TrajectoryResult } from "./result.js";

export interface Stopped {
  /** The limit that ended the model calls early. */
  stopped: LimitName | null;
  /** How many runs were not learned because of it. They are in the queue, unless this was a dry run. */
  waiting: number;
}

/** A run that met a limit has not failed, as long as the queue has it. */
export function withStop<Report extends { trajectories: TrajectoryResult[]; dryRun: boolean }>(
  report: Report,
  limit: CallLimit | undefined,
): Report & Stopped {
  const refusal = limit?.refusal?.message;
  const trajectories = report.trajectories.filter(
    ({ error, queued }) => !(error && error === refusal && (queued || report.dryRun)),
  );
  const waiting = report.trajectories.length - trajectories.length;
  return { ...report, trajectories, stopped: limit?.reached ?? null, waiting };
}
