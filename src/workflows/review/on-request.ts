import type { ReviewBranch } from "../../branches/review-branch.js";
import { reviewBranch } from "../../branches/target.js";
import { append } from "../../lists.js";
import type { Op } from "../../playbook/delta.js";
import type { Store } from "../../store/store.js";
import type { SyncOptions } from "../sync.js";
import { commitDecision, type Decision } from "./decisions.js";
import type { Done, Review } from "./report.js";

/** For a protected base: each decision is one more commit on the review branch. */
export async function decideOnRequest(
  store: Store,
  review: Review,
  decisions: readonly Decision[],
  options: SyncOptions,
): Promise<Done> {
  const { dryRun, onto } = options;
  const done: Done = { branch: "", ops: [], pullRequests: [] };
  const kindOf = ({ item }: Decision): ReviewBranch["kind"] =>
    review.branches.find(({ branch }) => branch.name === item.branch)?.branch.kind ?? "learn";
  for (const kind of new Set(decisions.map(kindOf))) {
    const target = await reviewBranch(store, { dryRun }, kind, { onto, pr: true });
    const ops = await target.land(async (transaction) => {
      const applied: Op[] = [];
      for (const decision of decisions)
        if (kindOf(decision) === kind)
          append(applied, await commitDecision(transaction, decision, true));
      return applied;
    });
    append(done.ops, ops);
    done.branch ||= target.name;
    const { pullRequest } = await target.publish();
    if (pullRequest) done.pullRequests.push(pullRequest);
  }
  return done;
}
