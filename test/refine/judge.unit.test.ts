import fc from "fast-check";
import { expect, test } from "vitest";
import { functionModel } from "../../src/model/function.js";
import { noUsage } from "../../src/model/model.js";
import { inBatches } from "../../src/refine/batches.js";
import { judge } from "../../src/refine/judge.js";
import { byFullness } from "../../src/refine/pairs.js";
import { bullet } from "../support/runs.js";

const worded = (texts) => byFullness(texts.map((text, at) => bullet(`a-${at}`, text)));
const allPairs = (some) => some.flatMap((a, at) => some.slice(at + 1).map((b) => [a, b]));

test("a call shows each bullet once, and a verdict lands on the pair that it names", async () => {
  const texts = ["Run the slow tests nightly.", "Run the tests.", "Run the linter.", "Run it."];
  const prompts = [];
  const model = functionModel(({ user }) => {
    prompts.push(user);
    const [a, b] = texts.map((text) => new RegExp(`^(#\\d+) ${text}`, "m").exec(user)[1]);
    const pair = new RegExp(`^Pair (\\d+): A is ${a}, B is ${b}$`, "m").exec(user)[1];
    return { pairs: [{ pair, verdict: "duplicate" }] };
  }, noUsage());
  const options = { model, verdicts: {}, concurrency: 1, clean: String, warn: expect.fail };
  const { duplicates } = await judge(allPairs(await worded(texts)), options);
  expect(prompts).toHaveLength(1);
  for (const text of texts) expect(prompts[0].split(text)).toHaveLength(2);
  expect(duplicates.flat().map((each) => each.bullet.text)).toEqual(texts.slice(0, 2));
});

test("pairs that share bullets share a call, in whatever order they come", async () => {
  const bullets = await worded(Array.from({ length: 10 }, (_, at) => `${at} `.repeat(999)));
  const [first, second] = [bullets.slice(0, 5), bullets.slice(5)].map(allPairs);
  const batches = inBatches(first.flatMap((pair, at) => [pair, second[at]]));
  expect(batches.map((batch) => new Set(batch.flat()).size)).toEqual([5, 5]);
});

test("every pair is in exactly one call, of at most 40", async () => {
  const texts = Array.from({ length: 20 }, (_, at) => "word ".repeat(1 + at * 20));
  const pairs = allPairs(await worded(texts));
  fc.assert(
    fc.property(fc.shuffledSubarray(pairs), (some) => {
      const batches = inBatches(some);
      expect(batches.flat()).toHaveLength(some.length);
      expect(new Set(batches.flat()).size).toBe(some.length);
      expect(batches.filter(({ length }) => length === 0 || length > 40)).toEqual([]);
    }),
  );
});
