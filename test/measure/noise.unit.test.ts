import { expect, test } from "vitest";
import { pairedTest } from "../../src/measure/paired.js";
import { commandScorer } from "../../src/measure/score.js";
import { describeScore, scoreOf } from "../../src/measure/statistics.js";
import { taskSetOf } from "../../src/measure/tasks.js";
import { compare } from "../../src/workflows/measure/compare.js";
import { Evaluator } from "../../src/workflows/measure/evaluator.js";

/** Mulberry32. */
function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), 1 | state);
    bits = (bits + Math.imul(bits ^ (bits >>> 7), 61 | bits)) ^ bits;
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** `isRight` stands for the agent. It gets a task's place, and whether the playbook is the new one. */
async function compared(count, trials, isRight) {
  const rows = Array.from({ length: count }, (_, at) => ({ fields: { question: `${at}` } }));
  const runner = {
    inTurn: (call) => call(),
    attempt: async ({ question }, { text }) => ({
      correct: isRight(Number(question), text === "new"),
    }),
  };
  const evaluator = new Evaluator(runner, taskSetOf(rows, "t", {}), { trials });
  const [now, then] = [await evaluator.of({ text: "new" }), await evaluator.of({ text: "old" })];
  return compare(evaluator, now, then, { revision: "old", checksGains: false });
}

const RUNS = 400;

async function shareOfLosses(count, trials, rateOf) {
  const random = seeded(count * 31 + trials);
  let losses = 0;
  for (let run = 0; run < RUNS; run++) {
    const { verdict } = await compared(count, trials, (at, isNew) => random() < rateOf(at, isNew));
    if (verdict === "loss") losses++;
  }
  return losses / RUNS;
}

test.each([
  [1, 8],
  [3, 4],
  [5, 0],
])("one task lost by an exact agent is a loss: %i trials, %i reruns", async (trials, reruns) => {
  expect(await compared(30, trials, (at, isNew) => !(isNew && at === 4))).toMatchObject({
    verdict: "loss",
    beyondNoise: false,
    repeats: true,
    reruns,
  });
});

test("a gain, and a loss beyond noise, cost no more runs", async () => {
  expect(await compared(30, 1, (at, isNew) => isNew || at > 0)).toMatchObject({
    verdict: "unclear",
    reruns: 0,
  });
  expect(await compared(30, 1, (at, isNew) => !isNew || at > 5)).toMatchObject({
    verdict: "loss",
    reruns: 0,
  });
});

const NOISE = {
  "every task is a coin": () => 0.5,
  "one task is a coin": (at) => (at === 0 ? 0.5 : 1),
  "slips are rare": () => 0.97,
  "tasks differ": (at) => (at % 5) / 4,
};

test.each(Object.keys(NOISE))("with no true loss, few runs fail when %s", async (name) => {
  for (const count of [3, 20])
    for (const trials of [1, 2, 5])
      expect(await shareOfLosses(count, trials, NOISE[name])).toBeLessThanOrEqual(0.05);
});

test("a real loss of 20 points shows with more trials", async () => {
  const rateOf = (_, isNew) => (isNew ? 0.6 : 0.8);
  expect(await shareOfLosses(30, 1, rateOf)).toBeLessThan(0.5);
  expect(await shareOfLosses(30, 5, rateOf)).toBeGreaterThan(0.9);
});

test("the test of rewards is Student's, on each task's change", async () => {
  // The changes are -0.1, -0.2 and -0.3, so t is √12 with 2 degrees of freedom.
  expect(await pairedTest([0.9, 0.5, 0.4], [0.8, 0.3, 0.1])).toEqual({
    difference: expect.closeTo(-0.2),
    differenceInterval: [expect.closeTo(-0.4484, 3), expect.closeTo(0.0484, 3)],
    pValue: expect.closeTo(1 - Math.sqrt(12 / 14), 6),
  });
  expect((await pairedTest([0.1, 0.2], [0.3, 0])).difference).toBe(0);
});

test.each([
  ["even rewards", 0.5, (random) => random()],
  ["rare failures", 0.81, (random) => (random() < 0.1 ? 0 : 0.9)],
  ["skewed rewards", 0.2, (random) => random() ** 4],
])("the interval holds the true mean of %s", (_, mean, draw) => {
  const random = seeded(1);
  for (const length of [5, 30, 200]) {
    const held = Array.from({ length: RUNS }, () =>
      scoreOf(Array.from({ length }, () => draw(random))),
    ).filter(({ interval: [low, high] }) => low <= mean && mean <= high);
    expect(held.length / RUNS).toBeGreaterThan(0.92);
  }
});

test("a mean is not described as a count", () => {
  expect(describeScore(scoreOf([0.9, true, 0.5, null]))).toMatch(/^80% \(the mean of 3 tasks; /);
});

test("a scorer's reward is read among its other lines, and one that is no number is an error", async () => {
  const scored = (command) =>
    commandScorer(command, { cwd: ".", seconds: 60, env: { PATH: process.env.PATH } })({}, "");
  expect((await scored(`echo loading; echo '{"reward": 0}'; echo done`)).correct).toBe(false);
  for (const value of ['"0"', "null", "NaN"])
    await expect(scored(`echo '{"reward": ${value}}'`)).rejects.toThrow("not a number");
});
