import { counted } from "../text/plain.js";

/** Right, wrong, or a reward between 0 and 1. Null when nothing could score the task. */
export type Mark = boolean | number | null;

export interface Score {
  /** The tasks that were wholly right, in every trial. */
  correct: number;
  total: number;
  /** The mean of the tasks' marks, from 0 to 1. */
  accuracy: number;
  /** The 95% Wilson interval, which stays honest for few tasks and near 0 or 1. */
  interval: [low: number, high: number];
}

const Z = 1.959964;

/** A smaller difference between two marks is the rounding of floats. */
const ROUNDING = 1e-9;

export function sumOf(marks: readonly Mark[]): number {
  return marks.reduce<number>((sum, mark) => sum + Number(mark), 0);
}

/** `after` less `before`, and exactly 0 if only rounding parts them. */
export function changeOf(before: Mark, after: Mark): number {
  const change = Number(after) - Number(before);
  return Math.abs(change) < ROUNDING ? 0 : change;
}

/** Each mark is one task's. A null one is left out. */
export function scoreOf(all: readonly Mark[]): Score {
  const marks = all.filter((mark) => mark !== null).map(Number);
  const total = marks.length;
  const correct = marks.filter((mark) => mark === 1).length;
  if (total === 0) return { correct, total, accuracy: 0, interval: [0, 1] };
  const accuracy = sumOf(marks) / total;
  const size = effectiveSize(marks, accuracy);
  const middle = (size * accuracy + Z ** 2 / 2) / (size + Z ** 2);
  const reach = (Z * Math.sqrt(size * accuracy * (1 - accuracy) + Z ** 2 / 4)) / (size + Z ** 2);
  const interval: Score["interval"] = [
    accuracy === 0 ? 0 : middle - reach,
    accuracy === 1 ? 1 : middle + reach,
  ];
  return { correct, total, accuracy, interval };
}

/**
 * How many right-or-wrong tasks would fix the mean as well as these marks do. Marks in between
 * vary less, so they are worth more. A few that happen to agree must not look certain, so their
 * spread is pooled with that of Z² right-or-wrong tasks.
 */
function effectiveSize(marks: readonly number[], mean: number): number {
  const widest = mean * (1 - mean);
  if (widest === 0 || marks.every(Number.isInteger)) return marks.length;
  const spread = sumOf(marks.map((mark) => (mark - mean) ** 2)) / widest;
  return (marks.length * (marks.length + Z ** 2)) / (spread + Z ** 2);
}

/** McNemar's exact test: how often chance alone would split the flipped tasks this unevenly. */
export function chanceOf(gained: number, lost: number): number {
  const flips = gained + lost;
  // In logarithms, since 2 ** -flips is 0 past a thousand or so.
  let logTerm = -flips * Math.LN2;
  let tail = 0;
  for (let fewer = 0; fewer <= Math.min(gained, lost); fewer++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((flips - fewer) / (fewer + 1));
  }
  return Math.min(1, 2 * tail);
}

export function percent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}

export function describeScore({ correct, total, accuracy, interval }: Score): string {
  const isCount = total === 0 || accuracy === correct / total;
  const basis = isCount ? `${correct} of ${total}` : `the mean of ${counted(total, "task")}`;
  return `${percent(accuracy)} (${basis}; 95% interval ${interval.map(percent).join(" to ")})`;
}
