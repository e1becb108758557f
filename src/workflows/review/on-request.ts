import { type Pending, partOf } from "../../branches/pending.js";
import { type RefreshOptions, refresh } from "../../branches/refresh.js";
import type { ReviewBranch } from "../../branches/review-branch.js";
import { reviewBranch } from "../../branches/target.js";
import { reviewed } from "../../branches/unreviewed.js";
import { append } from "../../lists.js";
import { opsIn } from "../../playbook/ops.js";
import type { Store } from "../../store/store.js";
import type { SyncOptions } from "../sync.js";
import { commitDecisions, type Decision } from "./decisions.js";
import type { Done, Review } from "./report.js";

/** For a protected base: each decision is one more commit on the review branch. */
export async function decideOnRequest(
  store: Store,
  review: Review,
  decisions: readonly Decision[],
  options: SyncOptions,
): Promise<Done> {
  const { dryRun, onto } = options;
  const done: Done = { branch: "", ops: [], pullRequests: [], withheld: [] };
  const kindOf = ({ item }: Decision): ReviewBranch["kind"] =>
    review.branches.find(({ branch }) => branch.name === item.branch)?.branch.kind ?? "learn";
  for (const kind of new Set(decisions.map(kindOf))) {
    const own = decisions.filter((decision) => kindOf(decision) === kind);
    const found = review.branches.find(({ branch }) => branch.kind === kind);
    const unpushed = found ? found.left.filter(({ key }) => !found.pushed.has(key)) : [];
    const filter = settleUnpushed(unpushed, own);
    if (found && filter && !dryRun) await refresh(store, found.branch, { filter });
    const local = new Set(opsIn(unpushed));
    const target = await reviewBranch(store, { dryRun }, kind, { onto, pr: true });
    const { ops, withheld } = await target.land(async (transaction) => {
      const committed = await commitDecisions(transaction, own, {
        toUndo: (item) => item.ops.filter((op) => !local.has(op)),
      });
      return { ops: opsIn(committed), withheld: transaction.rejected.takeSensitiveIds() };
    });
    append(done.ops, ops);
    append(done.withheld, withheld);
    done.branch ||= target.name;
    const { pullRequest } = await target.publish();
    if (pullRequest) done.pullRequests.push(pullRequest);
  }
  return done;
}

/**
 * For what only this clone has: a rejected op is taken off the branch, since to undo it in a later
 * commit would publish it, and an unreviewed one that is accepted may now be pushed. Null if there is none.
 */
function settleUnpushed(
  unpushed: readonly Pending[],
  decisions: readonly Decision[],
): RefreshOptions["filter"] | null {
  const verdicts = new Map(
    decisions.flatMap(({ item, verdict }) => item.ops.map((op) => [op, verdict] as const)),
  );
  const replacements = new Map<string, Pending[]>();
  for (const each of unpushed) {
    const accepted = each.ops.filter(
      (op) => each.delta?.unreviewed && verdicts.get(op) === "accept",
    );
    const rest = each.ops.filter((op) => verdicts.get(op) !== "reject" && !accepted.includes(op));
    if (rest.length < each.ops.length)
      replacements.set(each.key, [reviewed(partOf(each, accepted)), { ...each, ops: rest }]);
  }
  if (replacements.size === 0) return null;
  return (pending) => pending.flatMap((each) => replacements.get(each.key) ?? [each]);
}
