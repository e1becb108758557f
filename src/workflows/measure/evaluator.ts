import type { Attempt } from "../../measure/attempt.js";
import type { Baseline } from "../../measure/baselines.js";
import type { Trial } from "../../measure/on-trial.js";
import { markOf } from "../../measure/score.js";
import { type Score, scoreOf, sumOf } from "../../measure/statistics.js";
import type { ParsedTask, TaskSet } from "../../measure/tasks.js";
import type { TaskName } from "../../measure/training.js";
import {
  type Ambiguity,
  ambiguitiesIn,
  type Crash,
  crashesIn,
  nameOf,
  unscorable,
} from "../../measure/verdicts.js";
import { countTokens } from "../../text/tokens.js";
import type { BaselineContext } from "./baseline.js";
import type { TaskRunner } from "./runner.js";

type TrialResult = Omit<Attempt, "trajectory">;

/** With several trials, the output and the verdict are those of the worst. */
export interface TaskResult extends TaskName, TrialResult {
  answer?: string;
  /** The mean of its trials, from 0 to 1. */
  score: number;
  /** Each trial, if there were several. */
  trials?: TrialResult[];
}

export interface Evaluation extends Score {
  /** The size of what the agent was given. */
  contextTokens: number;
  results: TaskResult[];
  crashes: Crash[];
  ambiguous: Ambiguity[];
}

/** One side of a comparison. */
export interface MeasuredSide {
  evaluation: Evaluation;
  /** What the agent was given for each task. A baseline that learns as it goes has many. */
  given: Trial[];
}

interface EvaluatorOptions {
  trials?: number;
  train?: TaskSet;
  baseline?: Baseline;
  warn(message: string): void;
  onProgress?(done: number): void;
}

/** Runs every trial of every task with one playbook, and sums them up by task. */
export class Evaluator {
  readonly trials: number;
  private done = 0;

  constructor(
    readonly runner: TaskRunner,
    private readonly set: TaskSet,
    private readonly options: EvaluatorOptions,
  ) {
    this.trials = options.trials ?? 1;
  }

  async of(playbook: Trial): Promise<MeasuredSide> {
    const { tasks } = this.set;
    const attempts = await Promise.all(tasks.map((task) => this.trialsOf(task, playbook)));
    return { evaluation: this.summary(attempts, playbook.text), given: tasks.map(() => playbook) };
  }

  async ofBaseline(context: BaselineContext): Promise<MeasuredSide> {
    const { runner, set } = this;
    const { train, baseline, warn } = this.options;
    const attempts: TrialResult[][] = [];
    const given: Trial[] = [];
    const online = !train && baseline !== "none";
    for (const task of online ? set.tasks : (train?.tasks ?? [])) {
      const notes = { text: context.text };
      const made = online
        ? await this.attempt(task, notes, 0)
        : context.rewriter && (await runner.attempt(task, notes));
      if (made && online) {
        // Every trial comes before the task's answer is learned.
        attempts.push([withoutLog(made), ...(await this.trialsOf(task, notes, 1))]);
        given.push(notes);
      }
      const run = made && context.rewriter ? await runner.toLearnFrom(task, made) : undefined;
      await context.takeIn(task, run);
    }
    for (const error of new Set(context.errors)) warn(`A rewrite changed nothing. ${error}`);
    return online ? { evaluation: this.summary(attempts, context.text), given } : this.of(context);
  }

  /** The mark of one more run of a task, which is no part of the score. */
  async markAgain({ given }: MeasuredSide, at: number, round: number): Promise<number> {
    const task = this.set.tasks[at] as ParsedTask;
    return Number(markOf(await this.attempt(task, given[at] as Trial, this.trials + round)));
  }

  private trialsOf(task: ParsedTask, playbook: Trial, from = 0): Promise<TrialResult[]> {
    return Promise.all(
      Array.from({ length: this.trials - from }, (_, at) =>
        this.runner.inTurn(async () => withoutLog(await this.attempt(task, playbook, from + at))),
      ),
    );
  }

  private async attempt(task: ParsedTask, playbook: Trial, repeat: number): Promise<Attempt> {
    const made = await this.runner.attempt(task, playbook, { repeat });
    if (made.correct === null) throw unscorable(this.set.name, task);
    this.options.onProgress?.(++this.done);
    return made;
  }

  private summary(attempts: readonly TrialResult[][], playbook: string): Evaluation {
    const { tasks } = this.set;
    const results = tasks.map((task, at) => resultOf(task, attempts[at] as TrialResult[]));
    const firstWith = (field: "error" | "ambiguous"): TrialResult[] =>
      attempts.map((trials) => trials.find((each) => each[field]) ?? (trials[0] as TrialResult));
    return {
      ...scoreOf(results.map(({ score }) => score)),
      contextTokens: countTokens(playbook),
      results,
      crashes: crashesIn(tasks, firstWith("error")),
      ambiguous: ambiguitiesIn(tasks, firstWith("ambiguous")),
    };
  }
}

/** The trajectories are of no use here, and may be large. */
function withoutLog({ trajectory: _, ...made }: Attempt): TrialResult {
  return made;
}

function resultOf(task: ParsedTask, trials: TrialResult[]): TaskResult {
  const worst = trials.reduce((least, each) =>
    Number(markOf(each)) < Number(markOf(least)) ? each : least,
  );
  return {
    ...nameOf(task),
    answer: task.answer,
    ...worst,
    score: sumOf(trials.map(markOf)) / trials.length,
    ...(trials.length > 1 && { trials }),
  };
}
