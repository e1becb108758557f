import { isBaseOf, noteDecided } from "../../branches/decided-elsewhere.js";
import { deltasOf, type Pending, partOf } from "../../branches/pending.js";
import { refresh } from "../../branches/refresh.js";
import { Replay } from "../../branches/replay.js";
import type { ReviewBranch } from "../../branches/review-branch.js";
import { currentBranch } from "../../branches/target.js";
import { reviewed } from "../../branches/unreviewed.js";
import { AceError } from "../../errors.js";
import { readLog } from "../../git/log.js";
import { branchName, currentRef } from "../../git/refs.js";
import { append } from "../../lists.js";
import type { Op } from "../../playbook/delta.js";
import { isRejection } from "../../playbook/invert.js";
import { opsIn } from "../../playbook/ops.js";
import type { Store } from "../../store/store.js";
import { unpushedBullets } from "../../store/unpushed.js";
import type { SyncOptions } from "../sync.js";
import { type CommittedDecision, commitDecisions, type Decision } from "./decisions.js";
import type { ReviewItem } from "./items.js";
import type { Done, Review } from "./report.js";

/**
 * Decisions land on the current branch. If that is the review branch's base, what is decided leaves
 * the review branch. If not, it stays there as it was decided, for the base to get one way or another.
 */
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
  const { committed, from, tip } = await target.land(async (transaction) => {
    const replay = new Replay(transaction);
    const ops: Op[] = [];
    for (const { taken, verdicts, finished } of splits) {
      append(ops, await replay.all([...taken.values()].map(reviewed)));
      append(ops, await replay.record(finished ? verdicts : []));
    }
    const forget = await unpushedBullets(store, transaction.base);
    const committed = await commitDecisions(transaction, decisions, { forget });
    done.ops = [...ops, ...opsIn(committed)];
    const unpushed = done.ops.filter((op) => isRejection(op) && forget.has(op.id));
    done.withheld = [...unpushed.map(({ id }) => id), ...transaction.rejected.takeSensitiveIds()];
    return { committed, from: transaction.base.tip, tip: transaction.tip };
  });
  for (const { branch, taken, leave, finished } of dryRun ? [] : splits) {
    if (isBaseOf(branch, destination.ref) || !from || !tip) {
      await refresh(store, branch, {
        filter: (pending) => pending.flatMap(leave),
        settled: finished,
      });
      continue;
    }
    const own = committed.filter(({ item }) => item.branch === branch.name);
    const verdicts = await deltasFor(store, own, [tip, `^${from}`]);
    const kept = [...taken.values(), ...verdicts];
    noteDecided(store, branch, tip, kept);
    const inParts = (each: Pending): Pending[] => [taken.get(each.key) ?? [], leave(each)].flat();
    await refresh(store, branch, {
      filter: (pending) => [...pending.flatMap(inParts), ...verdicts],
    });
    if (kept.length > 0) store.warn(describeKept(branch, destination.ref));
  }
  return done;
}

/** As the commits have them, which is with a fingerprint in place of a text that must not spread. */
async function deltasFor(
  store: Store,
  decisions: readonly CommittedDecision[],
  range: readonly string[],
): Promise<Pending[]> {
  const ids = new Set(decisions.map(({ deltaId }) => deltaId));
  const commits = await readLog(store.repo, range);
  return commits.flatMap((commit) => deltasOf(store, commit)).filter(({ key }) => ids.has(key));
}

function describeKept({ name, base }: ReviewBranch, ref: string): string {
  const here = ref === "HEAD" ? "a detached HEAD" : branchName(ref);
  return `These decisions are committed on ${here}, and ${name} is meant for ${base}. They also stay on ${name} until ${base} has them: merge this work, or run \`ace review\` and \`ace sync\` on ${base}.`;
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
  // Each is under the key of the delta that it is a part of.
  const taken = new Map<string, Pending>();
  for (const each of left) {
    const ops = each.ops.filter((op) => accepted.has(op) || (finished && !decided.has(op)));
    if (ops.length > 0 || (finished && (each.ops.length === 0 || each.edits)))
      taken.set(each.key, { ...partOf(each, ops), edits: finished ? each.edits : undefined });
  }
  const staying = new Map(
    left.map((each) => [each.key, finished ? null : each.ops.filter((op) => !decided.has(op))]),
  );
  // It is given the branch as it is by then, so a delta that arrived meanwhile stays.
  const leave = (each: Pending): Pending[] => {
    const ops = staying.get(each.key);
    return ops === null ? [] : [{ ...each, ops: ops ?? each.ops }];
  };
  return { touched: own.length > 0, finished, taken, leave };
}
