import { type PairedTest, pairedTest } from "../../measure/paired.js";
import { markOf } from "../../measure/score.js";
import { changeOf } from "../../measure/statistics.js";
import { flipsIn } from "../../measure/verdicts.js";
import type { Evaluation, Evaluator, MeasuredSide, TaskResult } from "./evaluator.js";

export interface Comparison extends Evaluation, PairedTest {
  revision: string;
  gained: TaskResult[];
  lost: TaskResult[];
  /** A gain or a loss is beyond noise, or comes from an agent that repeats itself. */
  verdict: "gain" | "loss" | "level" | "unclear";
  beyondNoise: boolean;
  /** Whether the agent scores the same each time. Null if there was no need to find out. */
  repeats: boolean | null;
  /** The runs that it took to find out. They are no part of either score. */
  reruns: number;
}

const MOST_CHANCE = 0.05;

/**
 * A flip that is noise recurs, with both its sides, at most one time in four. So noise passes this
 * many repeats at most one time in 256.
 */
const REPEATS_WANTED = 4;

/** Tells a real difference from noise. Only a loss is worth more runs, unless `checksGains`. */
export async function compare(
  evaluator: Evaluator,
  now: MeasuredSide,
  then: MeasuredSide,
  { revision, checksGains }: { revision: string; checksGains: boolean },
): Promise<Comparison> {
  const { results } = now.evaluation;
  const [before, after] = [marksOf(then), marksOf(now)];
  const test = await pairedTest(before, after);
  const { difference } = test;
  const beyondNoise = difference !== 0 && test.pValue < MOST_CHANCE;
  const changed = after.flatMap((mark, at) => (changeOf(before[at] ?? null, mark) ? [at] : []));
  // Each trial after the first is a repeat that has been paid for already.
  const rounds = Math.ceil(REPEATS_WANTED / changed.length) - (evaluator.trials - 1);
  const matters = !beyondNoise && (difference < 0 || (difference > 0 && checksGains));
  const { repeats, reruns } = [now, then].some(trialsDiffer)
    ? { repeats: false, reruns: 0 }
    : matters || rounds <= 0
      ? await runAgain(evaluator, [now, then], changed, rounds)
      : { repeats: null, reruns: 0 };
  const direction = difference > 0 ? "gain" : "loss";
  return {
    revision,
    ...then.evaluation,
    ...flipsIn(results, before, after),
    ...test,
    verdict: difference === 0 ? "level" : beyondNoise || repeats ? direction : "unclear",
    beyondNoise,
    repeats,
    reruns,
  };
}

function marksOf({ evaluation }: MeasuredSide): number[] {
  return evaluation.results.map(({ score }) => score);
}

function trialsDiffer({ evaluation }: MeasuredSide): boolean {
  return evaluation.results.some(({ score, trials = [] }) =>
    trials.some((trial) => changeOf(score, markOf(trial)) !== 0),
  );
}

/** Runs the tasks that changed again on both sides, and stops at the first mark that differs. */
async function runAgain(
  evaluator: Evaluator,
  sides: readonly MeasuredSide[],
  changed: readonly number[],
  rounds: number,
): Promise<{ repeats: boolean; reruns: number }> {
  const found = { repeats: true, reruns: 0 };
  const check = async (side: MeasuredSide, at: number, round: number): Promise<void> => {
    if (!found.repeats) return;
    found.reruns++;
    const mark = await evaluator.markAgain(side, at, round);
    if (changeOf(side.evaluation.results[at]?.score ?? null, mark) !== 0) found.repeats = false;
  };
  for (let round = 0; round < rounds && found.repeats; round++)
    await Promise.all(
      changed.flatMap((at) =>
        sides.map((side) => evaluator.runner.inTurn(() => check(side, at, round))),
      ),
    );
  return found;
}
