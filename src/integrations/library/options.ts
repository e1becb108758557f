import type { Baseline } from "../../measure/baselines.js";
import type { ModelFunction } from "../../model/function.js";
import type { TrajectoryInput } from "../../trajectory/schema.js";

// These are the library's promise, so they are written out, and not drawn from the workflows.

export interface ModelOptions {
  /** A name, `none` for rules, or a function. The default is the same as on the command line. */
  model?: string | ModelFunction;
  reflectorModel?: string;
  curatorModel?: string;
  generatorModel?: string;
  temperature?: number;
  seed?: number;
  concurrency?: number;
  /** Seconds to wait for one reply. */
  timeout?: number;
}

export interface OpenOptions extends ModelOptions {
  /** Any folder in the repository. The default is the current one. */
  cwd?: string;
  /** A name or a path. */
  playbook?: string;
  /**
   * Where `OPENAI_API_KEY`, `OPENAI_BASE_URL` and `ACE_MODEL` are read. The default is
   * `process.env`.
   */
  env?: Record<string, string | undefined>;
  /** The default is `process.emitWarning`. */
  onWarning?(message: string): void;
}

export interface WriteOptions {
  dryRun?: boolean;
}

interface Privacy {
  evidence?: "quote" | "none";
  untrustedUser?: boolean;
  redactCommand?: string;
}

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

export interface LearnOptions extends ModelOptions, WriteOptions, Privacy {
  /** What commits call the log. */
  name?: string;
  format?: string;
  feedback?: string;
  outcome?: "success" | "failure";
  only?: "failures";
  rounds?: number;
  again?: boolean;
  review?: boolean;
  push?: boolean;
  pr?: boolean;
}

export interface AddOptions extends WriteOptions {
  section?: string;
  tags?: string[];
  pin?: boolean;
}

export interface RefineOptions extends ModelOptions, WriteOptions {
  margin?: number;
  budget?: number;
  embeddingModel?: string;
  pr?: boolean;
}

export interface Task {
  question: string;
  answer?: unknown;
  [field: string]: unknown;
}

/** It is given the task without its answer. It returns an answer, or a log in any format. */
export type AgentFunction = (
  task: Task,
  given: { playbook: string; reflection?: string },
) => unknown;

type ScoreResult = boolean | { correct: boolean; feedback?: string };

export type ScoreFunction = (task: Task, output: string) => ScoreResult | Promise<ScoreResult>;

interface MeasureOptions extends ModelOptions {
  /** With none, the model answers. */
  agent?: AgentFunction;
  score?: "exact" | "numeric" | "contains" | ScoreFunction;
  baseline?: Baseline;
  /** False hides the answers from what learns. */
  labels?: boolean;
  budget?: number;
}

/** The tasks, or the path of a JSONL or CSV file. */
export type Tasks = readonly Task[] | string;

export interface EvalOptions extends MeasureOptions {
  rev?: string;
  /** A revision, or `none`. */
  against?: string;
  /** What a baseline learns from. */
  train?: Tasks;
}

export interface TrainOptions extends MeasureOptions, WriteOptions, Privacy {
  epochs?: number;
  online?: boolean;
  rounds?: number;
  batch?: number;
  val?: Tasks;
  valEvery?: number;
  gate?: boolean;
  maxCalls?: number;
  maxTokens?: number;
  restart?: boolean;
}
