import { shortHash } from "../text/hash.js";
import type { RawLines } from "./raw-lines.js";

export interface MessageStep {
  type: "message";
  role: "user" | "assistant" | "system";
  text: string;
  agent?: string;
}

export interface ToolStep {
  type: "tool";
  name: string;
  input: string;
  output?: string;
  failed?: boolean;
  /** It has no result of its own: the log ends first, or the harness cancelled it. */
  unfinished?: boolean;
  /** The folder that it ran in, if the log names another than the run's. */
  cwd?: string;
  agent?: string;
}

export type Step = MessageStep | ToolStep;

export interface Outcome {
  success?: boolean;
  reward?: number;
  /** How the run ended, in the agent's own word. It is no verdict. */
  status?: string;
  feedback?: string;
  expected?: string;
}

export interface Trajectory {
  format: string;
  task?: string;
  agent?: string;
  /** A program started this coding agent, so its "user" may be anybody. */
  headless?: boolean;
  /** When it started, in ISO 8601. */
  time?: string;
  cwd?: string;
  /** Runs with the same one are trials of one task. */
  taskId?: string;
  /** The names of the tools that the agent was given. */
  tools?: string[];
  steps: Step[];
  outcome?: Outcome;
  /** The ids of the bullets in its prompt. */
  shown?: string[];
  /** Present if it was made under a holdout: the ids that were kept from it at random. */
  withheld?: string[];
  /** A hash of the holdout's key. Runs that share one are not independent. */
  holdoutKey?: string;
  used?: string[];
}

/** A hash for the task and for each step, which a fork's copy of it has too. */
export interface Marks {
  task: string | null;
  steps: (string | null)[];
}

/** A trajectory, and what tells it from every other and from its own earlier snapshots. */
export interface Run {
  trajectory: Trajectory;
  source: {
    id: string;
    name: string;
    place?: string;
    to: number;
    digest: string;
    lastLine?: { after: string; length: number };
    /** The same for a session and its forks. */
    family?: string;
  };
  marks?: Marks;
  /** For a coding agent's log: what its hooks know the session by. */
  session?: string;
  /** Whether `source.id` comes from an id that the agent gave the run. */
  hasOwnId: boolean;
  /** The digest after each raw record. A snapshot of this run had one of them as its last. */
  digests: string[];
  /** For each step, how many raw records it took to complete it. */
  stepRecords: number[];
  /** For a text log, to tell whether an earlier reading of it was cut off in mid-line. */
  lines?: RawLines;
}

export function succeeded(outcome: Outcome | undefined): boolean | undefined {
  if (outcome?.success !== undefined || outcome?.reward === undefined) return outcome?.success;
  if (outcome.reward >= 1) return true;
  return outcome.reward <= 0 ? false : undefined;
}

export function worked(step: ToolStep): boolean {
  return !step.failed && !step.unfinished;
}

/** What a person typed. A sub-agent's "user" is only the agent above it. */
export function isUsersWords(step: Step): step is MessageStep & { role: "user" } {
  return step.type === "message" && step.role === "user" && step.agent === undefined;
}

/** A copy with every piece of text changed. A step that stays the same is not copied. */
export function mapText(trajectory: Trajectory, change: (text: string) => string): Trajectory {
  const mapped = <Fields extends object>(object: Fields, keys: (keyof Fields)[]): Fields => {
    let copy = object;
    for (const key of keys) {
      const value = object[key];
      const changed = typeof value === "string" ? change(value) : value;
      if (changed !== value) copy = { ...copy, [key]: changed };
    }
    return copy;
  };
  const { steps, outcome, tools, shown, withheld } = trajectory;
  return {
    ...mapped(trajectory, ["task", "agent", "cwd", "taskId", "holdoutKey"]),
    ...(tools && { tools: tools.map((name) => change(name)) }),
    ...(shown && { shown: shown.map((id) => change(id)) }),
    ...(withheld && { withheld: withheld.map((id) => change(id)) }),
    steps: steps.map((step) =>
      step.type === "tool"
        ? mapped(step, ["name", "input", "output", "cwd", "agent"])
        : mapped(step, ["text", "agent"]),
    ),
    ...(outcome && { outcome: mapped(outcome, ["status", "feedback", "expected"]) }),
  };
}

export function rewarded(reward: number): Outcome {
  return { success: succeeded({ reward }), reward };
}

const DELEGATING_TOOL = /^(?:task|agent|(?:spawn|wait|sub)_?agent|delegate\w*|new_task)$/i;

/** A call whose result is a sub-agent's summary, which is feedback on the work. */
export function isDelegation(step: Step): boolean {
  return step.type === "tool" && DELEGATING_TOOL.test(step.name);
}

/** A run that ace made itself, which is one record and never grows. */
export function wholeRun(trajectory: Trajectory, source: Omit<Run["source"], "to">): Run {
  return {
    trajectory,
    source: { ...source, to: 1 },
    hasOwnId: true,
    digests: [source.digest],
    stepRecords: trajectory.steps.map(() => 1),
  };
}

export function sizeOf({ task = "", steps }: Trajectory): number {
  const lengthOf = (step: Step): number =>
    step.type === "tool" ? step.input.length + (step.output?.length ?? 0) : step.text.length;
  return steps.reduce((sum, step) => sum + lengthOf(step), task.length);
}

export function idOfRun(ownId: readonly string[]): string {
  return shortHash("run", ...ownId);
}

/** The source id of a run that has no id of its own. */
export function idOfContent(digest: string): string {
  return shortHash("content", digest);
}
