import { describe, expect, test } from "vitest";
import { effectsOf } from "../../src/effect/verdicts.js";
import { bullet } from "../support/runs.js";

const BULLETS = Array.from({ length: 30 }, (_, at) => bullet(`b-${at}`, `Advice ${at}.`));
const SEEDS = Array.from({ length: 50 }, (_, at) => at + 1);

function randomFrom(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** 2,000 runs under a holdout of 0.2. `gains` has the true effects, by id. */
function simulate(seed, { gains = {}, runsPerKey = 1, isKeyNoted = true } = {}) {
  const random = randomFrom(seed);
  const runs = [];
  for (let key = 0; key < 2000 / runsPerKey; key++) {
    const [shown, withheld] = [[], []];
    for (const { id } of BULLETS) (random() < 0.2 ? withheld : shown).push(id);
    const own = runsPerKey > 1 ? 0.1 + 0.8 * random() : 0.5;
    const rate = shown.reduce((sum, id) => sum + (gains[id] ?? 0), own);
    for (let at = 0; at < runsPerKey; at++)
      runs.push({
        source: { id: `${key}-${at}` },
        holdoutKey: isKeyNoted ? `key ${key}` : undefined,
        ...{ shown, withheld, success: random() < rate, worked: [], observations: [] },
      });
  }
  const effects = effectsOf({ bullets: BULLETS, changes: [], blocks: [], runs }, 2);
  return effects.map(({ verdict }) => verdict);
}

describe("in 50 simulations", () => {
  test("effects of 15 points are found nine times in ten, with the right sign", () => {
    const all = SEEDS.map((seed) => simulate(seed, { gains: { "b-0": 0.15, "b-1": -0.15 } }));
    const found = all.filter(([first, second]) => first === "helps" && second === "harms");
    expect(found.length).toBeGreaterThanOrEqual(45);
  });

  test.each([
    ["each run has a key of its own", {}],
    ["100 keys have success rates of their own", { runsPerKey: 20 }],
    ["those keys were not noted", { runsPerKey: 20, isKeyNoted: false }],
  ])("at most one in ten reports an effect that is not there, when %s", (_, options) => {
    const alarms = SEEDS.filter((seed) =>
      simulate(seed, options).some((verdict) => verdict !== "unknown"),
    );
    expect(alarms.length).toBeLessThanOrEqual(5);
  });
});
