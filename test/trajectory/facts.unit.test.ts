import { expect, test } from "vitest";
import { CITE_LINE } from "../../src/text/rendered.js";
import { assistant, runOf } from "../support/runs.js";

const read = async (fields) => (await runOf({ task: "Work", ...fields })).trajectory;
const RENDERED = `${CITE_LINE}\n\n## Tool use\n[tool-1] One, unlike [tool-9] here.\n[tool-2] Two.\n\nWork on [bug-3] now.`;

test.each([
  "2026-03-02T09:00:00+01:00",
  "2026-03-02 08:00:00",
  1772438400,
  1772438400000,
  "1772438400000000000",
])("the time %j", async (time) => {
  expect((await read({ time })).time).toBe("2026-03-02T08:00:00.000Z");
});

test("tools are known by their names", async () => {
  const tools = ["ls", { name: "cat" }, { type: "function", function: { name: "rm" } }];
  expect((await read({ tools })).tools).toEqual(["ls", "cat", "rm"]);
});

test("a playbook in the prompt gives `shown`, and one that the agent repeats does not", async () => {
  expect((await read({ task: RENDERED })).shown).toEqual(["tool-1", "tool-2"]);
  expect((await read({ steps: [assistant(RENDERED)] })).shown).toBeUndefined();
});
