import pLimit, { type LimitFunction } from "p-limit";
import { AceError } from "../../errors.js";
import { type Agent, type Attempt, attempt } from "../../measure/attempt.js";
import { commandAgent } from "../../measure/command-agent.js";
import { modelAgent } from "../../measure/generator.js";
import { commandScorer, isMatcher, matchScorer, type Scorer } from "../../measure/score.js";
import type { ParsedTask, TaskSet } from "../../measure/tasks.js";
import type { TaskName } from "../../measure/training.js";
import { samplingEnv } from "../../model/model.js";
import type { ModelChoice } from "../model-choice.js";
import type { Models } from "../models.js";
import { haltingOnOutage } from "./halt.js";

export interface ExamOptions {
  settings: ModelChoice;
  /** A command line. With none, a model answers. */
  agent?: string | Agent;
  /** A matcher's name, or a command line. */
  score?: string | Scorer;
  /** Tells one program's functions from another's. */
  functions?: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** A task whose attempt crashed or ran out of time. */
export type Crash = TaskName & { error: string; heldOut?: true };

const PROGRAM_SECONDS = 600;
// An agent is a whole process, and may share a folder with the others.
const AGENTS_AT_ONCE = 4;

/** Sets tasks for the Generator, and has the answers scored. */
export class Examiner {
  private readonly limit: LimitFunction;

  private constructor(
    private readonly parts: { agent: Agent; scorer: Scorer },
    /** The model that will see the tasks, if one will. */
    readonly generator: string | null,
    private readonly needsAnswers: boolean,
    concurrency: number,
  ) {
    this.limit = pLimit(concurrency);
  }

  static async open(models: Models, playbook: string, options: ExamOptions): Promise<Examiner> {
    const { agent, score = "auto", settings, cwd } = options;
    if (agent && settings.generatorModel)
      throw new AceError("usage", "Give --agent or --generator-model, not both.");
    const env = { ...options.env, ...samplingEnv(settings) };
    const program = { cwd, env, seconds: settings.timeout ?? PROGRAM_SECONDS };
    const matches = typeof score === "string" && isMatcher(score);
    const scorer =
      typeof score !== "string"
        ? score
        : isMatcher(score)
          ? matchScorer(score)
          : commandScorer(score, program);
    if (agent) {
      const own = typeof agent === "string" ? commandAgent(agent, playbook, program) : agent;
      return new Examiner(
        { agent: own, scorer },
        null,
        false,
        settings.concurrency ?? AGENTS_AT_ONCE,
      );
    }
    const model = await models.open("generatorModel");
    if (!model)
      throw new AceError(
        "usage",
        "Something must answer the tasks. Give --agent CMD, or --model NAME.",
      );
    return new Examiner(
      { agent: modelAgent(haltingOnOutage(model)), scorer },
      model.description,
      matches,
      models.concurrency,
    );
  }

  /** Refuses, before anything is paid for, tasks that could not be scored. */
  checkScorable({ name, tasks }: TaskSet): void {
    const unlabelled = this.needsAnswers && tasks.find(({ answer }) => answer === undefined);
    if (unlabelled) throw unscorable(name, unlabelled);
  }

  attempt(task: ParsedTask, playbook: string, reflection?: string): Promise<Attempt> {
    return attempt(task, { playbook, reflection }, this.parts);
  }

  /** Waits until fewer calls than the limit are under way. */
  inTurn<Result>(call: () => Promise<Result>): Promise<Result> {
    return this.limit(call);
  }

  dropWaiting(): void {
    this.limit.clearQueue();
  }
}

export function unscorable(file: string, { id }: ParsedTask): AceError {
  return new AceError(
    "usage",
    `Task ${id} in ${file} has no answer to be scored by. Name its field with --answer-field, or give --score CMD.`,
  );
}

export function nameOf({ id, question }: ParsedTask): TaskName {
  return { id, question };
}

export function crashesIn(tasks: readonly ParsedTask[], attempts: readonly Attempt[]): Crash[] {
  return tasks.flatMap((task, at) => {
    const error = attempts[at]?.error;
    return error ? [{ ...nameOf(task), error }] : [];
  });
}

/** The tasks that went from wrong to right, and from right to wrong. */
export function flipsIn<Item>(
  tasks: readonly Item[],
  before: readonly (boolean | null)[],
  after: readonly (boolean | null)[],
): { gained: Item[]; lost: Item[] } {
  return {
    gained: tasks.filter((_, at) => after[at] && !before[at]),
    lost: tasks.filter((_, at) => before[at] && !after[at]),
  };
}
