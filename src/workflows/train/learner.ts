import { append } from "../../lists.js";
import type { Attempt } from "../../measure/attempt.js";
import type { Trial } from "../../measure/on-trial.js";
import type { ParsedTask } from "../../measure/tasks.js";
import type { BaselineContext } from "../measure/baseline.js";
import type { TaskRunner } from "../measure/runner.js";

export interface NumberedTask {
  task: ParsedTask;
  /** Counts on through the epochs, from 0. */
  number: number;
}

/** The playbook's way of learning from tasks, or a baseline's. */
export interface Learner {
  /** What the agent is given now. */
  context(): Promise<Trial & { commit: string | null }>;
  /** Gives the first attempt at each task, and shows them to `beforeLanding` before it commits. */
  learn(
    batch: readonly NumberedTask[],
    beforeLanding: (attempts: Attempt[]) => void,
  ): Promise<Attempt[]>;
  refine(): Promise<void>;
  /** What it has learned that no commit holds, and a stopped run must keep. */
  inMemory?(): string;
}

export function baselineLearner(
  runner: TaskRunner,
  context: BaselineContext,
  errors: string[],
): Learner {
  return {
    context: async () => ({ text: context.text, commit: null }),
    async learn(batch, beforeLanding) {
      const attempts = await Promise.all(
        batch.map(({ task, number }) => runner.practise(task, context, String(number))),
      );
      beforeLanding(attempts);
      for (const [at, { task }] of batch.entries())
        await context.takeIn(task, attempts[at]?.trajectory);
      append(errors, context.errors.splice(0));
      return attempts;
    },
    refine: async () => undefined,
    inMemory: () => context.text,
  };
}
