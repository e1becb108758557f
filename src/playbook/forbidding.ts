import type { Bullet } from "./bullet.js";

const FORBIDS =
  /\b(?:don['’]?ts?|not|never|no longer|avoid\w*|forbidden|prohibited|banned|disallowed|discouraged|deprecated|obsolete|anti-?patterns?|bad|wrong)\b|❌|🚫|⛔/iu;

/** Under a heading such as "Don't", an item means the opposite of what it says alone. */
export function forbids(heading: string): boolean {
  // "Dos and don'ts" stands over both kinds.
  return FORBIDS.test(heading) && !/\bdo['’]?s?(?: and | ?[&/] ?)do ?n/i.test(heading);
}

/** For a list that shows no headings. */
export function standingAlone(bullet: Bullet): Bullet {
  return forbids(bullet.section)
    ? { ...bullet, text: `${bullet.section}: ${bullet.text}` }
    : bullet;
}
