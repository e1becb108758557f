import { expect, test } from "vitest";
import { prompt, tieredPrompt } from "../../src/render/prompt.js";
import { withoutRendered } from "../../src/text/rendered.js";
import { bullet } from "../support/runs.js";

const under = (section, id, text) => ({ ...bullet(id, text), section });
const drop = under("Never", "a-1", "Drop the orders table.");
const backUp = under("Always", "a-2", "Back up the orders first.");
const loose = under("", "a-3", "Keep invoices for ten years.");

const tiers = (base, now, options = {}) =>
  tieredPrompt({ base, now, changedAt: (each) => now.indexOf(each) }, options).text;
const headingOver = (text, { id }) =>
  text
    .slice(0, text.lastIndexOf(`[${id}]`))
    .match(/^#+ .*/gm)
    ?.at(-1);

test("a newer bullet has its heading", () => {
  expect(headingOver(tiers([backUp], [backUp, drop]), drop)).toBe("### Never");
});

test("a newer bullet with no section is not under the heading before it", () => {
  expect(headingOver(tiers([], [drop, loose]), loose)).toBe("### (no section)");
});

test("a query does not put a bullet with no section under a heading", () => {
  const { text } = prompt([loose, drop], { query: "drop the orders table invoices" });
  expect(text).toMatch(/\[a-3\].*## Never\n\[a-1\]/s);
});

test("a bullet that moved is given again under its new heading", () => {
  const text = tiers([{ ...drop, section: "Always" }], [drop]);
  expect(headingOver(text, drop)).toBe("### Never");
});

test("at no budget does a bullet stand under another's heading", () => {
  const now = [loose, backUp, drop, under("Never", "a-4", "Delete old invoices and orders.")];
  for (const base of [[], now, [{ ...drop, section: "Always" }]])
    for (let tokens = 20; tokens < 120; tokens++) {
      const text = tiers(base, now, { room: { tokens }, query: "orders" });
      for (const each of now.filter(({ id, section }) => section && text.includes(`[${id}]`)))
        expect(headingOver(text, each)).toContain(`# ${each.section}`);
    }
});

test("a bullet that the query adds has its heading", () => {
  const long = under("Never", "a-9", `Drop ${"the big orders table, ".repeat(30)}ever.`);
  const text = tiers([long], [long], { room: { tokens: 235 }, query: "orders" });
  expect(text).toContain("a-9\n### Never\n[a-9]");
});

test("the headings are known in a log as part of the playbook", () => {
  expect(withoutRendered(tiers([], [drop, loose])).trim()).toBe("");
});
