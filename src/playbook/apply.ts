import { LIMITS } from "../limits.js";
import { type Bullet, carryWords, isId, MOST_VOTES } from "./bullet.js";
import { isWritableWord, storableText } from "./bullet-line.js";
import type { Op, OpOf } from "./delta.js";
import type { Draft } from "./draft.js";
import { isFingerprintText, standsFor } from "./fingerprinted.js";
import { addedBullet, addOp, groundsOf, updateOp } from "./ops.js";
import { carryFlags } from "./scope.js";
import { sectionTitle } from "./sections.js";

interface RefusedOp {
  op: Op;
  reason: string;
}

export interface Applied {
  /** The ops as they took effect on this version, which is what makes them exact to invert. */
  applied: Op[];
  refused: RefusedOp[];
}

/** For each bullet that was merged away, the one that it went into. */
export type Survivors = ReadonlyMap<string, string>;

export const ONLY_FINGERPRINT = "this clone has only its fingerprint";
const GONE = "no such bullet";
const NO_CHANGE = "nothing to change";
const TOO_MANY = `a counter is over the limit of ${MOST_VOTES}`;

/** An op that does not fit is refused, and the rest apply. */
export function applyOps(
  draft: Draft,
  ops: readonly Op[],
  survivors: Survivors = new Map(),
): Applied {
  const result: Applied = { applied: [], refused: [] };
  for (const op of ops) {
    const outcome = applyOp(draft, op, survivors);
    if (typeof outcome === "string") result.refused.push({ op, reason: outcome });
    else result.applied.push(outcome);
  }
  return result;
}

/** The bullet with this id or, if it was merged away, the one that stands for it now. */
export function survivorOf(draft: Draft, id: string, survivors: Survivors): Bullet | undefined {
  const seen = new Set<string>();
  for (let at: string | undefined = id; at && !seen.has(at); at = survivors.get(at)) {
    const bullet = draft.get(at);
    if (bullet) return bullet;
    seen.add(at);
  }
  return undefined;
}

/** Gives the op as it took effect, or the reason why it did not. */
function applyOp(draft: Draft, op: Op, survivors: Survivors): Op | string {
  if (op.op === "add") return add(draft, op);
  const bullet = survivorOf(draft, op.id, survivors);
  if (!bullet) return GONE;
  switch (op.op) {
    case "update":
      return update(draft, bullet, op);
    case "vote":
      return vote(draft, bullet, op);
    case "merge":
      return merge(draft, bullet, op);
    case "remove":
      // The survivor also holds what other bullets taught, so it does not go in this one's place.
      if (bullet.id !== op.id) return `it was merged into ${bullet.id}`;
      draft.delete(bullet.id);
      return { ...op, bullet };
  }
}

function add(draft: Draft, op: OpOf<"add">): Op | string {
  if (!isId(op.id)) return "not a valid id";
  if (draft.get(op.id)) return "the id is taken";
  if (isFingerprintText(op.text)) return ONLY_FINGERPRINT;
  const bullet = {
    ...addedBullet(op),
    text: storableText(op.text),
    section: sectionTitle(op.section),
  };
  if (overflows(bullet)) return TOO_MANY;
  return whyUnwritable(bullet) ?? { ...addOp(draft.insert(bullet)), ...groundsOf(op) };
}

function update(draft: Draft, bullet: Bullet, op: OpOf<"update">): Op | string {
  const text = op.text === undefined ? bullet.text : storableText(op.text);
  if (isFingerprintText(text)) return ONLY_FINGERPRINT;
  if (text !== bullet.text && !standsFor(op.before.text, bullet.text))
    return "its text has changed since";
  const next = {
    ...bullet,
    text,
    section: op.section === undefined ? bullet.section : sectionTitle(op.section),
    flags: op.flags ? carryFlags(bullet.flags, op.before.flags ?? [], op.flags) : bullet.flags,
    tags: op.tags ? carryWords(bullet.tags, op.before.tags ?? [], op.tags) : bullet.tags,
  };
  return whyUnwritable(next) ?? updateOp(bullet, draft.replace(next), op.evidence) ?? NO_CHANGE;
}

function vote(draft: Draft, bullet: Bullet, op: OpOf<"vote">): Op | string {
  const helpful = Math.max(0, bullet.helpful + op.helpful) - bullet.helpful;
  const harmful = Math.max(0, bullet.harmful + op.harmful) - bullet.harmful;
  if (helpful === 0 && harmful === 0) return NO_CHANGE;
  const next = { ...bullet, helpful: bullet.helpful + helpful, harmful: bullet.harmful + harmful };
  if (overflows(next)) return TOO_MANY;
  draft.replace(next);
  return { ...op, id: bullet.id, helpful, harmful };
}

function merge(draft: Draft, survivor: Bullet, op: OpOf<"merge">): Op | string {
  const from = [...new Set(op.from)].filter((id) => id !== survivor.id && draft.get(id));
  const bullets = from.flatMap((id) => draft.get(id) ?? []);
  if (bullets.length === 0) return GONE;
  const merged = { ...survivor };
  for (const bullet of bullets) {
    merged.helpful += bullet.helpful;
    merged.harmful += bullet.harmful;
  }
  if (overflows(merged)) return TOO_MANY;
  for (const id of from) draft.delete(id);
  draft.replace(merged);
  return { op: "merge", id: survivor.id, from, bullets };
}

function overflows({ helpful, harmful }: Bullet): boolean {
  return Math.max(helpful, harmful) > MOST_VOTES;
}

export function whyUnwritable({
  text,
  flags,
  tags,
}: Pick<Bullet, "text" | "flags" | "tags">): string | undefined {
  if (text === "") return "the text is empty";
  if (text.length > LIMITS.bulletChars) {
    return `the text is over the limit of ${LIMITS.bulletChars} characters`;
  }
  const bad =
    flags.find((flag) => !isWritableWord(flag)) ??
    tags.find((tag) => !isWritableWord(tag) || tag.includes(","));
  return bad === undefined ? undefined : `"${bad}" cannot be a tag or flag: use one plain word`;
}
