import type { Source } from "../playbook/delta.js";
import type { Run, Trajectory } from "../trajectory/trajectory.js";
import type { Intent } from "./curate.js";
import type { Refusal, Vote } from "./lesson.js";
import type { SeenFailure } from "./observe/observation.js";

/** One run to learn from. No step changes a job: it passes on a copy. */
export interface Job {
  run: Run;
  /** A hash of what was given beside the log. */
  feedback?: string;
  /** Sorts jobs into the order of the input. */
  arrival: string;
  /** Whether to learn from it even if it has taught before. */
  again?: boolean;
  /** How many of its raw records have taught already. */
  learnedTo?: number;
  /** The places of the steps that it shares with another run, which has taught them. */
  copied?: ReadonlySet<number>;
  /** A redacted run that succeeded at a task of the same kind, to compare it with. */
  beside?: Trajectory;
  isRedacted?: boolean;
  /** Its failures, as the run record has them. */
  failures?: readonly SeenFailure[];
  /** The entry of the queue that it came from. */
  queueKey?: string;
}

/** One job's failure. The others go on. */
export interface Failure {
  job: Job;
  error: string;
}

export function sourceOf({ run, learnedTo }: Job): Source {
  return learnedTo ? { ...run.source, from: learnedTo } : run.source;
}

/** What one run would change. It is fitted to the playbook again when it is committed. */
export interface Proposal {
  job: Job;
  /** What trailers call the Reflector that read it. */
  reflector: string;
  diagnosis?: string;
  intents: readonly Intent[];
  votes: readonly Vote[];
  /** The ids of the bullets that the run is known to have had. */
  had?: readonly string[];
  refused: readonly Refusal[];
}
