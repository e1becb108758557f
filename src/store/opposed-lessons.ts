import { Authorship } from "../playbook/authorship.js";
import { type Bullet, hasFlag, isProven } from "../playbook/bullet.js";
import type { Op } from "../playbook/delta.js";
import { heldAgainst, oppositePairs } from "../playbook/opposites.js";
import { updateOp } from "../playbook/ops.js";
import { deltasIn, type History } from "./history.js";
import type { Snapshot } from "./snapshot.js";

/** Tells whether ace may hold a bullet unasked: ace learned it, and nothing has vouched for it. */
export function mayHoldIn(history: History): (bullet: Bullet) => boolean {
  const authorship = new Authorship(deltasIn(history));
  // To delete `held` by hand is to accept the bullet.
  const editedByHand = new Set(
    history.changes.flatMap(({ delta, ops }) =>
      delta ? [] : ops.flatMap(({ op, id }) => (op === "update" ? id : [])),
    ),
  );
  return (bullet) =>
    !authorship.isPersons(bullet) &&
    !editedByHand.has(bullet.id) &&
    !hasFlag(bullet, "pinned") &&
    !isProven(bullet);
}

export function holdOp(bullet: Bullet, opposite: Bullet): Op | null {
  return updateOp(bullet, { ...bullet, flags: heldAgainst(bullet.flags, opposite) });
}

/** Of each pair of opposites that a merge or a hand edit has made, the newer one that ace may hold. */
export function opposedLessons(
  { playbook, history }: Snapshot,
  margin: number,
): { lesson: Bullet; opposite: Bullet }[] {
  if (!history.changes.some(({ delta }) => delta?.kind === "learn")) return [];
  let pairs = oppositePairs(playbook.bullets, margin);
  if (pairs.length === 0) return [];
  const mayHold = mayHoldIn(history);
  const written = new Map<string, { date: string; at: number }>();
  history.changes.forEach(({ ops, date }, at) => {
    for (const op of ops) if ("text" in op) written.set(op.id, { date, at });
  });
  const newerFirst = (a: Bullet, b: Bullet): number => {
    const [x, y] = [written.get(a.id), written.get(b.id)];
    return x && y ? y.date.localeCompare(x.date) || y.at - x.at : 0;
  };
  const held = new Map<Bullet, Bullet>();
  // A bullet may have several opposites, and is paired with the next once the first is held.
  for (let before = -1; before < held.size; ) {
    before = held.size;
    for (const pair of pairs) {
      const lesson = pair.toSorted(newerFirst).find(mayHold);
      if (lesson && !pair.some((each) => held.has(each)))
        held.set(lesson, pair[0] === lesson ? pair[1] : pair[0]);
    }
    if (before < held.size)
      pairs = oppositePairs(
        playbook.bullets.filter((bullet) => !held.has(bullet)),
        margin,
      );
  }
  return [...held].map(([lesson, opposite]) => ({ lesson, opposite }));
}
