import type { Bullet } from "./bullet.js";
import type { Op } from "./delta.js";
import { isFingerprintText } from "./fingerprinted.js";
import { addedBullet } from "./ops.js";

/** Each bullet's text that an op spells out. A fingerprint is none. */
export function bulletTexts(op: Op): Pick<Bullet, "id" | "text">[] {
  return quotedBy(op).filter(({ text }) => !isFingerprintText(text));
}

function quotedBy(op: Op): Pick<Bullet, "id" | "text">[] {
  switch (op.op) {
    case "add":
      return [op];
    case "update":
      return [op.text, op.before.text].flatMap((text) => (text ? [{ id: op.id, text }] : []));
    case "remove":
      return [op.bullet];
    case "merge":
      return op.bullets;
    case "vote":
      return [];
  }
}

/** The op with `change` made to each bullet that it takes out, or to the wording that it replaces. */
export function withOutgoing(op: Op, change: (bullet: Bullet) => Bullet): Op {
  if (op.op === "remove") return { ...op, bullet: change(op.bullet) };
  if (op.op === "merge") return { ...op, bullets: op.bullets.map(change) };
  if (op.op !== "update" || op.before.text === undefined) return op;
  const wording = addedBullet({ op: "add", id: op.id, section: "", text: op.before.text });
  return { ...op, before: { ...op.before, text: change(wording).text } };
}
