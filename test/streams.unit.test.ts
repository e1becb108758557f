import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { inGroups, mapInOrder, unlessEmpty } from "../src/streams.js";
import { openPipe } from "./support/pipe.js";

async function* each(items) {
  yield* items;
}

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

const UNBOUNDED = { shareOf: () => 0, gatherMs: 0 };

test("the last group is short, even if it is then empty", async () => {
  expect(await all(inGroups(each([1, 2, 3]), 2))).toEqual([[1, 2], [3]]);
  expect(await all(inGroups(each([1, 2]), 2))).toEqual([[1, 2], []]);
});

test("input that pauses gives a short group, and loses no later item", async () => {
  const pipe = openPipe();
  const groups = inGroups(pipe.items, 2, 1);
  pipe.write("a", "b", "c");
  expect((await groups.next()).value).toEqual(["a", "b"]);
  expect((await groups.next()).value).toEqual(["c"]);
  pipe.write("d", "e");
  expect((await groups.next()).value).toEqual(["d", "e"]);
  expect((await groups.next()).value).toEqual([]);
});

test("looking for a first item takes none away", async () => {
  expect(await unlessEmpty(each([]))).toBe(null);
  expect(await all(await unlessEmpty(each([1, 2])))).toEqual([1, 2]);
});

test("results keep the order of the input, and no more is read than there is room for", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(5)), fc.constantFrom(1, 2, 4), async (turns, room) => {
      const results = [];
      let read = 0;
      const work = async (count) => {
        const at = read++;
        expect(read - results.length).toBeLessThanOrEqual(room);
        for (let turn = 0; turn < count; turn++) await setImmediate();
        return at;
      };
      const limits = { shareOf: () => 1 / room, gatherMs: 60_000 };
      for await (const batch of mapInOrder(each(turns), work, limits)) results.push(...batch);
      expect(results).toEqual([...turns.keys()]);
    }),
  );
});

test("a failure of the work or of the input is thrown to whoever reads the results", async () => {
  const broken = () => Promise.reject(new Error("No work."));
  await expect(all(mapInOrder(each([1]), broken, UNBOUNDED))).rejects.toThrow("No work.");
  const input = (async function* () {
    yield 1;
    throw new Error("No input.");
  })();
  await expect(all(mapInOrder(input, async () => 1, UNBOUNDED))).rejects.toThrow("No input.");
});
