import fc from "fast-check";
import { expect, test } from "vitest";
import { mergePlaybooks } from "../../src/playbook/merge.js";
import { parsePlaybook } from "../../src/playbook/parse.js";
import { playbookText } from "../support/arbitraries.js";
import { playbookOf } from "../support/runs.js";

const merge = (base, ours, theirs, options?) =>
  mergePlaybooks(
    { base: parsePlaybook(base), ours: parsePlaybook(ours), theirs: parsePlaybook(theirs) },
    options,
  );
const [ONE, TWO, THREE] = [1, 2, 3].map((n) => `[a-${n}] helpful=1 harmful=1 :: Text ${n}`);
const BASE = playbookOf(ONE, TWO);
const changed = (...pairs) => pairs.reduce((text, [from, to]) => text.replace(from, to), BASE);

test.each([
  [
    "counters add up, and stop at zero",
    changed(["1 harmful=1", "3 harmful=0"]),
    changed(["1 harmful=1", "2 harmful=0"]),
    changed(["1 harmful=1", "4 harmful=0"]),
  ],
  [
    "a deletion beats a vote and an edit",
    changed([ONE, "[a-1] helpful=5 harmful=1 :: New"]),
    playbookOf(TWO),
    playbookOf(TWO),
  ],
  ["so does ours", playbookOf(TWO), changed(["Text 1", "New"]), playbookOf(TWO)],
  [
    "text, flags and tags merge apart",
    changed([":: Text 1", "tags=x :: New"]),
    changed(["::", "pinned tags=y ::"]),
    changed([":: Text 1", "pinned tags=x,y :: New"]),
  ],
  [
    "additions go last, ours first",
    playbookOf(ONE, TWO, THREE),
    playbookOf(ONE, TWO, "[a-4] Four"),
    playbookOf(ONE, TWO, THREE, "[a-4] Four"),
  ],
  [
    "a restored bullet goes back to its place",
    changed(["Text 2", "New"]),
    playbookOf(ONE, THREE, TWO),
    playbookOf(ONE, THREE, TWO.replace("Text 2", "New")),
  ],
  [
    "a heading stays while it has bullets",
    playbookOf(ONE, TWO, THREE),
    "# Playbook\n",
    playbookOf(THREE),
  ],
  [
    "a heading goes with its last bullet",
    changed(["Text 2", "New"]),
    "# Playbook\n",
    "# Playbook\n",
  ],
  [
    "both add the same section",
    `${BASE}\n## New\n\n${THREE}\n`,
    `${BASE}\n## New\n\n[a-4] Four\n`,
    `${BASE}\n## New\n\n${THREE}\n\n[a-4] Four\n`,
  ],
  [
    "a renamed heading keeps our vote",
    changed(["helpful=1", "helpful=2"]),
    changed(["Strategies", "Tips"]),
    changed(["helpful=1", "helpful=2"], ["Strategies", "Tips"]),
  ],
  [
    "prose merges by line",
    `${changed(["# Playbook", "# Ours"])}\n${THREE}\n`,
    changed([ONE, `A note.\n\n${ONE}`]),
    `${changed(["# Playbook", "# Ours"], [ONE, `A note.\n\n${ONE}`])}\n${THREE}\n`,
  ],
  [
    "their reordering keeps our vote",
    changed(["helpful=1", "helpful=2"]),
    playbookOf(TWO, ONE),
    playbookOf(TWO, ONE.replace("helpful=1", "helpful=2")),
  ],
  [
    "our line endings stay",
    BASE.replaceAll("\n", "\r\n"),
    playbookOf(ONE, TWO, THREE),
    playbookOf(ONE, TWO, THREE).replaceAll("\n", "\r\n"),
  ],
])("%s", (_, ours, theirs, text) => {
  expect(merge(BASE, ours, theirs)).toEqual({ text, conflicts: [] });
});

test("only the bullet with two texts gets markers, and its counters still merge", () => {
  const [ours, theirs] = [
    changed(["Text 1", "Ours"]),
    changed(["1 harmful=1 :: Text 1", "2 harmful=1 :: Theirs"], ["Text 2", "New"]),
  ];
  const marked =
    "<<<<<<< ours\n[a-1] helpful=2 harmful=1 :: Ours\n=======\n[a-1] helpful=2 harmful=1 :: Theirs\n>>>>>>> theirs";
  expect(merge(BASE, ours, theirs)).toEqual({
    text: changed([ONE, marked], ["Text 2", "New"]),
    conflicts: ["a-1"],
  });
  expect(merge(BASE, changed(["Playbook", "A"]), changed(["Playbook", "B"])).conflicts).toEqual([
    "prose",
  ]);
});

test("an uncommitted edit outlasts a deletion", () => {
  expect(
    merge(BASE, changed(["Text 1", "Mine"]), playbookOf(TWO), { prefer: "ours" }).text,
  ).toContain("Mine");
});

test("with one side unchanged, the result has the other's bullets and prose", () => {
  const bullets = (text) =>
    parsePlaybook(text).bullets.toSorted((a, b) => a.id.localeCompare(b.id));
  const prose = (text) => (text.match(/Prose \d+|note \d+/g) ?? []).sort();
  fc.assert(
    fc.property(playbookText, playbookText, (base, other) => {
      expect(merge(base, other, base)).toEqual({ text: other, conflicts: [] });
      const { text, conflicts } = merge(base, base, other);
      expect([bullets(text), prose(text), conflicts]).toEqual([bullets(other), prose(other), []]);
    }),
    { numRuns: 500 },
  );
});
