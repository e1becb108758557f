import { type Bullet, sameWords } from "./bullet.js";
import type { Op, OpOf } from "./delta.js";
import { scopeOf, withScope } from "./scope.js";

export function addOp(bullet: Bullet, evidence?: string): OpOf<"add"> {
  const { id, section, text, helpful, harmful, flags, tags } = bullet;
  return {
    op: "add",
    id,
    section,
    text,
    ...(helpful + harmful > 0 && { helpful, harmful }),
    ...(flags.length > 0 && { flags }),
    ...(tags.length > 0 && { tags }),
    ...(evidence && { evidence }),
  };
}

/** What an added bullet rests on. */
export function groundsOf(op: OpOf<"add">): Pick<OpOf<"add">, "evidence" | "signature" | "seen"> {
  const { evidence, signature, seen } = op;
  return { ...(evidence && { evidence }), ...(signature && { signature }), ...(seen && { seen }) };
}

export function addedBullet(op: OpOf<"add">): Bullet {
  const { id, section, text, helpful = 0, harmful = 0, flags = [], tags = [] } = op;
  return { id, section, text, helpful, harmful, flags, tags };
}

/** What a vote rests on. */
export type Basis = "followed" | "recurred" | "outcome" | "model" | "person";

export function voteOp(
  id: string,
  vote: "helpful" | "harmful",
  evidence?: string,
  basis?: Basis,
): OpOf<"vote"> {
  const reasons = { ...(basis && { basis }), ...(evidence && { evidence }) };
  return { op: "vote", id, helpful: 0, harmful: 0, [vote]: 1, ...reasons };
}

/** How many of each bullet's helpful votes only say that its lesson came up again. */
export function timesSeenAgain(ops: readonly Op[]): Map<string, number> {
  const counts = new Map<string, number>();
  const add = (id: string, more: number): void => void counts.set(id, (counts.get(id) ?? 0) + more);
  for (const op of ops) {
    if (op.op === "vote" && op.basis === "recurred") add(op.id, op.helpful);
    else if (op.op === "merge") for (const id of op.from) add(op.id, counts.get(id) ?? 0);
  }
  return counts;
}

export function describeCounters({ helpful, harmful }: Bullet, seenAgain = 0): string {
  const again = Math.max(0, Math.min(seenAgain, helpful));
  return `${helpful - again} helpful, ${harmful} harmful${again > 0 ? `, ${again} seen again` : ""}`;
}

/** The op that gives `before` the text, section, flags and tags of `after`, if any differs. */
export function updateOp(before: Bullet, after: Bullet, evidence?: string): OpOf<"update"> | null {
  const changed = (side: Bullet): OpOf<"update">["before"] => ({
    ...(before.text !== after.text && { text: side.text }),
    ...(before.section !== after.section && { section: side.section }),
    ...(!sameWords(before.flags, after.flags) && { flags: side.flags }),
    ...(!sameWords(before.tags, after.tags) && { tags: side.tags }),
  });
  const old = changed(before);
  if (Object.keys(old).length === 0) return null;
  return {
    op: "update",
    id: before.id,
    ...changed(after),
    before: old,
    ...(evidence && { evidence }),
  };
}

/** Where two bullets share an id, the first is the one that ops reach. */
export function byId(bullets: readonly Bullet[]): Map<string, Bullet> {
  const found = new Map<string, Bullet>();
  for (const bullet of bullets) if (!found.has(bullet.id)) found.set(bullet.id, bullet);
  return found;
}

/** The ops that lead from one version of a playbook to another. */
export function opsBetween(before: readonly Bullet[], after: readonly Bullet[]): Op[] {
  const left = byId(before);
  const ops: Op[] = [];
  for (const [id, bullet] of byId(after)) {
    const old = left.get(id);
    left.delete(id);
    if (!old) {
      ops.push(addOp(bullet));
      continue;
    }
    const update = updateOp(old, bullet);
    if (update) ops.push(update);
    const helpful = bullet.helpful - old.helpful;
    const harmful = bullet.harmful - old.harmful;
    if (helpful || harmful) ops.push({ op: "vote", id, helpful, harmful });
  }
  for (const [id, bullet] of left) ops.push({ op: "remove", id, reason: "reject", bullet });
  return ops;
}

export function idsOf(op: Op): string[] {
  return op.op === "merge" ? [op.id, ...op.from] : [op.id];
}

export function describeVote(vote: Pick<OpOf<"vote">, "helpful" | "harmful" | "basis">): string {
  const { helpful, harmful, basis } = vote;
  const changes = Object.entries({ helpful, harmful })
    .filter(([, change]) => change !== 0)
    .map(([name, change]) => `${name} ${change > 0 ? "+" : ""}${change}`)
    .join(", ");
  return basis === "recurred" && helpful > 0 ? `seen again, ${changes}` : changes;
}

/** The bullets that a merge or a prune takes out of the playbook. */
export function takenIds(op: Op): string[] {
  if (op.op === "merge") return op.from;
  return op.op === "remove" && op.reason === "prune" ? [op.id] : [];
}

export function rewordedIds(ops: readonly Op[]): string[] {
  return ops.flatMap((op) => (op.op === "update" && op.text !== undefined ? [op.id] : []));
}

/** An update's changes to anything but the text. */
export function describeMarks(op: OpOf<"update">): string[] {
  const shown = ({ section, flags = [], tags = [] }: OpOf<"update">["before"]) => ({
    section: section || "none",
    flags: String(withScope(flags, [])) || "none",
    paths: scopeOf({ flags }).join(", ") || "everywhere",
    tags: String(tags) || "none",
  });
  const [before, after] = [shown(op.before), shown(op)];
  return (["section", "flags", "paths", "tags"] as const)
    .filter((field) => op[field === "paths" ? "flags" : field] !== undefined)
    .filter((field) => before[field] !== after[field])
    .map((field) => `${field}: ${before[field]} → ${after[field]}`);
}

export function opsIn(changes: readonly { ops: readonly Op[] }[]): Op[] {
  return changes.flatMap(({ ops }) => ops);
}
