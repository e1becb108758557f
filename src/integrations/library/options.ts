import * as z from "zod";
import { AceError } from "../../errors.js";
import { MOST_TRIALS } from "../../limits.js";
import type { ModelFunction } from "../../model/function.js";
import { describeIssue } from "../../text/json.js";
import type { TrajectoryInput } from "../../trajectory/schema.js";

// These are the library's promise, so they are written out, and not drawn from the workflows.

/**
 * A trajectory; a log in any format, as text, bytes or parsed JSON; or `{ file }`, a file or
 * folder.
 */
export type LearnInput =
  | TrajectoryInput
  | { file: string }
  | string
  | Uint8Array
  | readonly object[]
  | Record<string, unknown>;

export interface Task {
  question: string;
  answer?: unknown;
  [field: string]: unknown;
}

/** The tasks, or the path of a JSONL or CSV file. */
export type Tasks = readonly Task[] | string;

/** It is given the task without its answer. It returns an answer, or a log in any format. */
export type AgentFunction = (
  task: Task,
  given: { playbook: string; reflection?: string },
) => unknown;

/** A number, or `reward`, is from 0 to 1. */
type ScoreResult =
  | boolean
  | number
  | { correct: boolean; feedback?: string }
  | { reward: number; feedback?: string };
export type ScoreFunction = (task: Task, output: string) => ScoreResult | Promise<ScoreResult>;

const [text, flag] = [z.string().optional(), z.boolean().optional()];
const [count, countOrZero] = [z.int().min(1).optional(), z.int().min(0).optional()];
const callable = <Callable>() =>
  z.custom<Callable>((value) => typeof value === "function", "expected a function");
const tasks = z.custom<Tasks>((value) => typeof value === "string" || Array.isArray(value));

const MODEL = {
  model: z
    .union([z.string(), callable<ModelFunction>()], "expected a name or a function")
    .optional(),
  reflectorModel: text,
  curatorModel: text,
  generatorModel: text,
  via: z.enum(["claude", "codex", "none"]).optional(),
  temperature: z.number().optional(),
  seed: z.int().optional(),
  concurrency: count,
  timeout: z.number().positive().optional(),
};
const PRIVACY = {
  evidence: z.enum(["quote", "none"]).optional(),
  trustedUser: flag,
  untrustedUser: flag,
  redactCommand: text,
};
const MEASURE = {
  ...MODEL,
  agent: callable<AgentFunction>().optional(),
  score: z
    .union(
      [z.enum(["exact", "numeric", "contains"]), callable<ScoreFunction>()],
      "expected exact, numeric, contains or a function",
    )
    .optional(),
  baseline: z.enum(["none", "icl", "rewrite"]).optional(),
  labels: flag,
  budget: count,
};

const SCHEMAS = {
  open: z.object({
    ...MODEL,
    cwd: text,
    playbook: text,
    env: z.custom<Record<string, string | undefined>>().optional(),
    onWarning: callable<(message: string) => void>().optional(),
  }),
  read: z.object({
    budget: count,
    limit: count,
    path: z
      .union([z.string(), z.array(z.string())], "expected a path or a list of paths")
      .optional(),
    cite: flag,
    minConfidence: z.number().min(0).max(1).optional(),
  }),
  learn: z.object({
    ...MODEL,
    ...PRIVACY,
    name: text,
    format: text,
    feedback: text,
    outcome: z.enum(["success", "failure"]).optional(),
    only: z.literal("failures").optional(),
    rounds: countOrZero,
    maxCalls: count,
    maxTokens: count,
    together: flag,
    again: flag,
    review: flag,
    push: flag,
    pr: flag,
    dryRun: flag,
  }),
  add: z.object({
    text: z.string(),
    section: text,
    tags: z.array(z.string()).optional(),
    pin: flag,
  }),
  vote: z.object({ vote: z.enum(["helpful", "harmful"]) }),
  refine: z.object({ ...MODEL, margin: count, budget: count, embeddingModel: text, pr: flag }),
  eval: z.object({
    ...MEASURE,
    rev: text,
    against: text,
    without: text,
    trials: z.int().min(1).max(MOST_TRIALS).optional(),
    train: tasks.optional(),
  }),
  train: z.object({
    ...MEASURE,
    ...PRIVACY,
    epochs: count,
    online: flag,
    rounds: countOrZero,
    batch: count,
    val: tasks.optional(),
    valEvery: count,
    gate: flag,
    maxCalls: count,
    maxTokens: count,
    restart: flag,
  }),
};

export type MethodName = keyof typeof SCHEMAS;
type OptionsOf<Name extends MethodName> = z.infer<(typeof SCHEMAS)[Name]>;
export type WriteOptions = { dryRun?: boolean };
/**
 * `cwd` is any folder in the repository, and `playbook` a name or a path. `model` is a name, `none`
 * for rules, or a function. `via` is a coding agent that answers on its login. `timeout` is in seconds. `env` stands in for `process.env`, and
 * `onWarning` for `process.emitWarning`.
 */
export type OpenOptions = OptionsOf<"open">;
/** `name` is what commits call the log. `together` shows the model digests of its runs, and not each alone. */
export type LearnOptions = OptionsOf<"learn">;
export type AddOptions = Omit<OptionsOf<"add">, "text"> & WriteOptions;
export type RefineOptions = OptionsOf<"refine"> & WriteOptions;
/**
 * With no `agent`, the model answers. `against` is a revision or `none`, and `without` the id of a
 * bullet to leave out. `trials` runs each task that many times. A baseline learns from `train`.
 */
export type EvalOptions = OptionsOf<"eval">;
/** `labels: false` hides the answers from what learns. */
export type TrainOptions = OptionsOf<"train"> & WriteOptions;

/** A program in plain JavaScript has no compiler in front of it. A null there means "not set". */
export function checkOptions<Options extends object>(method: MethodName, given: Options): Options {
  const options = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  const { error } = SCHEMAS[method].safeParse(options);
  if (error) throw new AceError("usage", `${describeIssue(error)}.`);
  return options as Options;
}
