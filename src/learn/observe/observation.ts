import type { Source } from "../../playbook/delta.js";
import type { Site } from "../scopes/site.js";

// The run record stores these. It can be rebuilt from the logs, so they may change freely, if
// `RECORD_VERSION` changes with them.

/** Why a call failed, as far as its output says. */
export type Cause =
  /** A program or a module is not there. */
  | "missing"
  /** A flag, a subcommand or a value is unknown, unsupported or left out. */
  | "form"
  /** One of `KNOWN_CAUSES`. */
  | "known"
  /** A test, a linter or a compiler found faults, and so has worked. */
  | "faults"
  | "no-file"
  | "folder"
  /** A permission, a policy or a sandbox said no. */
  | "refusal"
  /** A hook, a lock, a login or another safeguard spoke. */
  | "guard"
  | "passing"
  /** The agent's own tool explains it each time. */
  | "slip"
  | "other";

/** What an agent did about a failure, if that is known to be safe. */
export interface Fix {
  /**
   * The first three are the same call changed: another `form` of it, the call `without` its wrapper,
   * or the call `in` another folder. The others are a step taken `first`, another call made
   * `instead`, and the `file` that was meant.
   */
  how: "form" | "without" | "in" | "first" | "instead" | "file";
  what: string;
  /** The fix was tried, and the log does not show that it alone was enough. */
  isUnproven?: true;
  /** The user objected to it, or allowed it only once. */
  isUnwanted?: true;
  /** It adds a flag or a setting that is not known to be safe, nor to be unsafe. */
  isUnknown?: true;
  /** The failed call's own output asked for it. */
  isOrdered?: true;
}

interface Placed {
  /** What makes two observations the same. For a failure, that is its signature. */
  key: string;
  /** The place among the run's steps, from 1. The task is 0. */
  step: number;
  /** A fork's copy of the step has the same one. */
  mark?: string;
  /** In a monorepo, where the call took place. */
  site?: Site;
}

export interface SeenFailure extends Placed {
  kind: "failure";
  cause: Cause;
  /** The name of the tool, unless it is a shell. */
  tool?: string;
  /** The value of one of that tool's arguments, if the error names it. */
  keyword?: string;
  /** The part of the call that was at fault, such as `cat -A`. */
  call: string;
  /** The call and its error, without the values that may be private. */
  command: string;
  error: string;
  /** The program that ran in place of the one that was called, as through an alias or a hook. */
  behind?: string;
  /** The name of its entry in `KNOWN_CAUSES`. */
  known?: string;
  /** The error reads as an order, which anybody may have written. */
  isSuspect?: true;
  fixes: Fix[];
}

export type CheckKind = "test" | "lint" | "types" | "build" | "format";

/** A build, test or lint command that worked. */
export interface SeenCommand extends Placed {
  kind: "command";
  check: CheckKind;
  command: string;
  /** The settings and flags that it had besides. The project may need those that it always has. */
  extras: string[];
  /** It is one of the project's own tasks, such as a script in package.json. */
  isTask?: true;
  /** It ran, and never passed in this run. */
  hasFaults?: true;
}

/** A trusted user's words on how to work, beside a task. */
export interface SeenRequest extends Placed {
  kind: "request";
  text: string;
}

/** A trusted user's standing instruction or correction. */
export interface SeenCorrection extends Placed {
  kind: "correction";
  text: string;
}

export type Observation = SeenFailure | SeenCommand | SeenRequest | SeenCorrection;

/** What the run record keeps of one run. It is redacted. */
export interface ObservedRun {
  source: Pick<Source, "id" | "name" | "place" | "to" | "digest" | "family">;
  time?: string;
  taskId?: string;
  success?: boolean;
  reward?: number;
  /** The ids of the bullets that it is known to have had. */
  shown?: string[];
  /** A hash of each id that it cited, since any word with a number reads as one. */
  used?: string[];
  /** Present if it was made under a holdout. */
  withheld?: string[];
  holdoutKey?: string;
  /** The tools, and the programs with their subcommands, that it called and that did not fail. */
  worked: string[];
  observations: Observation[];
}

/** From 0 to 1, or undefined if the run has no outcome. A reward between them counts as it is. */
export function scoreOfRun({ success, reward }: ObservedRun): number | undefined {
  return success === undefined ? reward : Number(success);
}
