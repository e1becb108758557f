import { writable } from "../branches/target.js";
import { AceError } from "../errors.js";
import { branchName, currentRef } from "../git/refs.js";
import { append } from "../lists.js";
import { type Bullet, carryWords, changeAskedBy, hasFlag } from "../playbook/bullet.js";
import type { Op } from "../playbook/delta.js";
import { addOp, idsOf, opsIn, updateOp } from "../playbook/ops.js";
import type { Change } from "../store/history.js";
import { land } from "../store/land.js";
import { SensitiveBullets } from "../store/sensitive-bullets.js";
import { snapshotAt } from "../store/snapshot.js";
import type { Store } from "../store/store.js";
import { revert } from "./revert.js";
import type { Decision } from "./review/decisions.js";
import { idsIn } from "./review/items.js";
import type { Review, ReviewReport } from "./review/report.js";
import { applyDecisions } from "./review/review.js";

/** How to take back a person's vote or decision with new commits. History is never rewritten. */
export interface UndoPlan {
  ref: string;
  /** The deltas that the vote or the decision made, oldest first. */
  deltas: string[];
  /** The bullets that must have had nothing but votes since. */
  unchanged: string[];
  /**
   * A new lesson, which is held in place of a revert. To revert its acceptance would reject it for
   * good, and to revert its rejection would put it in the prompt unreviewed.
   */
  hold?: Bullet;
}

async function changesHere(store: Store): Promise<Change[]> {
  return (await snapshotAt(store, "HEAD")).history.changes;
}

const deltaIds = (changes: readonly Change[]): string[] =>
  changes.flatMap(({ delta }) => delta?.id ?? []);

export async function planVoteUndo(store: Store, commit: string): Promise<UndoPlan> {
  const made = (await changesHere(store)).filter((change) => change.commit === commit);
  return { ref: await currentRef(store.repo), deltas: deltaIds(made), unchanged: [] };
}

/** Decides one item on the current branch. `undo` is null where no commit could rightly take it back. */
export async function decideWithUndo(
  store: Store,
  review: Review,
  decision: Decision,
): Promise<ReviewReport & { undo: UndoPlan | null }> {
  const before = new Set(deltaIds(await changesHere(store)));
  const report = await applyDecisions(store, review, [decision], {});
  const ids = new Set(idsIn(decision.item));
  const made = (await changesHere(store)).filter(
    ({ delta, ops }) => delta && !before.has(delta.id) && ops.some(({ id }) => ids.has(id)),
  );
  const way = made.length > 0 && wayBack(store, decision, opsIn(made));
  const plan = {
    ref: await currentRef(store.repo),
    deltas: deltaIds(made),
    unchanged: opsIn(made).flatMap(idsOf),
  };
  return { ...report, undo: way ? { ...plan, ...way } : null };
}

function wayBack(
  { config }: Store,
  { item, verdict }: Decision,
  done: readonly Op[],
): Pick<UndoPlan, "hold"> | null {
  const { bullet, branch, votedDown, ops, deltas } = item;
  const isAccepted = verdict === "accept";
  // A secret that was just taken out is not written again.
  if (!isAccepted && bullet && new SensitiveBullets(config.redact).has(bullet)) return null;
  // No op lifts the record that a person chose to keep a bullet.
  if (branch === null) return votedDown && isAccepted ? null : {};
  if (!ops.some(({ op }) => op === "add")) return isAccepted ? {} : null;
  // Holding does not hide a pinned bullet, and does not reverse what a lesson did to another.
  if (!bullet || hasFlag(bullet, "pinned") || ops.some(({ op }) => op === "merge")) return null;
  if (isAccepted)
    return done.some(({ op }) => op === "add") && !changeAskedBy(bullet) ? { hold: bullet } : null;
  // Its owner has not agreed to share it, and a held bullet is pushed with the branch.
  return deltas.some(({ unreviewed }) => unreviewed) ? null : { hold: bullet };
}

export async function undo(
  store: Store,
  { ref, deltas, unchanged, hold }: UndoPlan,
  cwd: string,
): Promise<{ ops: Op[]; notes: string[] }> {
  if ((await currentRef(store.repo)) !== ref)
    throw new AceError("usage", `It was done on ${branchName(ref)}. Switch back to that branch.`);
  const changes = await changesHere(store);
  const at = changes.findIndex(({ delta }) => delta && delta.id === deltas.at(-1));
  if (at < 0) throw new AceError("not-found", "Its commit is no longer on this branch.");
  const changed = opsIn(changes.slice(at + 1))
    .flatMap((op) => (op.op === "vote" ? [] : idsOf(op)))
    .find((id) => unchanged.includes(id));
  if (changed) throw new AceError("usage", `${changed} has been changed since.`);
  if (hold) return { ops: await holdForReview(store, hold), notes: [] };
  const done: { ops: Op[]; notes: string[] } = { ops: [], notes: [] };
  for (const target of deltas.toReversed()) {
    const { ops, notes } = await revert(store, { target }, { cwd });
    append(done.ops, ops);
    append(done.notes, notes);
  }
  return done;
}

async function holdForReview(store: Store, lesson: Bullet): Promise<Op[]> {
  return land(store, await writable(store, {}), async (transaction) => {
    const present = transaction.draft.get(lesson.id);
    const bullet = present ?? lesson;
    const held = { ...bullet, flags: carryWords(bullet.flags, [], ["held"]) };
    const op = present ? updateOp(present, held) : addOp(held);
    const { applied } = transaction.apply(transaction.newDelta("revert", op ? [op] : []));
    await transaction.commit();
    return applied;
  });
}
