import { publish } from "../../branches/publish.js";
import { noteWritten, prepareBranch } from "../../branches/refresh.js";
import type { ReviewBranch } from "../../branches/review-branch.js";
import { append } from "../../lists.js";
import type { Op } from "../../playbook/delta.js";
import { land } from "../../store/land.js";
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
    const { branch, destination } = await prepareBranch(store, kind, { onto, pr: !dryRun, dryRun });
    const ops = await land(store, destination, async (transaction) => {
      const applied: Op[] = [];
      for (const decision of decisions)
        if (kindOf(decision) === kind)
          append(applied, await commitDecision(transaction, decision, true));
      return applied;
    });
    append(done.ops, ops);
    done.branch ||= branch.name;
    if (dryRun) continue;
    await noteWritten(store, branch);
    done.pullRequests.push(await publish(store, kind, branch.base));
  }
  return done;
}
