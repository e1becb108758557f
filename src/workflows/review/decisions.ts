import { AceError } from "../../errors.js";
import {
  approvedFlags,
  type Bullet,
  carryWords,
  changeAskedBy,
  hasFlag,
} from "../../playbook/bullet.js";
import { storableText } from "../../playbook/bullet-line.js";
import type { Delta, Op } from "../../playbook/delta.js";
import { invertOps, rejectOp, withEarlierTexts } from "../../playbook/invert.js";
import { oppositesOf } from "../../playbook/opposites.js";
import { addedBullet, opsIn, rewordedIds, takenIds, updateOp } from "../../playbook/ops.js";
import { holdOp, mayHoldIn } from "../../store/opposed-lessons.js";
import type { RejectOptions } from "../../store/rejected-file.js";
import type { Transaction } from "../../store/transaction.js";
import type { ReviewItem } from "./items.js";

export type Decision = { item: ReviewItem } & (
  | { verdict: "accept"; text?: string }
  | { verdict: "reject"; why?: string }
);

// Every commit writes the whole rejected file again, so a great many rejections share commits.
const MOST_REJECTED_APART = 50;
const REJECTIONS_PER_COMMIT = 200;

export interface CommittedDecision {
  item: ReviewItem;
  deltaId: string;
  ops: Op[];
}

/**
 * Commits what each decision adds to its item's own ops: an approval, an edit or a rejection.
 * `toUndo` gives those of an item's ops that this branch has, which a rejection must undo.
 */
export async function commitDecisions(
  transaction: Transaction,
  decisions: readonly Decision[],
  { toUndo, forget }: RejectOptions & { toUndo?(item: ReviewItem): Op[] },
): Promise<CommittedDecision[]> {
  const rejections = decisions.filter(({ verdict }) => verdict === "reject").length;
  const perCommit = rejections > MOST_REJECTED_APART ? REJECTIONS_PER_COMMIT : 1;
  const committed: CommittedDecision[] = [];
  let rejected = 0;
  for (const decision of decisions) {
    const { item } = decision;
    const delta =
      decision.verdict === "accept"
        ? approval(transaction, item, decision.text)
        : rejection(transaction, item, decision.why, toUndo?.(item) ?? []);
    const standsAlone = decision.verdict === "accept" && (delta.ops.length > 0 || delta.keeps);
    if (standsAlone) await transaction.commit();
    committed.push({ item, deltaId: delta.id, ops: transaction.apply(delta, { forget }).applied });
    if (standsAlone || (decision.verdict === "reject" && ++rejected % perCommit === 0))
      await transaction.commit();
  }
  await transaction.commit();
  return committed;
}

function approval(
  transaction: Transaction,
  { id, changes, votedDown, held, ops: proposed }: ReviewItem,
  text: string | undefined,
): Delta {
  const { draft } = transaction;
  const bullet = draft.get(id);
  if (!bullet) return transaction.newDelta("review", []);
  const approved = {
    ...bullet,
    text: storableText(text ?? bullet.text),
    flags: approvedFlags(bullet),
  };
  const ops: (Op | null)[] = [updateOp(bullet, approved)];
  if (votedDown) {
    ops.push({ op: "vote", id, helpful: 0, harmful: -votedDown.votes, basis: "person" });
    // While it was hidden, ace may have learned its opposite.
    const lessons = oppositesOf(approved, draft.bullets(), transaction.margin);
    for (const lesson of lessons.filter(mayHoldIn(transaction.base.history)))
      ops.push(holdOp(lesson, approved));
    return transaction.newDelta(
      "review",
      ops.filter((op) => op !== null),
      { keeps: [id] },
    );
  }
  const other = changes && draft.get(changes.id);
  const isRewording = changeAskedBy(bullet)?.kind === "rewords";
  // The playbook may have gained an opposite since the item was proposed, even in this review.
  const bringsText = held || text !== undefined || proposed.some((op) => "text" in op);
  const retired = new Set(bringsText ? opposed(transaction, approved) : []);
  if (other && isRewording) retired.delete(other);
  else if (other && changeAskedBy(bullet)) retired.add(other);
  if (other && isRewording)
    ops.splice(0, 1, updateOp(other, { ...other, text: approved.text }), {
      op: "remove",
      id,
      reason: "prune",
      bullet: structuredClone(bullet),
    });
  for (const each of retired)
    ops.push(updateOp(each, { ...each, flags: carryWords(each.flags, [], ["deprecated"]) }));
  return transaction.newDelta(
    "review",
    ops.filter((op) => op !== null),
  );
}

/** The rendered bullets that must make way for this one. */
function opposed({ draft, margin }: Transaction, bullet: Bullet): Bullet[] {
  const found = oppositesOf(bullet, draft.bullets(), margin);
  const pinned = found.find((each) => hasFlag(each, "pinned"));
  if (!pinned) return found;
  throw new AceError(
    "usage",
    `${bullet.id} says the opposite of ${pinned.id}, which is pinned. Reject ${bullet.id}, or take \`pinned\` off ${pinned.id} first.`,
  );
}

function rejection(
  transaction: Transaction,
  { id, branch, bullet, ops, deltas, votedDown }: ReviewItem,
  note: string | undefined,
  toUndo: readonly Op[],
): Delta {
  const [first] = ops;
  const added = first?.op === "add" ? addedBullet(first) : null;
  const lesson = branch === null || added ? (transaction.draft.get(id) ?? bullet ?? added) : null;
  // The source goes with it, so that the log is known to have been read.
  const { source, reflector, feedback } = (votedDown ? undefined : deltas[0]) ?? {};
  if (lesson)
    return transaction.newDelta("review", [rejectOp(lesson)], {
      source,
      reflector,
      feedback,
      note,
    });
  const isRefined = deltas.some(({ kind }) => kind === "refine");
  const keeps = [...new Set([...ops.flatMap(takenIds), ...(isRefined ? rewordedIds(ops) : [])])];
  const earlier = (): Op[] => {
    const { changes } = transaction.base.history;
    const at = changes.findIndex(({ delta }) => delta && delta.id === deltas[0]?.id);
    return opsIn(changes.slice(0, Math.max(0, at)));
  };
  // A revert that is turned down rejects nothing, so its bullet comes back even after `--forget`.
  const undone = toUndo.map((op): Op => (op.op === "remove" ? { ...op, reason: "prune" } : op));
  return transaction.newDelta("review", invertOps(withEarlierTexts(undone, earlier)), {
    note,
    ...(keeps.length > 0 && { keeps }),
    ...(toUndo.length > 0 && { reverts: deltas[0]?.id }),
  });
}
