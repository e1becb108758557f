import type { Pushed } from "../../branches/outbox.js";
import type { Published } from "../../branches/publish.js";
import { reviewBranchName } from "../../branches/review-branch.js";
import { branchName } from "../../git/refs.js";
import type { Refusal } from "../../learn/lesson.js";
import { noUsage, type Usage } from "../../model/model.js";
import type { Op, Source } from "../../playbook/delta.js";
import type { Destination } from "../../store/land.js";
import type { Setup } from "../../store/setup.js";
import type { Store } from "../../store/store.js";
import type { Run } from "../../trajectory/trajectory.js";
import type { ModelChoice } from "../model-choice.js";

/**
 * How to learn. A queued trajectory keeps these, so that it is learned the way that was asked for.
 */
export interface LearnSettings extends ModelChoice {
  rounds?: number;
  context?: "relevant" | "full";
  evidence?: "quote" | "none";
  untrustedUser?: boolean;
  again?: boolean;
  /** Commit on the learn branch, which starts from `onto` or the default branch. */
  review?: boolean;
  onto?: string;
  /** As `review`, and then push it and open a pull request. */
  pr?: boolean;
  /** Commit on the remote's branch or, with `review`, push the review branch. */
  push?: boolean;
}

export interface Job {
  run: Run;
  /** A hash of what was given beside the log. */
  feedback?: string;
  /** Sorts the queue into the order of the input. */
  arrival: string;
}

/** The queue's format. A release must be able to read what every earlier one wrote. */
export interface QueuedJob extends Job {
  /** From the repository's root. */
  playbook: string;
  ref: string;
  settings: LearnSettings;
  /** Whether OPENAI_BASE_URL was set. If so, the job must not go to the default host later. */
  ownServer: boolean;
  /**
   * Whether the model was a function in a program, which cannot be kept. No other may stand in
   * unasked.
   */
  ownFunction?: boolean;
  error?: string;
}

export interface TrajectoryResult {
  source: Source;
  /**
   * `known` was learned before, `nothing` had no lesson, and `own` is a log of ace's own model
   * call.
   */
  status: "learned" | "nothing" | "known" | "own" | "failed";
  diagnosis?: string;
  ops: Op[];
  /** Why each held bullet is, by id. */
  held: Record<string, string>;
  refused: Refusal[];
  commit: string | null;
  error?: string;
  queued?: boolean;
}

export interface LearnReport {
  playbook: string;
  branch: string;
  dryRun: boolean;
  reflector: string;
  setup: Setup | null;
  trajectories: TrajectoryResult[];
  /** How many runs `--only`, `--shard` and `--sample` left out. */
  leftOut: number;
  /** Parts of the input that could not be read. */
  errors: string[];
  usage: Usage;
  pullRequest: Published | null;
  pushed: Pushed | null;
}

export function emptyReport(
  store: Store,
  { ref, dryRun = false }: Destination,
  { review }: LearnSettings,
  reflector: string,
): LearnReport {
  return {
    playbook: store.path,
    branch: review ? reviewBranchName(store, "learn") : branchName(ref),
    dryRun,
    reflector,
    setup: null,
    trajectories: [],
    leftOut: 0,
    errors: [],
    usage: noUsage(),
    pullRequest: null,
    pushed: null,
  };
}

export interface LearnProgress {
  /**
   * Takes each trajectory that has nothing to tell, which the report then leaves out, to save
   * memory.
   */
  onUneventful?(result: TrajectoryResult): void;
  /** Who will see the logs, before any is sent. Null stands for rules. */
  onStart?(roles: { reflector: string | null; curator: string | null }): void;
  onProgress?(counts: { read: number; done: number }): void;
}
