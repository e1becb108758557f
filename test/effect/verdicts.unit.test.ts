import { describe, expect, test } from "vitest";
import { effectsOf } from "../../src/effect/verdicts.js";
import { observe } from "../../src/learn/observe/observe.js";
import { betweenGroups, chanceOfSoFew, findingsUpTo } from "../../src/statistics/differences.js";
import { bullet, failed, ran, runOf } from "../support/runs.js";

const ID = "tool-1";
const STAT = bullet(ID, 'Run `stat -f`, not `stat -c`, which fails with "illegal option -- c".');
const STUMBLES = [failed("stat -c %s a", "stat: illegal option -- c"), ran("stat -f %z a")];
const FOLLOWS = [ran("stat -f %z a")];
const HAD = { shown: [ID] };

const times = (count, steps, more = {}) =>
  Array.from({ length: count }, () => ({ steps, ...more }));

/** `taught` is how many of the first runs the bullet was learned from. With 0, a person wrote it. */
async function effectIn(logs, { taught = 1, advice = STAT, blocks = [] } = {}) {
  const runs = await Promise.all(
    logs.map(async (log, at) =>
      observe(await runOf({ task: `Task ${at}`, ...log }), { redactPatterns: [] }),
    ),
  );
  const sources = runs.slice(0, taught).map(({ source }) => source);
  const delta = { kind: "learn", ...(taught > 1 ? { sources } : { source: sources[0] }) };
  const ops = [{ op: "add", id: ID, signature: runs[0].observations[0]?.key }];
  const changes = taught > 0 ? [{ delta, ops, date: "2026-01-01" }] : [];
  return effectsOf({ bullets: [advice], changes, runs, blocks }, 2)[0];
}

describe("before and after", () => {
  test("a failure that recurred and then did not has stopped", async () => {
    const effect = await effectIn([...times(10, STUMBLES), ...times(10, FOLLOWS, HAD)]);
    expect(effect.verdict).toBe("stopped");
    expect(effect.summary).toBe("failed in 9 of 9 runs before, 0 of 10 since");
    expect(effect.failure.interval[1]).toBeLessThan(0);
  });

  test.each([
    ["a pattern", 5, 8],
    ["a person", 0, 9],
  ])("for the bullet of %s, the failures that it took are left out", async (_, taught, runs) => {
    const effect = await effectIn(times(10, STUMBLES), { taught });
    expect(effect.failure.before).toEqual({ runs, failed: runs });
  });

  test("a failure that happened once and never again has not stopped", async () => {
    const logs = [...times(1, STUMBLES), ...times(3, FOLLOWS), ...times(200, FOLLOWS, HAD)];
    expect((await effectIn(logs)).verdict).toBe("unknown");
  });

  test("being in the playbook is not enough", async () => {
    const effect = await effectIn([...times(10, STUMBLES), ...times(30, FOLLOWS)]);
    expect(effect.verdict).toBe("unknown");
    expect(effect.runs).toBe(0);
  });

  test("runs that could not have met the failure do not count, and `needs` is right", async () => {
    const logs = [...times(6, STUMBLES), ...times(50, [ran("make docs")], HAD)];
    const { verdict, needs } = await effectIn(logs);
    expect(verdict).toBe("unknown");
    expect(needs.under).toBe("prompt");
    const withMore = async (count) =>
      (await effectIn([...logs, ...times(count, FOLLOWS, HAD)])).verdict;
    expect(await withMore(needs.runs - 1)).toBe("unknown");
    expect(await withMore(needs.runs)).toBe("stopped");
  });

  test("a failure that goes on is ignored, even if it is somewhat rarer", async () => {
    const after = [...times(40, STUMBLES, HAD), ...times(20, FOLLOWS, HAD)];
    expect((await effectIn([...times(60, STUMBLES), ...after])).verdict).toBe("ignored");
  });

  const [SAME, OTHER] = ["stat -c %s a", "stat: unknown option -- c"];
  const QUIET = times(60, FOLLOWS, HAD);
  test.each([
    ["a few early slips", [...times(1, STUMBLES), ...times(3, STUMBLES, HAD), ...QUIET], "unknown"],
    [
      "an end before the bullet",
      [...times(12, STUMBLES), ...times(60, FOLLOWS), ...QUIET],
      "unknown",
    ],
    [
      "a failure that is back",
      [...times(12, STUMBLES), ...QUIET, ...times(10, STUMBLES, HAD)],
      "ignored",
    ],
    ["a new error", [...times(12, STUMBLES), ...times(12, [failed(SAME, OTHER)], HAD)], "ignored"],
    [
      "runs with no time, in any order",
      [...times(1, STUMBLES), ...QUIET, ...times(12, STUMBLES)],
      "stopped",
    ],
  ])("%s", async (_, logs, verdict) => {
    expect((await effectIn(logs)).verdict).toBe(verdict);
  });

  test("a check that keeps finding faults does not show a bullet to be ignored", async () => {
    const steps = [failed("make lint", "Found 2 errors."), ran("make fmt")];
    const advice = bullet(ID, "If `make lint` finds faults, run `make fmt` first.");
    const effect = await effectIn([...times(5, steps), ...times(9, steps, HAD)], { advice });
    expect(effect.failure.after.failed).toBe(9);
    expect(effect.verdict).toBe("unknown");
  });

  test("a block counts only while it held the bullet", async () => {
    const onDay = (day) => ({ time: `2026-02-0${day}T12:00:00Z`, steps: STUMBLES });
    const version = (day, ...ids) => ({
      time: Date.parse(`2026-02-0${day}`),
      words: new Map(ids.map((id) => [id, "Words."])),
    });
    const blocks = [[version(2, "other-1"), version(4, ID), version(7)]];
    const effect = await effectIn([1, 2, 3, 4, 5, 6, 7, 8].map(onDay), { blocks });
    expect(effect.failure.before.runs).toBe(2);
    expect(effect.failure.after.runs).toBe(3);
  });
});

