import type { Op } from "../playbook/delta.js";
import { shortHash } from "../text/hash.js";
import type { Baseline } from "./baselines.js";
import type { Mark, Score } from "./statistics.js";
import type { TaskSet } from "./tasks.js";

export type Method = "playbook" | Baseline;

export const METHOD_NAMES: Record<Method, string> = {
  playbook: "Playbook",
  none: "No playbook",
  icl: "Solved examples",
  rewrite: "Full rewrite",
};

export type TaskName = { id: string; question: string };

/** When a score was measured, and on what. */
export interface Stamp {
  /** ISO 8601. */
  date: string;
  commit: string | null;
  /** A hash of the rendered playbook. */
  rendered: string;
}

export function stampOf({ text, commit }: { text: string; commit: string | null }): Stamp {
  return { date: new Date().toISOString(), commit, rendered: shortHash(text) };
}

/** What `eval` measured of the playbook. */
export interface EvalScore extends Score, Stamp {
  tasks: Pick<TaskSet, "name" | "digest">;
  trials: number;
  /** The work tree rendered otherwise than its commit did. */
  uncommitted: boolean;
}

/** An earlier release kept only the commit of a stamp. */
interface Validation extends Score, Partial<Stamp> {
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
  verdicts: Mark[];
  validations: Validation[];
  refusals: GateRefusal[];
  /** As the latest step left things. An earlier release kept none. */
  ended?: Stamp;
}
