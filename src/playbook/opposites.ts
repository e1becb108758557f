import { mayForbid, type Stances, stancesOf } from "../text/stances.js";
import { type Bullet, carryWords, whyHidden } from "./bullet.js";
import { forbids } from "./forbidding.js";
import { areScopedApart } from "./scope.js";

export type PlacedText = Pick<Bullet, "text" | "section" | "tags"> & { flags?: string[] };

// A heading such as "Windows" or "web/" is a condition on all that stands under it.
const NAMES_A_PLACE =
  /[`/]\s*$|\w\/\w|^(?:on|in|for|when|if) |\b(?:windows|mac ?os|linux|docker|ci|ios|android|front-?end|back-?end|client|server|web|mobile|legacy|production|staging)\b/i;

function stancesIn({ text, section }: PlacedText): Stances {
  if (!forbids(section)) return stancesOf(text);
  // Under "Don't", an item rules out what it names, whether or not it says so itself.
  return { ...stancesOf(mayForbid(text) ? text : `Never ${text}`), asks: new Set() };
}

function applyTogether(a: PlacedText, b: PlacedText): boolean {
  const place = ({ section }: PlacedText): string => (NAMES_A_PLACE.test(section) ? section : "");
  // Tags choose what is rendered, so bullets with different ones are for different prompts.
  const areTaggedApart =
    a.tags.length > 0 && b.tags.length > 0 && !a.tags.some((tag) => b.tags.includes(tag));
  const areApart = areScopedApart({ flags: a.flags ?? [] }, { flags: b.flags ?? [] });
  return place(a) === place(b) && !areTaggedApart && !areApart;
}

/** Finds the advice that rules out what another asks for, with no comparing of every pair. */
export class OppositeIndex<Item extends PlacedText> {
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

  opposing(advice: PlacedText): Item[] {
    return [...new Set(this.eachOpposing(advice))];
  }

  /** One at a time, since a bullet may have thousands. An item can come twice. */
  *eachOpposing(advice: PlacedText, stances = stancesIn(advice)): Generator<Item> {
    for (const [keys, holders] of [
      [stances.asks, this.holders.forbids],
      [stances.forbids, this.holders.asks],
    ] as const) {
      for (const key of keys)
        for (const item of holders.get(key) ?? []) if (applyTogether(item, advice)) yield item;
    }
  }
}

export function areOpposites(a: PlacedText, b: PlacedText): boolean {
  return new OppositeIndex([a]).opposing(b).length > 0;
}

export function renderedOf(bullets: readonly Bullet[], margin: number): Bullet[] {
  return bullets.filter((bullet) => !whyHidden(bullet, margin));
}

/** The rendered bullets that say the opposite of this one. */
export function oppositesOf(bullet: Bullet, bullets: readonly Bullet[], margin: number): Bullet[] {
  const own = new OppositeIndex([bullet]);
  return renderedOf(bullets, margin).filter(
    (other) => other.id !== bullet.id && own.opposing(other).length > 0,
  );
}

/** Each rendered bullet that opposes an earlier one in the list, after the first such one. */
export function oppositePairs(bullets: readonly Bullet[], margin: number): [Bullet, Bullet][] {
  const rendered = renderedOf(bullets, margin);
  if (!rendered.some(({ text, section }) => mayForbid(text) || forbids(section))) return [];
  const index = new OppositeIndex<Bullet>();
  return rendered.flatMap((bullet): [Bullet, Bullet][] => {
    const stances = stancesIn(bullet);
    const [earlier] = index.eachOpposing(bullet, stances);
    index.add(bullet, stances);
    return earlier ? [[earlier, bullet]] : [];
  });
}

/** The flags of a bullet that waits for review, to take the place of its opposite. */
export function heldAgainst(flags: readonly string[], opposite: Pick<Bullet, "id">): string[] {
  return carryWords(flags, [], ["held", `replaces=${opposite.id}`]);
}
