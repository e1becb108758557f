import { AceError } from "../../errors.js";
import type { Baseline } from "../../measure/baselines.js";
import type { Score } from "../../measure/statistics.js";
import type { TaskSet } from "../../measure/tasks.js";
import type { Training } from "../../measure/training.js";
import type { Ambiguity, Crash } from "../../measure/verdicts.js";
import type { Usage } from "../../model/model.js";
import type { Op } from "../../playbook/delta.js";
import type { Setup } from "../../store/setup.js";
import type { RoleNames } from "../context.js";
import type { RunnerOptions } from "../measure/runner.js";

export interface TrainRequest extends RunnerOptions {
  epochs?: number;
  online?: boolean;
  /** How many times a wrong answer is tried again. */
  rounds?: number;
  /** How many tasks are tried at once, and land or are refused together. */
  batch?: number;
  val?: TaskSet;
  /** Validate after this many tasks, as well as after each epoch. */
  valEvery?: number;
  gate?: boolean;
  baseline?: Baseline;
  /** Forget a stopped run, and begin again. */
  restart?: boolean;
  dryRun?: boolean;
  /** Who will see what, before anything is sent. Null is the agent, or rules. */
  onStart?(roles: RoleNames & { generator: string | null }): void;
  onResume?(done: number): void;
  onProgress?(report: TrainReport): void;
}

export interface TrainReport extends Training {
  playbook: string;
  branch: string;
  dryRun: boolean;
  setup: Setup | null;
  /** Tasks done before this command, by now, and in all. Each epoch counts them anew. */
  resumedAt: number;
  done: number;
  total: number;
  /** Why it stopped early. The same command goes on from there. */
  stopped: "max-calls" | "max-tokens" | "error" | null;
  /** Of the first attempts in the last epoch, each made before its task was learned from. */
  accuracy: number;
  epochs: Score[];
  /** Of what the agent is now given. */
  size: { bullets: number; tokens: number };
  /** From here on, of this command alone. */
  ops: Op[];
  commits: string[];
  /** Why lessons and votes did not pass the checks, with how many for each reason. */
  dropped: Record<string, number>;
  crashes: Crash[];
  /** First attempts and held-out answers that were neither counted as right nor learned from. */
  ambiguous: Ambiguity[];
  errors: string[];
  usage: Usage;
}

export function checkOptions(options: TrainRequest): void {
  const { gate, val, valEvery, online, epochs = 1, baseline } = options;
  const refuse = (message: string): AceError => new AceError("usage", message);
  if ((gate || valEvery) && !val)
    throw refuse(`--${gate ? "gate" : "val-every"} needs held-out tasks. Give --val FILE.`);
  if (online && epochs > 1) throw refuse("--online meets each task once, so it takes no --epochs.");
  if (gate && baseline) throw refuse("A baseline lands nothing, so it takes no --gate.");
}
