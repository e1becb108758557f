import type { Bullet } from "./bullet.js";
import type { Op } from "./delta.js";
import { isFingerprintText } from "./fingerprinted.js";

/** Each bullet's text that an op spells out. A fingerprint is none. */
export function bulletTexts(op: Op): Pick<Bullet, "id" | "text">[] {
  switch (op.op) {
    case "add":
      return [op];
    case "update":
      return [op.text, op.before.text].flatMap((text) => (text ? [{ id: op.id, text }] : []));
    case "remove":
      return isFingerprintText(op.bullet.text) ? [] : [op.bullet];
    case "merge":
      return op.bullets;
    case "vote":
      return [];
  }
}
