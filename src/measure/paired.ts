import { chanceOf, changeOf, sumOf } from "./statistics.js";

export interface PairedTest {
  /** The mean change in a task's mark, from -1 to 1. */
  difference: number;
  /** At 95%. Null where the test only counts the tasks that rose and fell. */
  differenceInterval: [low: number, high: number] | null;
  /** How often chance alone would give a difference this large, in either direction. */
  pValue: number;
}

/** Compares two marks for each task. The task is the unit, however many trials made its mark. */
export async function pairedTest(
  before: readonly number[],
  after: readonly number[],
): Promise<PairedTest> {
  const changes = after.map((mark, at) => changeOf(before[at] ?? null, mark));
  const difference = changeOf(0, sumOf(changes)) / changes.length;
  const isUniform = changes.every((change) => changeOf(change, difference) === 0);
  // McNemar's test is exact for flips. Student's needs changes that vary.
  if (isUniform || changes.every(Number.isInteger)) {
    const count = (sign: number): number => changes.filter((each) => each * sign > 0).length;
    return { difference, differenceInterval: null, pValue: chanceOf(count(1), count(-1)) };
  }
  const { byStudent, varianceOfMean } = await import("../statistics/differences.js");
  const { interval, chance } = byStudent(difference, varianceOfMean(changes), changes.length - 1);
  const [low, high] = interval;
  return { difference, differenceInterval: [Math.max(-1, low), Math.min(1, high)], pValue: chance };
}
