import type { Pending } from "../../branches/pending.js";
import { isPersonal } from "../../branches/personal-changes.js";
import { applyOps } from "../../playbook/apply.js";
import { Authorship } from "../../playbook/authorship.js";
import {
  type Bullet,
  changeAskedBy,
  hasFlag,
  isVotedDown,
  whyHidden,
} from "../../playbook/bullet.js";
import type { Delta, Op } from "../../playbook/delta.js";
import { Draft } from "../../playbook/draft.js";
import { isRejection } from "../../playbook/invert.js";
import { NetEffect } from "../../playbook/net-effect.js";
import { OppositeIndex, renderedOf } from "../../playbook/opposites.js";
import { byId, idsOf } from "../../playbook/ops.js";
import { stillFits } from "../../refine/plan.js";
import { deltasIn } from "../../store/history.js";
import type { Snapshot } from "../../store/snapshot.js";

/** One thing to decide: all that is pending for a bullet, or a bullet that is held or voted down. */
export interface ReviewItem {
  id: string;
  /** The review branch, or null for a bullet that has landed. */
  branch: string | null;
  /** As it would be once accepted. Null if it would be gone. */
  bullet: Bullet | null;
  held: boolean;
  /** The bullet that accepting this one rewords or retires, as it is now. */
  changes?: Bullet;
  /** Accepting takes back this many harmful votes, which keeps or restores the bullet. */
  votedDown?: { hidden: boolean; votes: number };
  ops: Op[];
  /** The deltas that the ops come from. */
  deltas: Omit<Delta, "ops">[];
}

/** `decided` has the keys of those that need no verdict here, though later ones may build on them. */
export function pendingItems(
  branch: string,
  all: readonly Pending[],
  base: Snapshot,
  { margin, decided }: { margin: number; decided: ReadonlySet<string> },
): ReviewItem[] {
  const draft = new Draft(base.playbook);
  const pending: Pending[] = [];
  // Each is tried after those before it, as it will be when it lands.
  for (const each of all) {
    if (each.delta?.kind === "refine" && !stillFits(each.ops, draft)) continue;
    applyOps(draft, each.ops);
    if (!decided.has(each.key)) pending.push(each);
  }
  const ops = pending.flatMap((each) => each.ops);
  const changedBy = changesIn(draft.bullets(), margin);
  const mergedInto = new Map(
    ops.flatMap((op) => (op.op === "merge" ? op.from.map((id) => [id, op.id] as const) : [])),
  );
  const items = new Map<string, ReviewItem>();
  for (const { delta, ops } of pending) {
    for (const op of ops) {
      const id = mergedInto.get(op.id) ?? op.id;
      const bullet = draft.get(id) ?? null;
      const item = items.get(id) ?? {
        id,
        branch,
        bullet,
        held: bullet !== null && hasFlag(bullet, "held"),
        ops: [],
        deltas: [],
      };
      item.ops.push(op);
      if (delta && item.deltas.at(-1) !== delta) item.deltas.push(delta);
      items.set(id, item);
    }
  }
  // What was added and taken out again, or merged and restored, has been decided.
  const isDecided = ({ ops }: ReviewItem): boolean => new NetEffect(ops).facts().size === 0;
  // So has a rejection of a bullet that the playbook never had, unless a person proposes it.
  const live = new Set(base.playbook.bullets.map(({ id }) => id));
  const isRecord = ({ id, ops, deltas }: ReviewItem): boolean =>
    !live.has(id) && ops.every(isRejection) && !deltas.some(isPersonal);
  const onlyVotes = ({ ops }: ReviewItem): number => Number(ops.every(({ op }) => op === "vote"));
  return [...items.values()]
    .filter((item) => !isDecided(item) && !isRecord(item))
    .sort((a, b) => onlyVotes(a) - onlyVotes(b))
    .map((item) =>
      item.bullet && item.ops.some((op) => item.held || "text" in op)
        ? { ...item, changes: changedBy(item.bullet) }
        : item,
    );
}

/** Gives the bullet that accepting another would change: the one that it names, or its opposite. */
function changesIn(all: readonly Bullet[], margin: number): (bullet: Bullet) => Bullet | undefined {
  const changeable = all.filter((bullet) => !hasFlag(bullet, "pinned"));
  const bullets = byId(changeable);
  let rendered: OppositeIndex<Bullet> | undefined;
  return (bullet) => {
    rendered ??= new OppositeIndex(renderedOf(changeable, margin));
    return bullets.get(changeAskedBy(bullet)?.id ?? "") ?? rendered.opposing(bullet)[0];
  };
}

export function heldItems({ playbook, history }: Snapshot, margin: number): ReviewItem[] {
  const origins = new Map<string, { op: Op; delta?: Omit<Delta, "ops"> | null }>();
  for (const { ops, delta } of history.changes)
    for (const op of ops) {
      // The add that restores a bullet has none of the evidence that a reviewer needs.
      const isRestored = delta?.kind === "revert" && origins.has(op.id);
      if (op.op === "add" && !isRestored) origins.set(op.id, { op, delta });
    }
  const changedBy = changesIn(playbook.bullets, margin);
  return playbook.bullets
    .filter((bullet) => hasFlag(bullet, "held"))
    .map((bullet) => {
      const origin = origins.get(bullet.id);
      return {
        id: bullet.id,
        branch: null,
        bullet,
        held: true,
        changes: changedBy(bullet),
        ops: origin ? [origin.op] : [],
        deltas: origin?.delta ? [origin.delta] : [],
      };
    });
}

/** Why a held or voted-down bullet waits, and what each verdict does. */
export function adviceOn({ bullet, held, changes, votedDown }: ReviewItem): string | undefined {
  if (votedDown?.hidden)
    return "Votes that may be mistaken took it out of the prompt. Accepting restores it, and rejecting removes it.";
  if (votedDown)
    return "It is voted down, and still in the prompt. Accepting keeps it, and rejecting removes it.";
  if (!held && changes)
    return `It says the opposite of ${changes.id}. Accepting retires that bullet, which says: ${changes.text}`;
  if (!held || !bullet) return undefined;
  const verb =
    changeAskedBy(bullet)?.kind === "rewords"
      ? "makes it the text of"
      : "puts it in the prompt, and retires";
  if (changes) return `It is held. Accepting ${verb} ${changes.id}, which says: ${changes.text}`;
  return "It is held: it may come from a stranger's text, add authority or have been retired. Accepting puts it in the prompt.";
}

/** A person's bullets that ace has voted down: those that are `contested`, and those that are hidden. */
export function votedDownItems({ playbook, history }: Snapshot, margin: number): ReviewItem[] {
  const bullets = playbook.bullets.filter((bullet) => isVotedDown(bullet, margin));
  const authorship = new Authorship(bullets.length > 0 ? deltasIn(history) : []);
  return bullets.flatMap((bullet) => {
    const isContested = hasFlag(bullet, "contested") && !whyHidden(bullet, margin);
    if (!isContested && !authorship.isOverruled(bullet, margin)) return [];
    const against = authorship.votesAgainst(bullet.id);
    const tooMany = bullet.harmful - bullet.helpful - margin + 1;
    return {
      id: bullet.id,
      branch: null,
      bullet,
      held: false,
      votedDown: {
        hidden: !isContested,
        votes: Math.min(bullet.harmful, Math.max(against.length, tooMany)),
      },
      ops: against.map(({ op }) => op),
      deltas: against.map(({ delta }) => delta),
    };
  });
}

export function idsIn({ id, ops }: ReviewItem): string[] {
  return [id, ...ops.flatMap(idsOf)];
}
