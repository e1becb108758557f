import pLimit from "p-limit";
import { AceError } from "../../errors.js";
import { redactTrajectory } from "../../learn/redact-run.js";
import { type Agent, type Attempt, attempt } from "../../measure/attempt.js";
import { commandAgent } from "../../measure/command-agent.js";
import { modelAgent } from "../../measure/generator.js";
import type { Trial } from "../../measure/on-trial.js";
import { commandScorer, isMatcher, matchScorer, type Scorer } from "../../measure/score.js";
import type { ParsedTask, TaskSet } from "../../measure/tasks.js";
import { unscorable } from "../../measure/verdicts.js";
import { trailerName } from "../../model/backends.js";
import { samplingEnv } from "../../model/model.js";
import { shortHash } from "../../text/hash.js";
import { clipMiddle } from "../../text/plain.js";
import { redact } from "../../text/redact.js";
import type { Context, Invocation } from "../context.js";
import { modelName } from "../settings.js";
import { CallBudget, type Limits } from "./call-budget.js";
import { haltingOnOutage } from "./halt.js";

export interface RunnerOptions extends Invocation, Limits {
  /** A command line. With none, a model answers. */
  agent?: string | Agent;
  /** A matcher's name, or a command line. */
  score?: string | Scorer;
  /** Tells one program's functions from another's. */
  functions?: string;
  /** False hides the right answers from whatever learns. */
  labels?: boolean;
  redactCommand?: string;
}

const KEPT_OUTPUT_CHARS = 500;

/** Gives tasks to the Generator within the limits, and has the answers scored. */
export class TaskRunner {
  readonly budget: CallBudget;
  /** Makes a call once fewer than the limit are under way. */
  readonly inTurn: (<Result>(call: () => Promise<Result>) => Promise<Result>) & {
    clearQueue(): void;
  };

  private constructor(
    readonly context: Context,
    private readonly options: RunnerOptions,
    private readonly parts: { agent: Agent; scorer: Scorer },
    /** The model that will see the tasks, if one will. */
    readonly generator: string | null,
  ) {
    const { concurrency, agentConcurrency } = context.settings;
    this.budget = new CallBudget(options, context.models.usage);
    this.inTurn = pLimit(generator ? concurrency : agentConcurrency);
  }

  static async open(
    context: Context,
    playbook: string,
    options: RunnerOptions,
  ): Promise<TaskRunner> {
    const { agent, score = "auto" } = options;
    const { cwd, settings } = context;
    if (agent && context.flags.generatorModel)
      throw new AceError("usage", "Give --agent or --generator-model, not both.");
    const env = { ...context.env, ...samplingEnv(settings.sampling) };
    const program = { cwd, env, seconds: settings.programSeconds };
    const scorer =
      typeof score !== "string"
        ? score
        : isMatcher(score)
          ? matchScorer(score)
          : commandScorer(score, program);
    if (agent) {
      const own =
        typeof agent === "string"
          ? commandAgent(agent, playbook, program, settings.sampling)
          : agent;
      return new TaskRunner(context, options, { agent: own, scorer }, null);
    }
    const model = await context.modelFor("generator");
    if (!model)
      throw new AceError(
        "usage",
        "Something must answer the tasks. Give --agent CMD, or --model NAME.",
      );
    const parts = { agent: modelAgent(haltingOnOutage(model)), scorer };
    return new TaskRunner(context, options, parts, model.description);
  }

  /** Differs between two runs whose scores cannot be compared. */
  get conditions(): string {
    const { agent, score, functions } = this.options;
    const spec = this.context.settings.models.generator;
    const model =
      this.generator && (spec?.backend === "agent" ? trailerName(spec) : modelName(spec));
    return shortHash(...[agent, score, functions, model].map(String));
  }

  /** Refuses, before anything is paid for, tasks that could not be scored. */
  checkScorable({ name, tasks }: TaskSet): void {
    const { agent, score = "auto" } = this.options;
    const needsAnswers = !agent && typeof score === "string" && isMatcher(score);
    const unlabelled = needsAnswers && tasks.find(({ answer }) => answer === undefined);
    if (unlabelled) throw unscorable(name, unlabelled);
  }

  attempt(
    task: ParsedTask,
    { text, source }: Trial,
    more: { reflection?: string; repeat?: number } = {},
  ): Promise<Attempt> {
    return attempt(task, { playbook: text, source, ...more }, this.parts);
  }

  /** An attempt that is only scored. `occasion` tells it from every other at this task. */
  test(task: ParsedTask, trial: Trial, occasion: string): Promise<Attempt> {
    return this.within([occasion, trial.text], async () => {
      return { ...this.toKeep(await this.attempt(task, trial)), used: [] };
    });
  }

  /** An attempt to learn from, so its trajectory is redacted and has the right answer. */
  practise(
    task: ParsedTask,
    trial: Trial,
    occasion: string,
    reflection?: string,
  ): Promise<Attempt> {
    return this.within([occasion, trial.text, reflection ?? ""], async () => {
      const made = await this.attempt(task, trial, { reflection });
      return { ...this.toKeep(made), trajectory: await this.toLearnFrom(task, made) };
    });
  }

  async toLearnFrom(task: ParsedTask, { trajectory }: Attempt): Promise<Attempt["trajectory"]> {
    if (!trajectory) return undefined;
    const { labels = true, redactCommand: command, cwd } = this.options;
    const outcome = { ...trajectory.outcome, expected: labels ? task.answer : undefined };
    const patterns = this.context.settings.redactPatterns;
    return redactTrajectory({ ...trajectory, outcome }, { patterns, command, cwd });
  }

  redact(text: string): string {
    return redact(text, this.context.settings.redactPatterns);
  }

  /** What may be written to the progress file. Only an ambiguous output is needed again. */
  private toKeep({ output, used, correct, reward, error, ambiguous }: Attempt): Attempt {
    return {
      output: ambiguous ? clipMiddle(this.redact(output), KEPT_OUTPUT_CHARS) : "",
      used,
      correct,
      reward,
      error: error && this.redact(error),
      ambiguous: ambiguous && this.redact(ambiguous),
    };
  }

  private within(key: string[], call: () => Promise<Attempt>): Promise<Attempt> {
    return this.inTurn(() => this.budget.once(key, call));
  }
}
