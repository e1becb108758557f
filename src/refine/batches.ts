import { indexBy } from "../lists.js";
import type { Pair, Worded } from "./pairs.js";

const MOST_PAIRS = 40;
const MOST_CHARS = 12_000;

/**
 * Groups pairs so that few bullets are in more than one group. A group grows by the bullet that
 * completes the most pairs with those that it has.
 */
export function inBatches(pairs: readonly Pair[]): Pair[][] {
  const byBullet = indexBy(pairs, (pair) => pair.map(({ bullet }) => bullet.id));
  const left = new Set(pairs);
  const pairsLeftOf = ({ bullet }: Worded): Pair[] =>
    byBullet.get(bullet.id)?.filter((pair) => left.has(pair)) ?? [];
  const batches: Pair[][] = [];
  while (left.size > 0) {
    const batch: Pair[] = [];
    const members = new Set<Worded>();
    /** For each bullet outside the batch, the pairs that it would complete. */
    const offers = new Map<Worded, Pair[]>();
    let chars = 0;
    while (left.size > 0 && batch.length < MOST_PAIRS) {
      const next = bestOf(offers) ?? (left.values().next().value as Pair)[1];
      chars += next.bullet.text.length;
      if (chars > MOST_CHARS && batch.length > 0) break;
      for (const pair of offers.get(next)?.slice(0, MOST_PAIRS - batch.length) ?? []) {
        batch.push(pair);
        left.delete(pair);
      }
      members.add(next);
      offers.delete(next);
      for (const pair of pairsLeftOf(next)) {
        const other = pair[0] === next ? pair[1] : pair[0];
        if (!members.has(other)) offers.set(other, [...(offers.get(other) ?? []), pair]);
      }
    }
    batches.push(batch);
  }
  return batches;
}

function bestOf(offers: ReadonlyMap<Worded, Pair[]>): Worded | undefined {
  let [best, most]: [Worded | undefined, number] = [undefined, 0];
  for (const [bullet, { length }] of offers) if (length > most) [best, most] = [bullet, length];
  return best;
}
