import { approvedFlags, carryWords, changeAskedBy } from "../../playbook/bullet.js";
import { storableText } from "../../playbook/bullet-line.js";
import type { Delta, Op } from "../../playbook/delta.js";
import { invertOps, rejectOp, withEarlierTexts } from "../../playbook/invert.js";
import { addedBullet, opsIn, takenIds, updateOp } from "../../playbook/ops.js";
import type { RejectOptions } from "../../store/rejected-file.js";
import type { Transaction } from "../../store/transaction.js";
import type { ReviewItem } from "./items.js";

export type Decision = { item: ReviewItem } & (
  | { verdict: "accept"; text?: string }
  | { verdict: "reject"; why?: string }
);

/**
 * Commits what a decision adds to the item's own ops: an approval, an edit or a rejection.
 * `toUndo` are those of the item's ops that this branch has, which a rejection must undo.
 */
export async function commitDecision(
  transaction: Transaction,
  decision: Decision,
  { toUndo = [], forget }: RejectOptions & { toUndo?: readonly Op[] },
): Promise<Op[]> {
  const delta =
    decision.verdict === "accept"
      ? approval(transaction, decision.item, decision.text)
      : rejection(transaction, decision.item, decision.why, toUndo);
  const { applied } = transaction.apply(delta, { forget });
  await transaction.commit();
  return applied;
}

function approval(
  transaction: Transaction,
  { id, changes, votedDown }: ReviewItem,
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
    return transaction.newDelta(
      "review",
      ops.filter((op) => op !== null),
      { keeps: [id] },
    );
  }
  const other = changes && draft.get(changes.id);
  if (other && changeAskedBy(bullet)?.kind === "rewords")
    ops.splice(0, 1, updateOp(other, { ...other, text: approved.text }), {
      op: "remove",
      id,
      reason: "prune",
      bullet: structuredClone(bullet),
    });
  else if (other)
    ops.push(updateOp(other, { ...other, flags: carryWords(other.flags, [], ["deprecated"]) }));
  return transaction.newDelta(
    "review",
    ops.filter((op) => op !== null),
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
  const keeps = ops.flatMap(takenIds);
  const earlier = (): Op[] => {
    const { changes } = transaction.base.history;
    const at = changes.findIndex(({ delta }) => delta && delta.id === deltas[0]?.id);
    return opsIn(changes.slice(0, Math.max(0, at)));
  };
  return transaction.newDelta("review", invertOps(withEarlierTexts(toUndo, earlier)), {
    note,
    ...(keeps.length > 0 && { keeps }),
    ...(toUndo.length > 0 && { reverts: deltas[0]?.id }),
  });
}
