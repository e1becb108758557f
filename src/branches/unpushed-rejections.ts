import { bulletTexts } from "../playbook/bullet-texts.js";
import type { Op } from "../playbook/delta.js";
import { isRejection } from "../playbook/invert.js";
import { opsIn } from "../playbook/ops.js";
import { sharesWords } from "../text/fingerprint.js";
import { EDITED_BY_HAND, type Pending } from "./pending.js";

/**
 * Takes out every trace of a lesson that was added and then rejected before it was pushed, so that
 * no later push or review carries its text along. The rejection itself stays, and its replay gives
 * it a fingerprint. Gives `pending` itself if there is no such lesson.
 */
export function withoutUnpushedRejected(
  pending: Pending[],
  pushed: ReadonlySet<string>,
): Pending[] {
  const isNew = new Map<string, boolean>();
  const rejected = new Set<string>();
  for (const { key, ops } of pending) {
    for (const op of ops) {
      if (!isNew.has(op.id)) isNew.set(op.id, op.op === "add" && !pushed.has(key));
      if (op.op === "add") rejected.delete(op.id);
      else if (isRejection(op) && isNew.get(op.id)) rejected.add(op.id);
    }
  }
  if (rejected.size === 0) return pending;
  const stays = (op: Op): boolean => !rejected.has(op.id) || isRejection(op);
  return pending.map((each) => ({ ...each, ops: each.ops.filter(stays) }));
}

/**
 * The message of a commit that deletes a lesson by hand may quote it, as `git revert`'s does. Such a
 * message is replaced, unless the lesson is in what others have already, which is `shared`.
 */
export function withoutQuotes(
  pending: readonly Pending[],
  shared: readonly Pick<Pending, "ops">[],
): Pending[] {
  const known = new Set(
    opsIn(shared)
      .flatMap(bulletTexts)
      .map(({ id }) => id),
  );
  return pending.map((each) => {
    const { delta, ops, message } = each;
    const isQuoted = (op: Op): boolean =>
      isRejection(op) && !known.has(op.id) && sharesWords(message, op.bullet.text);
    return !delta && ops.some(isQuoted) ? { ...each, message: EDITED_BY_HAND } : each;
  });
}
