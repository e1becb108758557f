import type { Config } from "../../config/schema.js";
import { redactTrajectory } from "../../learn/redact-run.js";
import type { Attempt } from "../../measure/attempt.js";
import type { ParsedTask } from "../../measure/tasks.js";
import { shortHash } from "../../text/hash.js";
import { redact } from "../../text/redact.js";
import { Models } from "../models.js";
import { CallBudget, type Limits } from "./call-budget.js";
import { Examiner, type ExamOptions } from "./runner.js";

export interface SittingOptions extends ExamOptions, Limits {
  /** False hides the right answers from whatever learns. */
  labels?: boolean;
  redactCommand?: string;
}

/** What one command has to work with: the models, the Generator and the limits. */
export class Sitting {
  readonly allowance: CallBudget;

  private constructor(
    readonly models: Models,
    readonly examiner: Examiner,
    readonly config: Config,
    private readonly options: SittingOptions,
  ) {
    this.allowance = new CallBudget(options, models.usage);
  }

  static async open(
    { name, config, warn }: { name: string; config: Config; warn(message: string): void },
    options: SittingOptions,
  ): Promise<Sitting> {
    const models = new Models(options.settings, { ...options, config, warn });
    return new Sitting(models, await Examiner.open(models, name, options), config, options);
  }

  /** Differs between two runs whose scores cannot be compared. */
  get conditions(): string {
    const { agent, score, functions } = this.options;
    return shortHash(
      ...[
        agent,
        score,
        functions,
        this.examiner.generator && this.models.nameFor("generatorModel"),
      ].map(String),
    );
  }

  /** An attempt that is only scored. `occasion` tells it from every other at this task. */
  test(task: ParsedTask, playbook: string, occasion: string): Promise<Attempt> {
    return this.within([occasion, playbook], async () => {
      const { correct, error } = await this.examiner.attempt(task, playbook);
      return { output: "", used: [], correct, error: error && this.clean(error) };
    });
  }

  /** An attempt to learn from, so its trajectory is redacted and has the right answer. */
  practise(
    task: ParsedTask,
    playbook: string,
    occasion: string,
    reflection?: string,
  ): Promise<Attempt> {
    return this.within([occasion, playbook, reflection ?? ""], async () => {
      const made = await this.examiner.attempt(task, playbook, reflection);
      const { correct, error } = made;
      return {
        output: "",
        used: made.used,
        correct,
        error: error && this.clean(error),
        trajectory: await this.toLearnFrom(task, made),
      };
    });
  }

  async toLearnFrom(task: ParsedTask, { trajectory }: Attempt): Promise<Attempt["trajectory"]> {
    if (!trajectory) return undefined;
    const { labels = true, redactCommand: command, cwd } = this.options;
    const outcome = { ...trajectory.outcome, expected: labels ? task.answer : undefined };
    return redactTrajectory(
      { ...trajectory, outcome },
      { patterns: this.config.redact ?? [], command, cwd },
    );
  }

  clean(text: string): string {
    return redact(text, this.config.redact);
  }

  private within(key: string[], call: () => Promise<Attempt>): Promise<Attempt> {
    return this.examiner.inTurn(() => this.allowance.once(key, call));
  }
}
