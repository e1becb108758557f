import { loadConfig } from "../../config/load.js";
import { AceError } from "../../errors.js";
import type { Attempt } from "../../measure/attempt.js";
import type { Baseline } from "../../measure/baselines.js";
import { playbookOnTrial, type Trial, trialOf } from "../../measure/on-trial.js";
import { chanceOf, type Score, scoreOf } from "../../measure/statistics.js";
import type { ParsedTask, TaskSet } from "../../measure/tasks.js";
import type { Method, TaskName } from "../../measure/training.js";
import {
  type Ambiguity,
  ambiguitiesIn,
  type Crash,
  crashesIn,
  flipsIn,
  nameOf,
  unscorable,
} from "../../measure/verdicts.js";
import type { Usage } from "../../model/model.js";
import { locatePlaybook } from "../../store/location.js";
import type { StoreOptions } from "../../store/store.js";
import { countTokens } from "../../text/tokens.js";
import { contextOf } from "../context.js";
import { readPlaybook } from "../read.js";
import { BaselineContext } from "./baseline.js";
import { Halt } from "./halt.js";
import { type RunnerOptions, TaskRunner } from "./runner.js";

export interface EvalRequest extends StoreOptions, Omit<RunnerOptions, "maxCalls" | "maxTokens"> {
  /** The revision to measure. By default, the work tree. */
  rev?: string;
  /** A revision, or `none`. */
  against?: string;
  baseline?: Baseline;
  /** What the baseline learns from. With none, each task once it has been scored. */
  train?: TaskSet;
  onStart?(models: { generator: string | null; rewriter: string | null }): void;
  onProgress?(done: number): void;
}

export type TaskResult = TaskName & Omit<Attempt, "trajectory"> & { answer?: string };

interface Evaluation extends Score {
  /** The size of what the agent was given. */
  contextTokens: number;
  results: TaskResult[];
  crashes: Crash[];
  ambiguous: Ambiguity[];
}

export interface Comparison extends Evaluation {
  revision: string;
  gained: TaskResult[];
  lost: TaskResult[];
  /** How often chance alone would split the flipped tasks this unevenly. */
  pValue: number;
}

export interface EvalReport extends Evaluation {
  tasks: string;
  method: Method;
  against: Comparison | null;
  usage: Usage;
}

/** Scores the playbook, or a baseline, on tasks. It writes nothing. */
export async function evaluate(set: TaskSet, options: EvalRequest): Promise<EvalReport> {
  const { baseline, against, warn } = options;
  if (options.train && !baseline)
    throw new AceError("usage", "--train is for a baseline. `ace train` trains the playbook.");
  const { root, name } = locatePlaybook(options.cwd, options.playbook);
  const context = contextOf({ config: await loadConfig(root), warn }, options);
  const runner = await TaskRunner.open(context, name, options);
  const { settings, models } = context;
  const trialAt = async (rev?: string): Promise<Trial> =>
    (rev ? null : playbookOnTrial(options.env, options)) ??
    trialOf((await readPlaybook(options, rev)).playbook.bullets, settings);
  runner.checkScorable(set);
  const own = baseline
    ? await BaselineContext.open(runner, { ...options, baseline })
    : await trialAt(options.rev);
  const other = against && against !== "none" ? await trialAt(against) : trialOf([], settings);
  const rewriter = own instanceof BaselineContext ? own.rewriter : null;
  options.onStart?.({ generator: runner.generator, rewriter: rewriter?.description ?? null });
  const evaluator = new Evaluator(runner, set, options);
  try {
    const measured = await (own instanceof BaselineContext
      ? evaluator.ofBaseline(own)
      : evaluator.of(own));
    // One playbook run twice would differ by noise alone, and could fail a pull request for it.
    const isSame = !baseline && other.text === own.text;
    const compared = against
      ? comparison(measured, isSame ? measured : await evaluator.of(other), against)
      : null;
    const method = baseline ?? "playbook";
    return { tasks: set.name, method, ...measured, against: compared, usage: models.usage };
  } catch (error) {
    runner.inTurn.clearQueue();
    throw error instanceof Halt ? error.why : error;
  }
}

function comparison(now: Evaluation, then: Evaluation, revision: string): Comparison {
  const verdicts = ({ results }: Evaluation) => results.map(({ correct }) => correct);
  const { gained, lost } = flipsIn(now.results, verdicts(then), verdicts(now));
  return { revision, ...then, gained, lost, pValue: chanceOf(gained.length, lost.length) };
}

class Evaluator {
  private done = 0;

  constructor(
    private readonly runner: TaskRunner,
    private readonly set: TaskSet,
    private readonly options: EvalRequest,
  ) {}

  async of(playbook: Trial): Promise<Evaluation> {
    // The trajectories are of no use here, and may be large.
    const scored = async (task: ParsedTask) => ({
      ...(await this.attempt(task, playbook)),
      trajectory: undefined,
    });
    const attempts = this.set.tasks.map((task) => this.runner.inTurn(() => scored(task)));
    return this.summary(await Promise.all(attempts), playbook.text);
  }

  async ofBaseline(context: BaselineContext): Promise<Evaluation> {
    const { runner, set } = this;
    const { train, baseline, warn } = this.options;
    const inTurn: Attempt[] = [];
    const online = !train && baseline !== "none";
    for (const task of online ? set.tasks : (train?.tasks ?? [])) {
      const made =
        online || context.rewriter ? await this.attempt(task, context, online) : undefined;
      if (made) inTurn.push(made);
      const run = made && context.rewriter ? await runner.toLearnFrom(task, made) : undefined;
      await context.takeIn(task, run);
    }
    for (const error of new Set(context.errors)) warn(`A rewrite changed nothing. ${error}`);
    return online ? this.summary(inTurn, context.text) : this.of(context);
  }

  private async attempt(task: ParsedTask, playbook: Trial, counts = true): Promise<Attempt> {
    const made = await this.runner.attempt(task, playbook);
    if (counts && made.correct === null) throw unscorable(this.set.name, task);
    if (counts) this.options.onProgress?.(++this.done);
    return made;
  }

  private summary(attempts: readonly Attempt[], playbook: string): Evaluation {
    const { tasks } = this.set;
    const results = tasks.map((task, at) => {
      const { trajectory: _, ...made } = attempts[at] as Attempt;
      return { ...nameOf(task), answer: task.answer, ...made };
    });
    return {
      ...scoreOf(attempts.map(({ correct }) => correct)),
      contextTokens: countTokens(playbook),
      results,
      crashes: crashesIn(tasks, attempts),
      ambiguous: ambiguitiesIn(tasks, attempts),
    };
  }
}
