import { indexBy } from "../lists.js";
import type { Bullet } from "../playbook/bullet.js";
import type { Op, OpOf } from "../playbook/delta.js";
import { NetEffect } from "../playbook/net-effect.js";
import { addedBullet, idsOf, takenIds } from "../playbook/ops.js";
import type { Change } from "../store/history.js";
import { keyOf, type Pending } from "./pending.js";

/**
 * Which of a branch's deltas its base has by now. A merge or rebase keeps their trailers. A squash
 * may keep only a title, and is then known by what it did: `squashes` are the commits that may be
 * one.
 */
export function findLanded(
  pending: readonly Pending[],
  base: readonly Change[],
  squashes: readonly Change[],
): Set<Pending> {
  const keys = new Set(base.map(keyOf));
  const landed = new Set(pending.filter(({ key }) => keys.has(key)));
  for (const squash of squashes) {
    const rest = pending.filter((each) => !landed.has(each));
    for (const each of rest.slice(0, squashedCount(rest, squash))) landed.add(each);
  }
  return landed;
}

/**
 * For a request whose branch has gone from the remote: whether it was merged, and not just closed.
 */
export function wasMerged(
  pushed: readonly Pending[],
  landed: ReadonlySet<Pending>,
  squashes: readonly Change[],
): boolean {
  // Teammates may have added to it unseen, so its votes need only be among those that landed.
  const done = indexBy(
    squashes.flatMap(({ ops }) => ops),
    ({ id }) => [id],
  );
  const isIn = (op: Op): boolean =>
    (done.get(op.id) ?? []).some(
      (other) =>
        other.op === op.op &&
        (op.op !== "vote" ||
          other.op !== "vote" ||
          (other.helpful >= op.helpful && other.harmful >= op.harmful)),
    );
  return pushed.some((each) => !landed.has(each) && each.ops.some(isIn));
}

/** How many of these, from the first, come closest to what the commit did. */
function squashedCount(pending: readonly Pending[], squash: Change): number {
  const done = new NetEffect(squash.ops).facts();
  const effect = new NetEffect();
  // A squash holds most of its range. One line that someone copied over is no such thing.
  const scoreOf = (ids: readonly string[]): number =>
    [...effect.facts(ids)].reduce((sum, fact) => sum + (done.has(fact) ? 10 : -9), 0);
  let best = { count: 0, score: 0 };
  let score = 0;
  pending.forEach(({ ops }, at) => {
    const ids = ops.flatMap(idsOf);
    score -= scoreOf(ids);
    effect.add(ops);
    score += scoreOf(ids);
    if (score > 0 && score >= best.score) best = { count: at + 1, score };
  });
  return best.count;
}

/** What a reviewer decided by deleting, dropping or restoring, which must outlast the branch. */
export interface ReviewerDecision {
  author?: string;
  why: string;
  rejected: Bullet[];
  kept: string[];
}

function rewordingsIn(pending: readonly Pending[]): OpOf<"update">[] {
  return pending
    .flatMap(({ delta, ops }) => (delta?.kind === "refine" ? ops : []))
    .flatMap((op) => (op.op === "update" && op.text !== undefined ? op : []));
}

export function verdictsByHand(pending: readonly Pending[]): ReviewerDecision[] {
  const refined = new Set(
    pending
      .filter(({ delta }) => delta?.kind === "refine")
      .flatMap(({ ops }) => ops.flatMap(idsOf)),
  );
  const earlierTexts = new Map(rewordingsIn(pending).map(({ id, before }) => [id, before.text]));
  const restores = (op: Op): boolean =>
    op.op === "add"
      ? refined.has(op.id)
      : op.op === "update" && op.text !== undefined && op.text === earlierTexts.get(op.id);
  // A revert that is itself up for review is a proposal, and no reviewer's verdict.
  const isVerdict = ({ delta }: Pending): boolean =>
    !delta || delta.kind === "review" || (delta.kind === "revert" && !delta.forReview);
  return pending.filter(isVerdict).map(({ ops, author, message, delta }) => ({
    author,
    why: delta?.note ?? message.split("\n", 1)[0] ?? "",
    rejected: ops.flatMap((op) =>
      op.op === "remove" && op.reason === "reject" ? [op.bullet] : [],
    ),
    kept: ops.filter(restores).map(({ id }) => id),
  }));
}

/** For deltas that were taken off a branch, or that landed without a part of what they did. */
export function verdictOnDropped(
  dropped: readonly Pending[],
  base: readonly Change[],
  why: string,
): ReviewerDecision {
  const removals = base.flatMap(({ ops }) =>
    ops.flatMap((op) => (op.op === "merge" ? op.from : op.op === "remove" ? [op.id] : [])),
  );
  const ops = dropped.flatMap((each) => (each.delta ? each.ops : []));
  const taken = ops.flatMap(takenIds);
  const accountedFor = new Set([...removals, ...taken]);
  const written = new Set(
    base.flatMap(({ ops }) => ops.flatMap((op) => ("text" in op ? `${op.id} ${op.text}` : []))),
  );
  const unwanted = rewordingsIn(dropped).filter(({ id, text }) => !written.has(`${id} ${text}`));
  return {
    why,
    rejected: ops.flatMap((op) =>
      op.op === "add" && !accountedFor.has(op.id) ? [addedBullet(op)] : [],
    ),
    kept: [...taken, ...unwanted.map(({ id }) => id)],
  };
}
