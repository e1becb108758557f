import type { Published } from "../../branches/publish.js";
import type { ReviewBranch } from "../../branches/review-branch.js";
import type { BranchStatus } from "../../branches/status.js";
import type { Op } from "../../playbook/delta.js";
import type { Remains } from "../../store/remains.js";
import type { Decision } from "./decisions.js";
import type { ReviewItem } from "./items.js";

export interface Review {
  items: ReviewItem[];
  branches: (BranchStatus & { branch: ReviewBranch })[];
  /** The ids on which each verdict holds already, so that to give it again is no mistake. */
  settled: Record<Decision["verdict"], Set<string>>;
}

export interface ReviewReport {
  /** Where the decisions were committed. */
  branch: string;
  accepted: string[];
  rejected: string[];
  /** How many items still wait. */
  waiting: number;
  ops: Op[];
  pullRequests: Published[];
  /** Where the text of each bullet that is withheld for a secret, or as unpushed, can still be read. */
  remains: Remains[];
}

export type Done = Pick<ReviewReport, "branch" | "ops" | "pullRequests"> & {
  /** The bullets whose remains are to be reported. */
  withheld: string[];
};
