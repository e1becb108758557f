import * as z from "zod";
import { AceError } from "../../errors.js";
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

type ScoreResult = boolean | { correct: boolean; feedback?: string };
export type ScoreFunction = (task: Task, output: string) => ScoreResult | Promise<ScoreResult>;

const [text, flag] = [z.string().optional(), z.boolean().optional()];
const [count, countOrZero] = [z.int().min(1).optional(), z.int().min(0).optional()];
const callable = <Callable>() =>
  z.custom<Callable>((value) => typeof value === "function", "expected a function");
const tasks = z.custom<Tasks>((value) => typeof value === "string" || Array.isArray(value));

const MODEL = {
  /** A name, `none` for rules, or a function. The default is the same as on the command line. */
  model: z
    .union([z.string(), callable<ModelFunction>()], "expected a name or a function")
    .optional(),
  reflectorModel: text,
  curatorModel: text,
  generatorModel: text,
  temperature: z.number().optional(),
  seed: z.int().optional(),
  concurrency: count,
  /** Seconds to wait for one reply. */
  timeout: z.number().positive().optional(),
};
const PRIVACY = {
  evidence: z.enum(["quote", "none"]).optional(),
  untrustedUser: flag,
  redactCommand: text,
};
const MEASURE = {
  ...MODEL,
  /** With none, the model answers. */
  agent: callable<AgentFunction>().optional(),
  score: z
    .union(
      [z.enum(["exact", "numeric", "contains"]), callable<ScoreFunction>()],
      "expected exact, numeric, contains or a function",
    )
    .optional(),
  baseline: z.enum(["none", "icl", "rewrite"]).optional(),
  /** False hides the answers from what learns. */
  labels: flag,
  budget: count,
};

const SCHEMAS = {
  open: z.object({
    ...MODEL,
    /** Any folder in the repository. The default is the current one. */
    cwd: text,
    /** A name or a path. */
    playbook: text,
    /** For `OPENAI_API_KEY`, `OPENAI_BASE_URL` and `ACE_MODEL`. The default is `process.env`. */
    env: z.custom<Record<string, string | undefined>>().optional(),
    /** The default is `process.emitWarning`. */
    onWarning: callable<(message: string) => void>().optional(),
  }),
  read: z.object({
    budget: count,
    limit: count,
    minConfidence: z.number().min(0).max(1).optional(),
  }),
  learn: z.object({
    ...MODEL,
    ...PRIVACY,
    /** What commits call the log. */
    name: text,
    format: text,
    feedback: text,
    outcome: z.enum(["success", "failure"]).optional(),
    only: z.literal("failures").optional(),
    rounds: countOrZero,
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
    /** A revision, or `none`. */
    against: text,
    /** What a baseline learns from. */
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
export type OpenOptions = OptionsOf<"open">;
export type LearnOptions = OptionsOf<"learn">;
export type AddOptions = Omit<OptionsOf<"add">, "text"> & WriteOptions;
export type RefineOptions = OptionsOf<"refine"> & WriteOptions;
export type EvalOptions = OptionsOf<"eval">;
export type TrainOptions = OptionsOf<"train"> & WriteOptions;

/** A program in plain JavaScript has no compiler in front of it. A null there means "not set". */
export function checkOptions(method: MethodName, options: object): void {
  const set = Object.entries(options).filter(([, value]) => value !== null);
  const { error } = SCHEMAS[method].safeParse(Object.fromEntries(set));
  if (error) throw new AceError("usage", `${describeIssue(error)}.`);
}