describe("under a holdout", () => {
  const [GIVEN, KEPT] = [{ shown: [ID], withheld: [] }, { withheld: [ID] }];
  const scoring = (reward, side) => times(60, [ran("ls")], { outcome: { reward }, ...side });

  test("rewards count as numbers", async () => {
    const effect = await effectIn([...scoring(0.9, GIVEN), ...scoring(0.7, KEPT)], { taught: 0 });
    expect(effect.verdict).toBe("helps");
    expect(effect.holdout.difference).toBeCloseTo(0.2);
  });

  test("runs that were made with no holdout are not compared", async () => {
    const logs = [...scoring(0.5, GIVEN), ...scoring(0.5, KEPT), ...scoring(1, HAD)];
    const effect = await effectIn(logs, { taught: 0 });
    expect(effect.verdict).toBe("unknown");
    expect(effect.holdout.with.runs).toBe(60);
  });

  test("with no outcome, the bullet's own failure decides", async () => {
    const effect = await effectIn([...times(10, STUMBLES, KEPT), ...times(30, FOLLOWS, GIVEN)]);
    expect(effect.verdict).toBe("helps");
    expect(effect.summary).toMatch(/^failed in 0% of 30 runs with it, 100% of 10 runs without/);
  });
});

describe("the tests of a difference", () => {
  test("Fisher's gives the chance of the lady who tasted tea", () => {
    expect(chanceOfSoFew({ count: 4, total: 4 }, { count: 0, total: 4 })).toBeCloseTo(1 / 70, 9);
  });

  test("equal scores in groups of very different sizes are no difference", () => {
    expect(betweenGroups(Array(500).fill(1), Array(20).fill(1)).chance).toBe(1);
  });

  test("one finding lets in a weaker one", () => {
    expect(findingsUpTo([0.02, 0.5, 0.9, 0.7], 0.05)).toBeLessThan(0);
    expect(findingsUpTo([0.02, 0.5, 0.9, 0.001], 0.05)).toBe(0.02);
  });
});
