import { forEachInTurns } from "../system/safe-stop.js";
import { SearchIndex } from "../text/search.js";
import { shareIn } from "../text/words.js";
import type { Pair, Worded } from "./pairs.js";

const NEIGHBOURS = 4;
const LEAST_SHARED_TERMS = 0.5;
const LEAST_COSINE = 0.7;

/** Pairs worth a judge's time: each bullet with its nearest few, by words and by meaning. */
export async function findCandidates(
  sorted: readonly Worded[],
  vectors?: ReadonlyMap<string, Float32Array>,
): Promise<Pair[]> {
  const index = new SearchIndex<number>();
  const pairs: Pair[] = [];
  const vectorOf = sorted.map(({ bullet }) => vectors?.get(bullet.text));
  await forEachInTurns(sorted, (part, at) => {
    const sharesEnough = (other: number): boolean =>
      shareIn(part.wording.terms, (sorted[other] as Worded).wording.terms) >= LEAST_SHARED_TERMS;
    const near = new Set([
      ...index.search(part.bullet.text, NEIGHBOURS, sharesEnough),
      ...nearestBefore(vectorOf, at),
    ]);
    for (const other of [...near].sort((a, b) => a - b))
      pairs.push([sorted[other] as Worded, part]);
    index.add(at, part.bullet.text);
  });
  return pairs;
}

/** The vectors have length 1, so a dot product is a cosine. */
function nearestBefore(vectors: readonly (Float32Array | undefined)[], at: number): number[] {
  const own = vectors[at];
  const close: { other: number; cosine: number }[] = [];
  for (let other = 0; own && other < at; other++) {
    const vector = vectors[other];
    if (vector?.length !== own.length) continue;
    let cosine = 0;
    for (let axis = 0; axis < own.length; axis++)
      cosine += (own[axis] as number) * (vector[axis] as number);
    if (cosine >= LEAST_COSINE) close.push({ other, cosine });
  }
  return close
    .sort((a, b) => b.cosine - a.cosine)
    .slice(0, NEIGHBOURS)
    .map(({ other }) => other);
}
