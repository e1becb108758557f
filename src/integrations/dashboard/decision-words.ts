import { changeAskedBy } from "../../playbook/bullet.js";
import type { Decision } from "../../workflows/review/decisions.js";
import type { ReviewItem } from "../../workflows/review/items.js";

/** Says what became of the bullet, since to reject a proposal often keeps it. */
export function describeDecision({ item, verdict }: Decision): string {
  const [accepted, rejected] = outcomesOf(item);
  return verdict === "accept" ? accepted : rejected;
}

function outcomesOf({ id, branch, bullet, changes, votedDown, ops }: ReviewItem): [string, string] {
  const has = (name: string): boolean => ops.some(({ op }) => op === name);
  if (votedDown)
    return [`Kept ${id}. It is in the prompt.`, `Rejected ${id}. It is out of the playbook.`];
  if (bullet && changes && changeAskedBy(bullet)?.kind === "rewords")
    return [`Reworded ${changes.id}.`, `Kept ${changes.id} as it is. The new wording is rejected.`];
  if (branch === null || has("add"))
    return [`Accepted ${id}.`, `Rejected ${id}. It will not be learned again.`];
  if (has("remove")) return [`Pruned ${id}.`, `Kept ${id}. It is not pruned.`];
  const merged = ops.flatMap((op) => (op.op === "merge" ? op.from : [])).join(", ");
  if (merged) return [`Merged ${merged} into ${id}.`, `Kept ${merged} and ${id} apart.`];
  if (has("update"))
    return [`Accepted the change to ${id}.`, `Kept ${id} as it is. The change is dropped.`];
  return [`Counted the votes on ${id}.`, `Kept ${id} as it is. The votes are dropped.`];
}
