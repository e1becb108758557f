import fc from "fast-check";
import { expect, test } from "vitest";
import { applyOps } from "../../src/playbook/apply.js";
import { Draft } from "../../src/playbook/draft.js";
import { newBulletId } from "../../src/playbook/ids.js";
import { opsBetween } from "../../src/playbook/ops.js";
import { parsePlaybook, splitLines, writePlaybook } from "../../src/playbook/parse.js";
import { bulletText, playbookText, sectionName } from "../support/arbitraries.js";
import { bullet, playbookOf } from "../support/runs.js";

const apply = (source, ops, survivors?) => {
  const draft = new Draft(parsePlaybook(source));
  const result = applyOps(draft, ops, survivors);
  return { ...result, text: draft.toString(), next: parsePlaybook(draft.toString()) };
};
const TWO = playbookOf(
  "[str-1] helpful=2 harmful=0 :: One",
  "[str-2] helpful=1 harmful=3 tags=a :: Two",
);

test("a section appears with its first bullet, and goes with its last", () => {
  const added = apply("# Playbook\n", [
    { op: "add", id: "mis-1", section: "Common mistakes", text: "A\nB" },
  ]);
  expect(added.text).toBe(
    "# Playbook\n\n## Common mistakes\n\n[mis-1] helpful=0 harmful=0 :: A\n  B\n",
  );
  const removed = apply(added.text, [
    { op: "remove", id: "mis-1", reason: "prune", bullet: bullet("mis-1", "") },
  ]);
  expect(removed.text).toBe("# Playbook\n");
  expect(removed.applied[0].bullet.text).toBe("A\nB");
});

test("a merge sums the counters, and a later vote goes to the survivor", () => {
  const merged = apply(TWO, [{ op: "merge", id: "str-1", from: ["str-2"], bullets: [] }]);
  expect(merged.text).toBe(playbookOf("[str-1] helpful=3 harmful=3 :: One"));
  const voted = apply(
    merged.text,
    [{ op: "vote", id: "str-2", helpful: 1, harmful: -9 }],
    new Map([["str-2", "str-1"]]),
  );
  expect(voted.applied).toEqual([{ op: "vote", id: "str-1", helpful: 1, harmful: -3 }]);
});

test("an update changes tags beside those that someone else added", () => {
  const { next } = apply(TWO, [{ op: "update", id: "str-2", tags: ["b"], before: { tags: [] } }]);
  expect(next.bullets[1].tags).toEqual(["a", "b"]);
});

test.each([
  [{ op: "vote", id: "str-9", helpful: 1, harmful: 0 }, "no such bullet"],
  [{ op: "add", id: "str-1", section: "S", text: "Again" }, "the id is taken"],
  [{ op: "add", id: "x]\n## y-1", section: "S", text: "T" }, "not a valid id"],
  [{ op: "add", id: "str-3", section: "S", text: "T", tags: ["a :: b"] }, "cannot be a tag"],
  [{ op: "add", id: "str-3", section: "S", text: "x".repeat(20_001) }, "limit of 20000"],
  [{ op: "update", id: "str-1", text: "New", before: { text: "Older" } }, "changed since"],
])("refuses an op that does not fit, and applies the rest: %#", (op, reason) => {
  const { refused, applied } = apply(TWO, [
    op,
    { op: "vote", id: "str-2", helpful: 1, harmful: 0 },
  ]);
  expect(refused[0].reason).toContain(reason);
  expect(applied).toHaveLength(1);
});

test("any text is added as exactly one bullet, and no other line changes", () => {
  fc.assert(
    fc.property(playbookText, bulletText, sectionName, (source, text, section) => {
      const before = parsePlaybook(source);
      const { next } = apply(writePlaybook(before), [{ op: "add", id: "new-1", section, text }]);
      expect(writePlaybook(before)).toBe(source);
      expect(next.problems).toEqual([]);
      expect(next.bullets.find(({ id }) => id === "new-1")).toEqual(
        bullet("new-1", text, { section }),
      );
      expect(next.bullets.filter(({ id }) => id !== "new-1")).toEqual(before.bullets);
      const lines = splitLines(writePlaybook(next) + next.eol).values();
      const kept = splitLines(source.trimEnd()).every((line) => {
        for (let other = lines.next(); !other.done; other = lines.next())
          if (other.value.startsWith(line)) return true;
        return false;
      });
      expect(kept).toBe(true);
    }),
    { numRuns: 500 },
  );
});

test("a vote changes one line, and taking it back restores the counters", () => {
  fc.assert(
    fc.property(playbookText, fc.nat(), (source, pick) => {
      const { bullets } = parsePlaybook(source);
      fc.pre(bullets.length > 0);
      const { id } = bullets[pick % bullets.length];
      const { text } = apply(source, [{ op: "vote", id, helpful: 1, harmful: 0 }]);
      const [before, after] = [splitLines(source), splitLines(text)];
      expect(after).toHaveLength(before.length);
      expect(after.filter((line, at) => line !== before[at])).toHaveLength(1);
      expect(apply(text, [{ op: "vote", id, helpful: -1, harmful: 0 }]).next.bullets).toEqual(
        bullets,
      );
    }),
  );
});

test("the ops between two playbooks lead from one to the other", () => {
  const sorted = ({ bullets }) => bullets.toSorted((a, b) => a.id.localeCompare(b.id));
  fc.assert(
    fc.property(playbookText, playbookText, (from, to) => {
      const [before, after] = [parsePlaybook(from), parsePlaybook(to)];
      expect(
        sorted(apply(writePlaybook(before), opsBetween(before.bullets, after.bullets)).next),
      ).toEqual(sorted(after));
    }),
  );
});

test("an id comes from the text, and steps on when it is taken", () => {
  const id = newBulletId("str", "Some advice", () => false);
  expect(id).toMatch(/^str-\d{8}$/);
  expect(newBulletId("str", "some  advice", () => false)).toBe(id);
  expect(Number(newBulletId("str", "Some advice", (each) => each === id).slice(4))).toBe(
    Number(id.slice(4)) + 1,
  );
});
