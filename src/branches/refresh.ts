import { checkoutsOf, isAncestor, resolveCommit } from "../git/refs.js";
import type { Op } from "../playbook/delta.js";
import { readHistory } from "../store/history.js";
import { type Destination, land, type StartPoint } from "../store/land.js";
import { setUpIfMissing } from "../store/setup.js";
import type { Store } from "../store/store.js";
import { isUnrelatedMove } from "./base-move.js";
import type { Pending } from "./pending.js";
import { Replay } from "./replay.js";
import {
  type BranchKind,
  type BranchOptions,
  catchUp,
  openReviewBranch,
  type ReviewBranch,
  updateNotes,
} from "./review-branch.js";
import { lacking } from "./sides.js";
import { type BranchStatus, branchStatus } from "./status.js";
import { countKeptBack, type KeptBack, splitUnreviewed } from "./unreviewed.js";

export interface Refreshed {
  /** Null when nothing is left on it. */
  tip: string | null;
  moved: boolean;
  pending: number;
  landed: number;
  /** The rejections that were recorded for the reviewer. */
  rejected: Op[];
  /** Whether the remote's branch has all that a push would send. */
  isPushed: boolean;
  /** With `forPush`: the last commit that may be pushed, or null if there is none. */
  readyTip: string | null;
  /** With `forPush`: what lies beyond `readyTip`. */
  keptBack: KeptBack;
}

export interface RefreshOptions {
  dryRun?: boolean;
  /** Takes ops off the branch, once a review has dealt with them. */
  filter?(pending: Pending[]): Pending[];
  /** The reviewer's verdicts have been recorded elsewhere. */
  settled?: boolean;
  /** Puts what is unreviewed after all the rest, so that a push can stop short of it. */
  forPush?: boolean;
}

/** Puts a review branch on its base's tip, with only what has not landed. */
export async function refresh(
  store: Store,
  branch: ReviewBranch,
  { dryRun, filter, settled, forPush }: RefreshOptions = {},
): Promise<Refreshed> {
  let found: BranchStatus;
  let unreviewed: Pending[] = [];
  let before: string | null = null;
  const restart = async (tip: string | null): Promise<StartPoint> => {
    before = tip;
    await catchUp(store, branch);
    found = await branchStatus(store, branch, tip);
    if (filter) found = { ...found, start: branch.baseTip, toReplay: filter(found.left) };
    if (forPush) ({ found, unreviewed } = unreviewedLast(found, branch));
    // If a kill came after the move, ace's own rewrite would look like a reviewer's.
    if (!dryRun && filter) updateNotes(store, branch, { written: undefined });
    return { start: found.start, base: branch.baseTip };
  };
  const result = await land(store, { ref: branch.ref, restart, dryRun }, async (transaction) => {
    transaction.wantedBlocks = found.blocks;
    const replay = new Replay(transaction);
    const replayed = await replay.all(found.toReplay);
    const rejected = await replay.record(settled ? [] : found.verdicts);
    // A reviewer who edits the playbook leaves its blocks behind.
    if (transaction.tip !== branch.baseTip || found.blocks.size > 0) await transaction.mendBlocks();
    const readyTip = transaction.tip === branch.baseTip ? null : transaction.tip;
    const keptBack = countKeptBack(await replay.all(unreviewed));
    const wouldHold = dryRun && replayed.length + rejected.length > 0;
    const tip = transaction.tip === branch.baseTip && !wouldHold ? null : transaction.tip;
    return {
      tip,
      moved: tip !== before || Boolean(wouldHold),
      pending: tip ? found.left.length : 0,
      landed: found.landed.length,
      rejected,
      isPushed: tip === branch.remoteTip || (rejected.length === 0 && onlyUnreviewedDiffer(found)),
      readyTip,
      keptBack,
    };
  });
  if (!dryRun) {
    const seen = branch.remoteTip ?? undefined;
    updateNotes(store, branch, {
      base: branch.base,
      start: branch.baseTip,
      written: result.tip ?? undefined,
      seen,
      ...(!result.tip && { decided: undefined }),
    });
  }
  return result;
}

function unreviewedLast(
  found: BranchStatus,
  { baseTip }: ReviewBranch,
): { found: BranchStatus; unreviewed: Pending[] } {
  const { left, pushed, pushedSide } = found;
  const { ready, unreviewed } = splitUnreviewed(left, pushed);
  if (unreviewed.length === 0) return { found, unreviewed };
  const toReplay = lacking(ready, pushedSide?.pending ?? []);
  return { found: { ...found, start: pushedSide?.tip ?? baseTip, toReplay }, unreviewed };
}

function onlyUnreviewedDiffer({ left, pushed, pushedSide }: BranchStatus): boolean {
  const { ready, unreviewed } = splitUnreviewed(left, pushed);
  return pushedSide !== null && unreviewed.length > 0 && ready.every(({ key }) => pushed.has(key));
}

/** Readies a review branch to take more deltas. */
export async function prepareBranch(
  store: Store,
  kind: BranchKind,
  options: BranchOptions & { dryRun?: boolean },
): Promise<{ branch: ReviewBranch; destination: Destination }> {
  const { repo } = store;
  const { dryRun } = options;
  // In a repository with no commit, there is nothing to branch from until the playbook is set up.
  if (!options.pr && !(await resolveCommit(repo, "HEAD")))
    await setUpIfMissing(store, { ref: "HEAD", dryRun });
  const branch = await openReviewBranch(store, kind, options);
  const tip = await resolveCommit(repo, branch.ref);
  const { written, seen, start } = branch.notes;
  const isUntouched = (tip ?? undefined) === written && (branch.remoteTip ?? undefined) === seen;
  const canWait = isUntouched && start !== branch.baseTip && (await replayCanWait(store, branch));
  const isAsLeft = canWait || (isUntouched && start === branch.baseTip);
  const isInUse = !options.pr && (await checkoutsOf(repo, branch.ref)).length > 0;
  if (!isAsLeft && !isInUse) await refresh(store, branch, { dryRun });
  const isStale = dryRun && tip && !canWait && !(await isAncestor(repo, branch.baseTip, tip));
  const restart = isStale
    ? async (): Promise<StartPoint> => ({ start: branch.baseTip })
    : undefined;
  return { branch, destination: { ref: branch.ref, base: branch.baseTip, dryRun, restart } };
}

/**
 * A replay rewrites every pending commit, so after unrelated work on the base it is left to the next
 * sync, review or push. Refine cannot wait, since it looks at the project's files on its branch.
 */
async function replayCanWait(store: Store, branch: ReviewBranch): Promise<boolean> {
  const { kind, publishing, base, baseTip, notes } = branch;
  const { start, written: tip } = notes;
  if (kind !== "learn" || publishing || base !== notes.base || !start || !tip) return false;
  return isUnrelatedMove(store, { start, baseTip, tip });
}

/** Notes the tip after ace has added to it, unless a reviewer has had a hand in it meanwhile. */
export async function noteWritten(store: Store, branch: ReviewBranch): Promise<void> {
  const tip = await resolveCommit(store.repo, branch.ref);
  const { written = branch.baseTip } = branch.notes;
  if (
    !tip ||
    !(await resolveCommit(store.repo, written)) ||
    !(await isAncestor(store.repo, written, tip))
  )
    return;
  const [then, now] = [await readHistory(store, written), await readHistory(store, tip)];
  if (now.changes.slice(then.changes.length).every(({ delta }) => delta))
    updateNotes(store, branch, { written: tip });
}
