import cephes from "cephes";

// The library is WebAssembly, and takes a moment to start. Import this file where it is first needed.
await cephes.compiled;

export interface Difference {
  difference: number;
  /** At 95%. */
  interval: [low: number, high: number];
  /** How often chance alone would give a difference this large, in either direction. */
  chance: number;
}

export interface Share {
  count: number;
  total: number;
}

export function meanOf(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
}

/** The variance of the mean of at least two values. */
export function varianceOfMean(values: readonly number[]): number {
  const mean = meanOf(values);
  return meanOf(values.map((value) => (value - mean) ** 2)) / (values.length - 1);
}

/** Student's t, for an estimate with this variance, which must not be 0. */
export function byStudent(difference: number, variance: number, freedom: number): Difference {
  const chance = cephes.incbet(freedom / 2, 0.5, freedom / (freedom + difference ** 2 / variance));
  const reach = Math.sqrt(variance * freedom * (1 / cephes.incbi(freedom / 2, 0.5, 0.05) - 1));
  return { difference, interval: [difference - reach, difference + reach], chance };
}

/**
 * Welch's test of `a` less `b`, for independent scores from 0 to 1. Each side gains a 0 and a 1, as
 * Agresti and Caffo propose, so that a few scores that happen to agree do not look certain.
 */
export function betweenGroups(a: readonly number[], b: readonly number[]): Difference {
  const [first, second] = [a, b].map((scores) => [...scores, 0, 1]) as [number[], number[]];
  const [ofFirst, ofSecond] = [varianceOfMean(first), varianceOfMean(second)];
  const variance = ofFirst + ofSecond;
  const freedom =
    variance ** 2 / (ofFirst ** 2 / (first.length - 1) + ofSecond ** 2 / (second.length - 1));
  const { interval, chance } = byStudent(meanOf(first) - meanOf(second), variance, freedom);
  const difference = meanOf(a) - meanOf(b);
  // The added scores pull both sides to the middle, which by itself is no difference.
  const isReal = difference * (meanOf(first) - meanOf(second)) > 0;
  return {
    difference,
    interval: [
      Math.max(-1, Math.min(interval[0], difference)),
      Math.min(1, Math.max(interval[1], difference)),
    ],
    chance: isReal ? chance : 1,
  };
}

/** Fisher's exact test: how often chance alone would leave `later` with so few, or fewer. */
export function chanceOfSoFew(earlier: Share, later: Share): number {
  const ways = (total: number, count: number): number =>
    cephes.lgam(total + 1) - cephes.lgam(count + 1) - cephes.lgam(total - count + 1);
  const all = earlier.count + later.count;
  const whole = ways(earlier.total + later.total, all);
  let tail = 0;
  for (let count = Math.max(0, all - earlier.total); count <= later.count; count++)
    tail += Math.exp(ways(later.total, count) + ways(earlier.total, all - count) - whole);
  return Math.min(1, tail);
}

/** Benjamini and Hochberg: tests with this chance or less are findings, of which `rate` may be false. */
export function findingsUpTo(chances: readonly number[], rate: number): number {
  const passes = (chance: number, at: number): boolean =>
    chance <= (rate * (at + 1)) / chances.length;
  return chances.toSorted((a, b) => a - b).findLast(passes) ?? -1;
}

/** How many independent scores show a difference of this size nine times in ten, if `share` are on one side. */
export function scoresToShow(size: number, share: number, chance: number): number {
  const spread = -cephes.ndtri(chance / 2) + cephes.ndtri(0.9);
  return Math.ceil((spread / size) ** 2 / (4 * share * (1 - share)));
}
