import type { Delta, Op } from "../playbook/delta.js";

/** One delta, or one commit that changed bullets without ace. */
export interface Change {
  commit: string;
  author: string;
  /** ISO 8601, in UTC. */
  date: string;
  subject: string;
  /** For a commit that `git revert` made. */
  revertsCommit?: string;
  /** With no delta: when the commit was last made or amended, in seconds. */
  committedAt?: number;
  /** Null for what no trailer explains, whose ops are worked out from the file. */
  delta: Omit<Delta, "ops"> | null;
  ops: Op[];
}
