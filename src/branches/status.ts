import { isAncestor, resolveCommit } from "../git/refs.js";
import type { Op } from "../playbook/delta.js";
import { NetEffect } from "../playbook/net-effect.js";
import { readHistory } from "../store/history.js";
import { rejectionsIn } from "../store/rejections.js";
import { readSnapshot } from "../store/snapshot.js";
import type { Store } from "../store/store.js";
import { decidedAt, decidedKeys, squashedOf } from "./decided-elsewhere.js";
import {
  findLanded,
  type ReviewerDecision,
  verdictOnDropped,
  verdictsByHand,
  wasMerged,
} from "./landed.js";
import type { Pending } from "./pending.js";
import { isPersonal } from "./personal-changes.js";
import type { ReviewBranch } from "./review-branch.js";
import { lacking, readSides, type Side, type Sides } from "./sides.js";
import { withoutQuotes, withoutUnpushedRejected } from "./unpushed-rejections.js";
import { markUnreviewed } from "./unreviewed.js";

/** A review branch, here and on the remote, measured against its base. */
export interface BranchStatus {
  /** What the base does not have yet, in order. */
  left: Pending[];
  landed: Pending[];
  verdicts: ReviewerDecision[];
  /** The commit to build on: the base's tip, or a tip on it that already holds part of `left`. */
  start: string;
  /** The rest of `left`. */
  toReplay: Pending[];
  /** The keys of what the remote's branch has. */
  pushed: Set<string>;
  /** The remote's branch, if a push need only add to it. */
  pushedSide: Side | null;
  blocks: Side["blocks"];
}

export async function branchStatus(
  store: Store,
  branch: ReviewBranch,
  tip: string | null,
): Promise<BranchStatus> {
  const sides = await readSides(store, branch, tip);
  const { dropped, seen, remote } = sides;
  const { changes } = await readHistory(store, branch.baseTip);
  const unquoted = withoutQuotes(sides.all, [...changes, ...(remote?.pending ?? [])]);
  const all = remote ? unquoted : markUnreviewed(unquoted, seen);
  const squashes = changes.filter(({ delta, commit }) => !delta && sides.newOnBase.has(commit));
  const [decided, arrived] = [decidedKeys(branch), await decidedAt(store, branch, branch.baseTip)];
  const known = [...all, ...dropped];
  const elsewhere = known.filter(({ key }) => decided.has(key));
  const isLanded = new Set([
    ...findLanded(lacking(known, elsewhere), changes, squashes),
    ...elsewhere.filter(({ key }) => arrived.has(key)),
    ...squashedOf(elsewhere, squashes),
  ]);
  const unlanded = (some: Pending[]): Pending[] => some.filter((each) => !isLanded.has(each));
  const requestWasMerged = !remote && wasMerged(seen, findLanded(seen, changes, []), squashes);
  const waiting = lacking(unlanded(all), requestWasMerged ? seen : []);
  // Where a trailer landed, it tells what was meant to, as another clone may have replayed it.
  const landedOps = new Map(changes.toReversed().map(({ delta, ops }) => [delta?.id, ops]));
  const landed = lacking(all, waiting).map((each) => ({
    ...each,
    ops: landedOps.get(each.key) ?? (decided.has(each.key) ? [] : each.ops),
  }));
  const pushed = new Set(remote?.pending.map(({ key }) => key));
  const verdicts = [
    ...verdictsByHand(all),
    ...unlanded(elsewhere).flatMap(({ author, delta }) =>
      delta?.keeps ? { author, why: delta.note ?? "kept", rejected: [], kept: delta.keeps } : [],
    ),
    verdictOnDropped(landed, changes, `left out when ${branch.name} was merged`),
    verdictOnDropped(unlanded(dropped), changes, `dropped from ${branch.name}`),
  ];
  const wanted = await withoutRejected(store, branch, waiting);
  const left = withoutUnpushedRejected(wanted, pushed);
  // Commits that can stay as they are do, so that a sync with nothing to do rewrites nothing.
  const fits = (side: Side | null): Side | null =>
    wanted === waiting && side?.sitsOnBase && lacking(side.pending, left).length === 0
      ? side
      : null;
  const isIntact = left === wanted && all.every((each, at) => each === sides.all[at]);
  const pushedSide = fits(remote);
  const localSide =
    isIntact && (await keepsPushed(store, branch, sides)) ? fits(sides.local) : null;
  const reusable = localSide ?? pushedSide;
  return {
    left,
    landed,
    verdicts,
    start: reusable?.tip ?? branch.baseTip,
    toReplay: lacking(left, reusable?.pending ?? []),
    pushed,
    pushedSide,
    blocks: new Map([remote, sides.local].flatMap((side) => [...(side?.blocks ?? [])])),
  };
}

/** Whether a push of the local branch would leave the remote's commits as they are. */
async function keepsPushed(
  { repo }: Store,
  { publishing }: ReviewBranch,
  { local, remote }: Sides,
): Promise<boolean> {
  return !local || !remote || !publishing || isAncestor(repo, remote.tip, local.tip);
}

/**
 * A rejection made in this clone holds before it is pushed. Gives `pending` itself if there is
 * none.
 */
async function withoutRejected(
  store: Store,
  { baseTip, baseTips }: ReviewBranch,
  pending: Pending[],
): Promise<Pending[]> {
  const rejected = new Set<string>();
  for (const tip of new Set([baseTips.local, await resolveCommit(store.repo, "HEAD")])) {
    const isOwn =
      !tip ||
      tip === baseTip ||
      pending.length === 0 ||
      pending.some(({ commit }) => commit === tip);
    if (!isOwn) for (const { id } of rejectionsIn(await readSnapshot(store, tip))) rejected.add(id);
  }
  // The base knew of these, so a person who proposes such a bullet means to lift its rejection.
  if (rejected.size > 0) {
    const known = new Set(rejectionsIn(await readSnapshot(store, baseTip)).map(({ id }) => id));
    for (const { ops } of pending.filter(({ delta }) => delta && isPersonal(delta)))
      for (const { id } of ops) if (known.has(id)) rejected.delete(id);
  }
  const facts = new NetEffect(pending.flatMap(({ ops }) => ops)).facts();
  const isUnwanted = ({ id }: Op): boolean => rejected.has(id) && facts.has(`${id} came`);
  if (!pending.some(({ ops }) => ops.some(isUnwanted))) return pending;
  return pending.map((each) => ({ ...each, ops: each.ops.filter((op) => !isUnwanted(op)) }));
}
