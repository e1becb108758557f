import fc from "fast-check";
import { expect, test } from "vitest";
import { redactTrajectory } from "../../src/learn/redact-run.js";
import { isWithheld } from "../../src/render/holdout.js";
import { idsInBlock } from "../../src/render/managed-block.js";
import { prompt, tieredPrompt } from "../../src/render/prompt.js";
import { bullet } from "../support/runs.js";

test("each bullet is withheld from its share of keys, whatever happens to another", () => {
  const keys = Array.from({ length: 10_000 }, (_, at) => `run-${at}`);
  const shareWithout = (...bullets) =>
    keys.filter((key) => bullets.every((each) => isWithheld(each, { share: 0.2, key }))).length /
    keys.length;
  const [one, two] = [bullet("a-1", "One"), bullet("a-2", "Two")];
  expect(Math.abs(shareWithout(one) - 0.2)).toBeLessThan(0.015);
  expect(Math.abs(shareWithout(two) - 0.2)).toBeLessThan(0.015);
  expect(Math.abs(shareWithout(one, two) - 0.04)).toBeLessThan(0.008);
  expect(shareWithout({ ...one, flags: ["pinned"] })).toBe(0);
});

test("a prompt loses the withheld bullets, their old words and their names, and gains nothing", () => {
  const row = fc.record({
    section: fc.constantFrom("", "Money", "Post"),
    word: fc.constantFrom("apples", "bridges"),
    age: fc.constantFrom("old", "reworded", "new"),
    isGone: fc.boolean(),
  });
  const options = fc.record({
    query: fc.constantFrom(undefined, "apples"),
    room: fc.record({ tokens: fc.option(fc.integer({ min: 30, max: 200 }), { nil: undefined }) }),
  });
  const idsIn = (text) => [...new Set(text.match(/\ba-\d+/g))].sort();
  fc.assert(
    fc.property(fc.array(row, { maxLength: 16, size: "max" }), options, (rows, wanted) => {
      const now = rows.map(({ section, word }, at) =>
        bullet(`a-${at}`, `Count ${word}.`, { section }),
      );
      const base = now.flatMap((each, at) =>
        rows[at].age === "new" ? [] : rows[at].age === "old" ? each : { ...each, text: "Before." },
      );
      const gone = new Set(now.filter((_, at) => rows[at].isGone).map(({ id }) => id));
      for (const whole of [
        prompt(now, wanted),
        tieredPrompt({ base, now, changedAt: () => 0 }, wanted),
      ]) {
        const kept = whole.shown.map(({ id }) => id).filter((id) => !gone.has(id));
        expect(whole.without(new Set())).toBe(whole.text);
        expect(idsIn(whole.without(gone))).toEqual(kept.sort());
        expect(whole.without(gone).length).toBeLessThanOrEqual(whole.text.length);
        if (kept.length === 0) expect(whole.without(gone)).toBe("");
      }
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("only this playbook's block supplies its bullets", () => {
  const block = (name, id) =>
    `<!-- ace:begin ${name} -->\r\n- [${id}] Text\r\n<!-- ace:end ${name} -->`;
  const text = [block("other", "a-1"), block("default", "a-2"), "- [a-3] Outside"].join("\r\n");
  expect(idsInBlock(text, "default")).toEqual(["a-2"]);
});

test("a pattern in the config changes no id and no key's hash", async () => {
  const given = { shown: ["a-00001"], withheld: ["a-00002"], holdoutKey: "123456abcdef" };
  const redaction = { patterns: [String.raw`\d{5}`], cwd: "." };
  const clean = (fields) => redactTrajectory({ format: "ace", steps: [], ...fields }, redaction);
  expect(await clean(given)).toMatchObject(given);
  expect(
    JSON.stringify(await clean({ withheld: ["zip 90210"], holdoutKey: "90210" })),
  ).not.toContain("90210");
});
