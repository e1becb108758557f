import { type Pending, partOf } from "../../branches/pending.js";
import { refresh } from "../../branches/refresh.js";
import { Replay } from "../../branches/replay.js";
import { currentBranch } from "../../branches/target.js";
import { reviewed } from "../../branches/unreviewed.js";
import { AceError } from "../../errors.js";
import { branchName, currentRef } from "../../git/refs.js";
import { append } from "../../lists.js";
import type { Op } from "../../playbook/delta.js";
import { isRejection } from "../../playbook/invert.js";
import type { Store } from "../../store/store.js";
import { unpushedBullets } from "../../store/unpushed.js";
import type { SyncOptions } from "../sync.js";
import { commitDecision, type Decision } from "./decisions.js";
import type { ReviewItem } from "./items.js";
import type { Done, Review } from "./report.js";

/** What is accepted lands on the current branch, and what is decided leaves the review branch. */
export async function decideHere(
  store: Store,
  review: Review,
  decisions: readonly Decision[],
  { dryRun }: SyncOptions,
): Promise<Done> {
  const destination = { ref: await currentRef(store.repo), dryRun };
  const done: Done = {
    branch: branchName(destination.ref),
    ops: [],
    pullRequests: [],
    withheld: [],
  };
  if (decisions.length === 0) {
    // An earlier review may have been stopped before it took what had landed off the branch.
    for (const { branch, landed, left } of dryRun ? [] : review.branches)
      if (landed.length > 0 || left.length === 0) await refresh(store, branch);
    return done;
  }
  if (review.branches.some(({ branch }) => branch.ref === destination.ref)) {
    throw new AceError(
      "usage",
      `${done.branch} is the branch under review. Switch to the one that should get its lessons, or add --pr.`,
    );
  }
  const target = await currentBranch(store, destination);
  const splits = review.branches
    .map((found) => ({ ...found, ...split(found, review.items, decisions) }))
    .filter(({ touched }) => touched);
  done.ops = await target.land(async (transaction) => {
    const replay = new Replay(transaction);
    const ops: Op[] = [];
    for (const { taken, verdicts, finished } of splits) {
      append(ops, await replay.all(taken));
      append(ops, await replay.record(finished ? verdicts : []));
    }
    const forget = await unpushedBullets(store, transaction.base);
    for (const decision of decisions)
      append(ops, await commitDecision(transaction, decision, { forget }));
    const unpushed = ops.flatMap((op) => (isRejection(op) && forget.has(op.id) ? [op.id] : []));
    done.withheld = [...unpushed, ...transaction.rejected.takeSensitiveIds()];
    return ops;
  });
  for (const { branch, leave, finished } of dryRun ? [] : splits) {
    await refresh(store, branch, { filter: leave, settled: finished });
  }
  return done;
}

/** Parts a branch's deltas into what lands now and what stays. One delta may be cut in two. */
function split(
  { branch, left }: Review["branches"][number],
  items: readonly ReviewItem[],
  decisions: readonly Decision[],
) {
  const own = decisions.filter(({ item }) => item.branch === branch.name);
  const opsOf = (some: readonly { item: ReviewItem }[]): Set<Op> =>
    new Set(some.flatMap(({ item }) => item.ops));
  const [accepted, decided] = [
    opsOf(own.filter(({ verdict }) => verdict === "accept")),
    opsOf(own),
  ];
  // With the last item go the reviewer's own edits to prose, and what they had already taken out.
  const finished = own.length === items.filter((item) => item.branch === branch.name).length;
  const taken = left.flatMap((each): Pending[] => {
    const ops = each.ops.filter((op) => accepted.has(op) || (finished && !decided.has(op)));
    if (ops.length === 0 && !(finished && each.ops.length === 0) && !(finished && each.edits))
      return [];
    return [{ ...reviewed(partOf(each, ops)), edits: finished ? each.edits : undefined }];
  });
  const staying = new Map(
    left.map((each) => [each.key, finished ? null : each.ops.filter((op) => !decided.has(op))]),
  );
  // It is given the branch as it is by then, so a delta that arrived meanwhile stays.
  const leave = (pending: Pending[]): Pending[] =>
    pending.flatMap((each) => {
      const ops = staying.get(each.key);
      return ops === null ? [] : [{ ...each, ops: ops ?? each.ops }];
    });
  return { touched: own.length > 0, finished, taken, leave };
}
