import { append } from "../lists.js";
import { SearchIndex } from "../text/search.js";
import { shareIn, terms } from "../text/words.js";

/** Two texts, by their places in a list. */
export interface AlikePair {
  earlier: number;
  later: number;
  likeness: number;
}

// Every labelled duplicate and contradiction reaches this, and one random pair in eight does.
export const LEAST_LIKENESS = 0.25;
const CANDIDATES = 4;

/** The share of the shorter text's terms that the other has too. */
export function likenessOf(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return Math.max(shareIn(a, b), shareIn(b, a));
}

/** For each text from `first` on, the few earlier ones that may say the same. The closest come first. */
export function alikePairs(texts: readonly string[], first: number): AlikePair[] {
  const index = new SearchIndex<{ at: number; terms: Set<string> }>();
  const pairs = texts.flatMap((text, later) => {
    const own = new Set(terms(text));
    const found = later < first ? [] : index.search(text, CANDIDATES, () => true);
    index.add({ at: later, terms: own }, text);
    return found.map((other) => ({
      earlier: other.at,
      later,
      likeness: likenessOf(own, other.terms),
    }));
  });
  return pairs
    .filter(({ likeness }) => likeness >= LEAST_LIKENESS)
    .sort((a, b) => b.likeness - a.likeness);
}

/**
 * Sorts places into groups. Pairs join, the closest first, into groups of at most `mostAlike`.
 * Smaller groups then share one, up to `mostUnrelated` places.
 */
export function groupAlike(
  places: readonly number[],
  pairs: readonly AlikePair[],
  { mostAlike, mostUnrelated }: Record<"mostAlike" | "mostUnrelated", number>,
): number[][] {
  const groupOf = new Map(places.map((at) => [at, [at]]));
  for (const { earlier, later } of pairs) {
    const [a, b] = [groupOf.get(earlier), groupOf.get(later)];
    if (!a || !b || a === b || a.length + b.length > mostAlike) continue;
    append(a, b);
    for (const at of b) groupOf.set(at, a);
  }
  const packed: number[][] = [];
  for (const group of new Set(groupOf.values())) {
    const shared = packed.find(({ length }) => length + group.length <= mostUnrelated);
    if (shared) append(shared, group);
    else packed.push(group);
  }
  return packed.map((group) => group.sort((a, b) => a - b));
}
