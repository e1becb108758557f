import fc from "fast-check";
import { remark } from "remark";
import { expect, test } from "vitest";
import { applyOps } from "../../src/playbook/apply.js";
import { Draft } from "../../src/playbook/draft.js";
import { fromJson } from "../../src/playbook/import/from-json.js";
import { fromText } from "../../src/playbook/import/from-text.js";
import { markdownBlocks } from "../../src/playbook/markdown-blocks.js";
import { mend } from "../../src/playbook/mend.js";
import { addOp } from "../../src/playbook/ops.js";
import { parsePlaybook, splitLines, writePlaybook } from "../../src/playbook/parse.js";
import { formatTrailer, readTrailers } from "../../src/playbook/trailer.js";
import { damaged, garbled, playbookText } from "../support/arbitraries.js";
import { bullet, playbookOf } from "../support/runs.js";

const garbledPlaybook = playbookText.chain(garbled);
const PLAYBOOK = playbookOf("[str-1] One", "[str-2] helpful=1 harmful=0 :: Two", "[str-3] Three");
const DELTA = {
  v: 1,
  id: "0123456789ab",
  playbook: "default",
  kind: "edit",
  ops: [
    addOp(bullet("str-4", "Four", { helpful: 2, flags: ["held"], tags: ["a"] })),
    {
      op: "update",
      id: "str-1",
      text: "Uno",
      section: "Code",
      tags: ["b"],
      before: { text: "One" },
    },
    { op: "vote", id: "str-2", helpful: 10 ** 15 - 2, harmful: 0 },
    { op: "merge", id: "str-4", from: ["str-2"], bullets: [] },
    { op: "remove", id: "str-3", reason: "prune", bullet: bullet("str-3", "Three") },
  ],
};

/** Whatever the ops are, the file that they leave reads back as the bullets that they made. */
function expectSafeToApply(ops) {
  const draft = new Draft(parsePlaybook(PLAYBOOK));
  const { applied, refused } = applyOps(draft, ops);
  expect(applied.length + refused.length).toBe(ops.length);
  expect(parsePlaybook(draft.toString())).toMatchObject({ bullets: draft.bullets(), problems: [] });
  expect(readTrailers(formatTrailer({ ...DELTA, ops: applied })).unread).toEqual([]);
}

test("a line that opens with an id is a bullet or a problem, unless a fence or comment hides it", () => {
  fc.assert(
    fc.property(garbledPlaybook, (source) => {
      const playbook = parsePlaybook(source);
      expect(writePlaybook(playbook)).toBe(source);
      if (/```|<!--(?! note \d+ -->)/.test(source)) return;
      const read = [...playbook.sections.flatMap(({ blocks }) => blocks), ...playbook.problems];
      const opening = splitLines(source).flatMap((line, at) =>
        /^(?:- )?\[[a-z]+-\d+\] /.test(line) ? at + 1 : [],
      );
      expect(read.map(({ line }) => line)).toEqual(expect.arrayContaining(opening));
    }),
    { numRuns: 150 },
  );
});

test("mending and importing a garbled playbook lose no bullet", () => {
  fc.assert(
    fc.property(garbledPlaybook, (source) => {
      const playbook = parsePlaybook(source);
      const ids = expect.arrayContaining(playbook.bullets.map(({ id }) => id));
      expect(parsePlaybook(mend(playbook, []).text).bullets.map(({ id }) => id)).toEqual(ids);
      const { bullets } = fromText(source);
      expect(bullets.map(({ id }) => id)).toEqual(ids);
      expectSafeToApply(bullets.map((each) => addOp(each)));
    }),
  );
});

test("damaged JSON is imported whole, or not at all", () => {
  const entries = [bullet("new-1", "One", { tags: ["a"], status: "ok" }), bullet("new-2", "Two")];
  fc.assert(
    fc.property(damaged(entries), (json) => {
      const bullets = fromJson(json)?.bullets ?? [];
      expect([0, json.length]).toContain(bullets.length);
      expectSafeToApply(bullets.map((each) => addOp(each)));
    }),
    { numRuns: 150 },
  );
});

test("a damaged trailer is read or reported, spares its neighbours, and cannot break a playbook", () => {
  const json = fc.oneof(damaged(DELTA).map(JSON.stringify), garbled(JSON.stringify(DELTA)));
  fc.assert(
    fc.property(json, (text) => {
      fc.pre(text.startsWith("{") && !text.includes("Ace-Delta:"));
      const whole = formatTrailer(DELTA);
      const { deltas, unread } = readTrailers(`${whole}\nAce-Delta: ${text}\n${whole}\n`);
      expect([deltas[0], deltas.at(-1), deltas.length + unread.length]).toEqual([DELTA, DELTA, 3]);
      expectSafeToApply(deltas[1].ops);
    }),
    { numRuns: 150 },
  );
});

test("Markdown that is read in pieces has the blocks that it has when read whole", () => {
  const line = fc.constantFrom(
    "",
    "",
    "- a",
    "* b",
    "  - c",
    "2. d",
    "text",
    "  more",
    "# H",
    "```",
    "> q",
    "<!--",
    "-->",
  );
  const stretches = fc.array(fc.tuple(line, fc.constantFrom(1, 1, 1, 1, 2, 90)), {
    minLength: 20,
    maxLength: 30,
  });
  fc.assert(
    fc.property(stretches, (some) => {
      const lines = some.flatMap(([text, times]) => Array(times).fill(text));
      const whole = remark()
        .parse(lines.join("\n"))
        .children.flatMap((node) => (node.type === "list" ? node.children : node));
      expect(
        [...markdownBlocks(lines)].map(({ type, line, endLine }) => [type, line, endLine]),
      ).toEqual(whole.map(({ type, position }) => [type, position.start.line, position.end.line]));
    }),
    { numRuns: 3 },
  );
});
