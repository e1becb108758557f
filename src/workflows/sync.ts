import { Outbox } from "../branches/outbox.js";
import { type Published, publish } from "../branches/publish.js";
import { refresh } from "../branches/refresh.js";
import { Replay } from "../branches/replay.js";
import {
  BRANCH_KINDS,
  type BranchKind,
  openReviewBranch,
  type ReviewBranch,
  reviewBranchName,
} from "../branches/review-branch.js";
import { branchStatus } from "../branches/status.js";
import type { ReviewOptions } from "../branches/target.js";
import { isAceError } from "../errors.js";
import { checkoutsOf, currentRef, resolveCommit } from "../git/refs.js";
import { askRemote, fetchBranches, findRemote, trackingRef } from "../git/remote.js";
import type { Op } from "../playbook/delta.js";
import { writePlaybook } from "../playbook/parse.js";
import { checkWritable, land } from "../store/land.js";
import type { Store } from "../store/store.js";

export type SyncOptions = ReviewOptions & { dryRun?: boolean };

export interface Synced {
  branch: string;
  base: string;
  /** `emptied` is `deleted` for a branch that is checked out, and so has to stay. */
  status: "current" | "replayed" | "deleted" | "emptied";
  pending: number;
  landed: number;
  /** What a reviewer deleted, and is now in the rejected file. */
  rejected: Op[];
  /** Whether the remote has another version of it. */
  unpushed: boolean;
  pullRequest: Published | null;
}

export async function sync(store: Store, options: SyncOptions): Promise<Synced[]> {
  await checkWritable(store, { ref: "HEAD", dryRun: options.dryRun });
  if (!options.pr && !options.push && !options.dryRun) await fetchPushed(store);
  const results: Synced[] = [];
  for (const branch of await existingBranches(store, options)) {
    const result = await syncBranch(store, branch, options);
    if (result) results.push(result);
  }
  return results;
}

/** What an earlier `learn --push` could not send to this branch on the remote, if anything. */
export async function unsent(store: Store): Promise<Outbox | null> {
  const ref = await currentRef(store.repo);
  const outbox = ref === "HEAD" ? null : await Outbox.open(store, ref);
  return (await outbox?.holdsDeltas()) ? outbox : null;
}

/**
 * A branch that was pushed may since have been edited, or merged and deleted. Only the remote
 * knows.
 */
async function fetchPushed(store: Store): Promise<void> {
  const { repo } = store;
  const pushed = (await existingBranches(store, {})).filter(({ remoteTip }) => remoteTip);
  const remote = pushed[0]?.remote;
  if (!remote) return;
  try {
    const state = await askRemote(repo, remote);
    const bases = pushed.map(({ base }) => base).filter((base) => state.branches.has(base));
    await fetchBranches(
      repo,
      remote,
      [...new Set([...bases, ...pushed.map(({ name }) => name)])],
      state,
    );
  } catch (error) {
    if (!isAceError(error, "git-failed")) throw error;
    store.warn(`${error.message} Going by what was last fetched.`);
  }
}

/** The review branches that this clone or the remote has. A dry run never goes to the network. */
export async function existingBranches(
  store: Store,
  { onto, pr, push, dryRun }: SyncOptions,
): Promise<ReviewBranch[]> {
  const remote = await findRemote(store.repo);
  const fetches = (pr || push) && !dryRun;
  const isKnown = async (kind: BranchKind): Promise<boolean> => {
    const name = reviewBranchName(store, kind);
    return Boolean(
      (await resolveCommit(store.repo, `refs/heads/${name}`)) ??
        (remote && (await resolveCommit(store.repo, trackingRef(remote, name)))),
    );
  };
  const branches: ReviewBranch[] = [];
  for (const kind of BRANCH_KINDS) {
    const branch =
      fetches || (await isKnown(kind))
        ? await openReviewBranch(store, kind, { onto, pr: fetches })
        : null;
    if (branch && (await isKnown(kind))) branches.push(branch);
  }
  return branches;
}

async function syncBranch(
  store: Store,
  opened: ReviewBranch,
  { dryRun, pr }: SyncOptions,
): Promise<Synced | null> {
  const before = await resolveCommit(store.repo, opened.ref);
  const onBase = dryRun ? null : await recordOnBase(store, opened, before);
  const branch = onBase
    ? await openReviewBranch(store, opened.kind, { onto: opened.base })
    : opened;
  const { tip, moved, pending, landed, rejected, isPushed } = await refresh(store, branch, {
    dryRun,
  });
  const pullRequest = branch.publishing
    ? await publish(store, branch.kind, branch.base, { request: Boolean(pr) })
    : null;
  if (!before && !tip && !pullRequest && !onBase?.length) return null;
  const gone = (await checkoutsOf(store.repo, branch.ref)).length > 0 ? "emptied" : "deleted";
  return {
    branch: branch.name,
    base: branch.base,
    status: tip ? (moved ? "replayed" : "current") : gone,
    pending,
    landed,
    rejected: [...(onBase ?? []), ...rejected],
    unpushed: !pullRequest && tip !== null && branch.remoteTip !== null && !isPushed,
    pullRequest,
  };
}

/**
 * When a reviewer's deletions are all that a branch still holds, they go to the base, and it can
 * go.
 */
async function recordOnBase(
  store: Store,
  branch: ReviewBranch,
  tip: string | null,
): Promise<Op[] | null> {
  if (branch.publishing || branch.baseTip !== branch.baseTips.local || branch.base === "HEAD")
    return null;
  const { left, verdicts } = await branchStatus(store, branch, tip);
  if (verdicts.every(({ rejected, kept }) => rejected.length + kept.length === 0)) return null;
  const ref = `refs/heads/${branch.base}`;
  const changesNothing = await land(store, { ref, dryRun: true }, async (transaction) => {
    await new Replay(transaction).all(left);
    return (
      transaction.draft.toString().trimEnd() === writePlaybook(transaction.base.playbook).trimEnd()
    );
  });
  return changesNothing
    ? land(store, { ref }, (transaction) => new Replay(transaction).record(verdicts))
    : null;
}
