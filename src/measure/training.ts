import type { Op } from "../playbook/delta.js";
import type { Baseline } from "./baselines.js";
import type { Score } from "./statistics.js";
import type { TaskSet } from "./tasks.js";

export type Method = "playbook" | Baseline;

export const METHOD_NAMES: Record<Method, string> = {
  playbook: "Playbook",
  none: "No playbook",
  icl: "Solved examples",
  rewrite: "Full rewrite",
};

export type TaskName = { id: string; question: string };

interface Validation extends Score {
  /** How many training tasks had been done. */
  after: number;
  /** The branch's tip, if the playbook was measured. */
  commit: string | null;
}

/** A batch of deltas that the gate kept out. */
export interface GateRefusal {
  after: number;
  ops: Op[];
  from: Score;
  to: Score;
  gained: TaskName[];
  lost: TaskName[];
}

/** What a run of `train` has measured, however often it was stopped and resumed. */
export interface Training {
  id: string;
  method: Method;
  online: boolean;
  /** A hash of the Generator and the scorer. Scores compare only under the same ones. */
  conditions: string;
  tasks: Pick<TaskSet, "name" | "digest"> & { count: number };
  val: Pick<TaskSet, "name" | "digest"> | null;
  /** The verdict on the first attempt at each task so far, in order, epoch after epoch. */
  verdicts: (boolean | null)[];
  validations: Validation[];
  refusals: GateRefusal[];
}
