import { AceError } from "../errors.js";
import type { Bullet } from "../playbook/bullet.js";
import { shortHash } from "../text/hash.js";
import { isPinned } from "./select.js";

export interface Holdout {
  /** The share of keys, from 0 to 1, from which each bullet is withheld. */
  share: number;
  key: string;
}

/** How many values `shortHash` has. */
const HASHES = 16 ** 12;

/** A program in plain JavaScript may pass anything. */
export function checkedHoldout(share: unknown, key: unknown): Holdout {
  if (share === undefined)
    throw new AceError("usage", "A key needs a holdout: the share to withhold, such as 0.2.");
  if (typeof share !== "number" || !(share >= 0 && share <= 1))
    throw new AceError("usage", "A holdout is a number from 0 to 1, such as 0.2.");
  if (typeof key !== "string" || key.trim() === "")
    throw new AceError(
      "usage",
      "A holdout needs a key that is text and not empty, such as the id of the run.",
    );
  return { share, key };
}

/**
 * Each pair of a key and an id is drawn by itself, so what happens to one bullet says nothing of
 * another. A change to this hash would move every key of a trial that is under way.
 */
export function isWithheld(bullet: Bullet, { share, key }: Holdout): boolean {
  const draw = Number.parseInt(shortHash("holdout", key, bullet.id), 16) / HASHES;
  return !isPinned(bullet) && draw < share;
}

/** The key may name a person, so only this is kept of it. */
export function hashOfKey(key: string): string {
  return shortHash("holdout key", key);
}
