import { mayForbid, type Stances, stancesOf } from "../text/stances.js";
import { type Bullet, carryWords, whyHidden } from "./bullet.js";
import { forbids } from "./forbidding.js";

export type Advice = Pick<Bullet, "text" | "section" | "tags">;

// A heading such as "Windows" or "web/" is a condition on all that stands under it.
const NAMES_A_PLACE =
  /[`/]\s*$|\w\/\w|^(?:on|in|for|when|if) |\b(?:windows|mac ?os|linux|docker|ci|ios|android|front-?end|back-?end|client|server|web|mobile|legacy|production|staging)\b/i;

function stancesIn({ text, section }: Advice): Stances {
  return stancesOf(forbids(section) && !mayForbid(text) ? `Never ${text}` : text);
}

function applyTogether(a: Advice, b: Advice): boolean {
  const place = ({ section }: Advice): string => (NAMES_A_PLACE.test(section) ? section : "");
  // Tags choose what is rendered, so bullets with different ones are for different prompts.
  const areTaggedApart =
    a.tags.length > 0 && b.tags.length > 0 && !a.tags.some((tag) => b.tags.includes(tag));
  return place(a) === place(b) && !areTaggedApart;
}

/** Finds the advice that rules out what another asks for, with no comparing of every pair. */
export class OppositeIndex<Item extends Advice> {
  private readonly holders = {
    asks: new Map<string, Item[]>(),
    forbids: new Map<string, Item[]>(),
  };

  constructor(items: Iterable<Item> = []) {
    for (const item of items) this.add(item);
  }

  add(item: Item, stances = stancesIn(item)): void {
    for (const side of ["asks", "forbids"] as const) {
      for (const key of stances[side])
        if (!this.holders[side].get(key)?.push(item)) this.holders[side].set(key, [item]);
    }
  }

  opposing(advice: Advice, stances = stancesIn(advice)): Item[] {
    const found = new Set([
      ...[...stances.asks].flatMap((key) => this.holders.forbids.get(key) ?? []),
      ...[...stances.forbids].flatMap((key) => this.holders.asks.get(key) ?? []),
    ]);
    return [...found].filter((item) => applyTogether(item, advice));
  }
}

export function areOpposites(a: Advice, b: Advice): boolean {
  return new OppositeIndex([a]).opposing(b).length > 0;
}

export function renderedOf(bullets: readonly Bullet[], margin: number): Bullet[] {
  return bullets.filter((bullet) => !whyHidden(bullet, margin));
}

/** The rendered bullets that say the opposite of this one. */
export function oppositesOf(bullet: Bullet, bullets: readonly Bullet[], margin: number): Bullet[] {
  const others = renderedOf(bullets, margin).filter(({ id }) => id !== bullet.id);
  return new OppositeIndex(others).opposing(bullet);
}

/** Each rendered bullet that opposes an earlier one in the list, after the first such one. */
export function oppositePairs(bullets: readonly Bullet[], margin: number): [Bullet, Bullet][] {
  const rendered = renderedOf(bullets, margin);
  if (!rendered.some(({ text, section }) => mayForbid(text) || forbids(section))) return [];
  const index = new OppositeIndex<Bullet>();
  return rendered.flatMap((bullet): [Bullet, Bullet][] => {
    const stances = stancesIn(bullet);
    const [earlier] = index.opposing(bullet, stances);
    index.add(bullet, stances);
    return earlier ? [[earlier, bullet]] : [];
  });
}

/** The flags of a bullet that waits for review, to take the place of its opposite. */
export function heldAgainst(flags: readonly string[], opposite: Pick<Bullet, "id">): string[] {
  return carryWords(flags, [], ["held", `replaces=${opposite.id}`]);
}
