import fc from "fast-check";
import { expect, test } from "vitest";
import { parsePlaybook, writePlaybook } from "../../src/playbook/parse.js";
import { hostileText, playbookText } from "../support/arbitraries.js";

const textsIn = (source) => parsePlaybook(source).bullets.map(({ text }) => text);

test("reads counters, flags, tags and the section", () => {
  const { bullets } = parsePlaybook(
    "## Mistakes\n\n[mis-07] helpful=3 harmful=1 pinned mine tags=db,deploy :: Use a :: b.\n",
  );
  expect(bullets).toEqual([
    {
      id: "mis-07",
      section: "Mistakes",
      text: "Use a :: b.",
      helpful: 3,
      harmful: 1,
      flags: ["pinned", "mine"],
      tags: ["db", "deploy"],
    },
  ]);
});

test.each([
  ["no counters", "[a-1] One\n[a-2] Use std::vector\n", ["One", "Use std::vector"]],
  ["a list marker", "- [a-1] helpful=0 harmful=0 :: One\n* [a-2] Two\n", ["One", "Two"]],
  ["indented lines", "[a-1] One\n  ```\n    x\n\n  ```\n\nProse\n", ["One\n```\n  x\n\n```"]],
  ["unindented lines", "[a-1] One\ntwo\n\nProse\n", ["One\ntwo"]],
  [
    "an unbalanced fence",
    "[a-1] End with ```\n```\n[a-2] Two\n\n```\n[a-3] Three\n```\n",
    ["End with ```\n```", "Two"],
  ],
  [
    "a fence that a blank line cuts",
    "[a-1] Do\n```\nx\n\ny\n```\n[a-2] Two\n```\n",
    ["Do\n```\nx", "Two\n```"],
  ],
  ["a heading straight after", "[a-1] One\n## Next\n[a-2] Two", ["One", "Two"]],
  ["a heading that looks like counters", "## helpful=1 :: x\n[a-1] One\n", ["One"]],
  ["a bullet in a comment", "<!--\n[a-1] Off\n-->\n[a-2] On\n", ["On"]],
  ["a comment that is never closed", "<!-- oops\n\n[a-1] One --> two\n", ["One --> two"]],
  ["links and checkboxes", "[rfc-7](https://example.com)\n\n- [x] done\n\n[rfc-7]: x\n", []],
  ["old Mac line endings", "[a-1] One\r[a-2] Two\r", ["One", "Two"]],
])("reads %s", (_, source, texts) => {
  expect(textsIn(source)).toEqual(texts);
  expect(parsePlaybook(source).problems).toEqual([]);
});

test.each([
  "[a-2] helpful=x harmful=0 :: Bad counter",
  "[a-2] helpful=1 harmful=0 No divider",
  "[a-2 helpful=1 harmful=0 :: No bracket",
  "[nodigits] helpful=1 harmful=0 :: Bad id",
  "[a-2]No space",
  "\x1b[31m[a-2] Coloured\x1b[0m",
  "[a-2] helpful=1 harmful=0 ::",
])("reports %j with its line, and reads the rest", (line) => {
  const source = `[a-1] One\n${line}\n[a-3] Three\n`;
  expect(parsePlaybook(source).problems).toMatchObject([{ line: 2, kind: "broken-line" }]);
  expect(textsIn(source)).toEqual(["One", "Three"]);
});

test("reports a repeated id and a conflict", () => {
  const { problems } = parsePlaybook(
    "[a-1] One\n[a-1] Two\n<<<<<<< ours\n[a-2] A\n=======\n[a-2] B\n>>>>>>> theirs\n",
  );
  expect(problems).toMatchObject([
    { line: 2, kind: "duplicate-id" },
    { line: 3, kind: "conflict-marker" },
  ]);
});

test("writes back every byte of any text", () => {
  const anyText = fc.oneof(playbookText, hostileText, fc.string({ unit: "binary" }));
  fc.assert(
    fc.property(fc.array(anyText, { maxLength: 3 }), (parts) => {
      expect(writePlaybook(parsePlaybook(parts.join("")))).toBe(parts.join(""));
    }),
    { numRuns: 1000 },
  );
});
