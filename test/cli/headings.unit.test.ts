import { expect, test } from "vitest";
import { standingAlone } from "../../src/playbook/forbidding.js";
import { fromText } from "../../src/playbook/import/from-text.js";
import { mend } from "../../src/playbook/mend.js";
import { parsePlaybook } from "../../src/playbook/parse.js";
import { sectionsOf } from "../../src/playbook/sections.js";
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

test("an imported item keeps a forbidding heading that is not its nearest", () => {
  const { bullets } = fromText(
    "# Dos and don'ts\n## Never\n### Data\n- Drop a table\n## Style\n### Names\n- Use nouns\n",
  );
  expect(bullets.map(({ section }) => section)).toEqual(["Never: Data", "Names"]);
});

test.each([
  ["### Never", "Never: Drop a table"],
  ["Do not run:", "Do not run: Drop a table"],
  ["### Tables", "Drop a table"],
])("an item under %j keeps its meaning when it is given an id", (above, text) => {
  const playbook = parsePlaybook(`## Data\n\n${above}\n\n- Drop a table\n`);
  const mended = parsePlaybook(mend(playbook, sectionsOf(playbook)).text);
  expect(mended.bullets[0].text).toBe(text);
});

test("a bullet in a list without headings starts with a forbidding one", () => {
  expect(standingAlone(drop).text).toBe("Never: Drop the orders table.");
  expect(standingAlone(backUp)).toBe(backUp);
});
