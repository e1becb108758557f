import { loadConfig } from "../../config/load.js";
import type { Config } from "../../config/schema.js";
import { AceError } from "../../errors.js";
import type { Attempt } from "../../measure/attempt.js";
import type { Baseline } from "../../measure/baselines.js";
import { playbookOnTrial } from "../../measure/on-trial.js";
import { chanceOf, type Score, scoreOf } from "../../measure/statistics.js";
import type { ParsedTask, TaskSet } from "../../measure/tasks.js";
import type { Method, TaskName } from "../../measure/training.js";
import type { Usage } from "../../model/model.js";
import { render } from "../../render/render.js";
import { locatePlaybook } from "../../store/location.js";
import type { StoreOptions } from "../../store/store.js";
import { countTokens } from "../../text/tokens.js";
import { readPlaybook } from "../read.js";
import { BaselineContext } from "./baseline.js";
import { Halt } from "./halt.js";
import { type Crash, crashesIn, flipsIn, nameOf, unscorable } from "./runner.js";
import { Sitting, type SittingOptions } from "./sitting.js";

export interface EvalRequest extends StoreOptions, Omit<SittingOptions, "maxCalls" | "maxTokens"> {
  /** The revision to measure. By default, the work tree. */
  rev?: string;
  /** A revision, or `none`. */
  against?: string;
  baseline?: Baseline;
  /** What the baseline learns from. With none, each task once it has been scored. */
  train?: TaskSet;
  budget?: number;
  onStart?(models: { generator: string | null; rewriter: string | null }): void;
  onProgress?(done: number): void;
}

export type TaskResult = TaskName & Omit<Attempt, "trajectory"> & { answer?: string };

interface Evaluation extends Score {
  /** The size of what the agent was given. */
  contextTokens: number;
  results: TaskResult[];
  crashes: Crash[];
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
  const config = await loadConfig(root);
  const sitting = await Sitting.open({ name, config, warn }, options);
  sitting.examiner.checkScorable(set);
  const context = baseline && (await BaselineContext.open(sitting, { ...options, baseline }));
  const own = context ? "" : await ownText(config, options);
  const other = against && against !== "none" ? await renderedAt(against, config, options) : "";
  options.onStart?.({
    generator: sitting.examiner.generator,
    rewriter: context?.rewriter?.description ?? null,
  });
  const exam = new Exam(sitting, set, options);
  try {
    const measured = context ? await exam.ofBaseline(context) : await exam.of(own);
    // One playbook run twice would differ by noise alone, and could fail a pull request for it.
    const compared = !against ? null : !context && other === own ? measured : await exam.of(other);
    return {
      tasks: set.name,
      method: baseline ?? "playbook",
      ...measured,
      against: against && compared ? comparison(measured, compared, against) : null,
      usage: sitting.models.usage,
    };
  } catch (error) {
    sitting.examiner.dropWaiting();
    throw error instanceof Halt ? error.why : error;
  }
}

async function ownText(config: Config, options: EvalRequest): Promise<string> {
  const onTrial = options.rev ? null : playbookOnTrial(options.env, options);
  return onTrial ?? renderedAt(options.rev, config, options);
}

async function renderedAt(
  rev: string | undefined,
  { margin }: Config,
  options: StoreOptions,
): Promise<string> {
  return render((await readPlaybook(options, rev)).playbook.bullets, { margin }).text;
}

function comparison(now: Evaluation, then: Evaluation, revision: string): Comparison {
  const verdicts = ({ results }: Evaluation) => results.map(({ correct }) => correct);
  const { gained, lost } = flipsIn(now.results, verdicts(then), verdicts(now));
  return { revision, ...then, gained, lost, pValue: chanceOf(gained.length, lost.length) };
}

class Exam {
  private done = 0;

  constructor(
    private readonly sitting: Sitting,
    private readonly set: TaskSet,
    private readonly options: EvalRequest,
  ) {}

  async of(playbook: string): Promise<Evaluation> {
    const attempts = await Promise.all(
      this.set.tasks.map((task) =>
        this.sitting.examiner.inTurn(async () => ({
          ...(await this.attempt(task, playbook)),
          trajectory: undefined,
        })),
      ),
    );
    return this.summary(attempts, playbook);
  }

  async ofBaseline(context: BaselineContext): Promise<Evaluation> {
    const { sitting, set } = this;
    const { train, baseline, warn } = this.options;
    const inTurn: Attempt[] = [];
    const online = !train && baseline !== "none";
    for (const task of online ? set.tasks : (train?.tasks ?? [])) {
      const made =
        online || context.rewriter ? await this.attempt(task, context.text, online) : undefined;
      if (made) inTurn.push(made);
      await context.takeIn(
        task,
        made && context.rewriter ? await sitting.toLearnFrom(task, made) : undefined,
      );
    }
    for (const error of new Set(context.errors)) warn(`A rewrite changed nothing. ${error}`);
    return online ? this.summary(inTurn, context.text) : this.of(context.text);
  }

  private async attempt(task: ParsedTask, playbook: string, counts = true): Promise<Attempt> {
    const made = await this.sitting.examiner.attempt(task, playbook);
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
    };
  }
}
