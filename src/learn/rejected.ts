import type { Bullet } from "../playbook/bullet.js";
import type { BulletIndex } from "../playbook/bullet-index.js";
import { fingerprintText, isWithheld } from "../playbook/fingerprinted.js";
import { hasPlaceholder, withoutValues } from "../text/fingerprint.js";
import { isByRules, type Lesson, type Refusal } from "./lesson.js";
import { keyOf, type Origins } from "./patterns/origins.js";

// A rejection with the same fingerprint has every word that is searched for, so it ranks high.
const CANDIDATES = 32;

/** A lesson that matches a live bullet is a vote, whatever was once rejected. */
export function rejectionOf(
  text: string,
  { index, rejections }: Record<"index" | "rejections", BulletIndex>,
): Refusal | undefined {
  const rejected = rejections.nearCopyOf(text) ?? withSameFingerprint(text, rejections);
  return rejected && !index.covering(text)
    ? { text, reason: `a person rejected it, as ${rejected.id}` }
    : undefined;
}

/**
 * A pattern's words change as its runs grow in number, so its rejection goes by what it came from.
 * After one run's fix was rejected, another run may still teach a better one.
 */
export function rejectedOrigin(
  lesson: Lesson,
  {
    origins,
    index,
    rejections,
  }: Record<"index" | "rejections", BulletIndex> & { origins: Origins },
): Refusal | undefined {
  const earlier = isByRules(lesson) ? origins.of(keyOf(lesson)) : [];
  if (earlier.some(({ id }) => index.get(id))) return undefined;
  const rejected = earlier.find(({ id, seen }) => (lesson.seen ?? seen) && rejections.get(id));
  return rejected && { text: lesson.text, reason: `a person rejected it, as ${rejected.id}` };
}

/**
 * Where both texts spell out their values, the new one may have the right value in place of a wrong
 * one. So fingerprints decide only if the rejection is withheld, or the lesson leaves a value open.
 */
function withSameFingerprint(text: string, rejections: BulletIndex): Bullet | undefined {
  const fingerprint = fingerprintText(text);
  const isOpen = hasPlaceholder(text);
  return [fingerprint, withoutValues(text)]
    .flatMap((query) => rejections.nearest(query, CANDIDATES))
    .find((each) => (isOpen || isWithheld(each)) && fingerprintText(each.text) === fingerprint);
}
