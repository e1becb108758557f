import { expect, test } from "vitest";
import { fromText } from "../../src/playbook/import/from-text.js";
import { CITE_LINE } from "../../src/text/rendered.js";

const textsOf = (source) => fromText(source).bullets.map(({ text }) => text);
const LONG = "These steps matter a great deal. ".repeat(7);

test.each([
  "Ask which app is meant. Then read its guide.\n- web/GUIDE.md\n- api/GUIDE.md",
  "Some folders are generated.\n- `dist/` (the bundle)\n- `schema/`",
  `${LONG}Before a release:\n1. Bump the version in both files.\n2. Tag the commit.`,
  "Check the types after each change:\n```sh\nnpx tsc\n```",
  "Run the tests first.\n```sh\nmake test\n```",
  "Build it with:\n`make all`",
  "Never call `eval`.\nInstead parse the text.",
])("%j is one bullet, with or without a blank line", (text) => {
  expect(textsOf(text)).toEqual([text]);
  expect(textsOf(text.replace("\n", "\n\n"))).toEqual([text]);
});

test("items that stand alone stay apart from the paragraph above them", () => {
  expect(textsOf("Keep it simple.\n\n- Use tabs\n- Name things for what they do")).toEqual([
    "Keep it simple.",
    "Use tabs",
    "Name things for what they do",
  ]);
});

test("bare paths stay with their heading", () => {
  expect(textsOf("## Read first\n- docs/a.md\n- docs/b.md")).toEqual([
    "Read first:\n- docs/a.md\n- docs/b.md",
  ]);
});

test.each([
  "Squash the commits before a merge.",
  "When a test is slow, mark it so.",
  "Every change must have a test.",
  "**IMPORTANT**: Use `uv` for packages.",
  "提交前必须运行测试。",
])("the paragraph %j is a rule", (text) => {
  expect(textsOf(`# App\n\n${text}\n`)).toEqual([text]);
});

test.each([
  "This file gives context to coding agents.",
  "This ensures that builds don't break.",
  "The app is a shop. It has a cart and a mailer.",
  "Here is an example:\n\n```js\nrun();\n```",
  "You must follow these rules:\n\n## Next",
  "| Command | Use |\n| --- | --- |\n| `make` | Always run it |",
])("%j is counted and left out", (text) => {
  const { bullets, otherLines } = fromText(text);
  expect(bullets).toEqual([]);
  expect(otherLines).toBeGreaterThan(0);
});

test("a playbook's paragraphs stay out, and those beside a rendered playbook come in", () => {
  expect(textsOf("Never edit ids.\n\n[a-1] One")).toEqual(["One"]);
  const block = `<!-- ace:begin default -->\n${CITE_LINE}\n\n- [a-1] One\n<!-- ace:end default -->`;
  expect(textsOf(`Use tabs here.\n\n${block}`)).toEqual(["Use tabs here.", "One"]);
});

test.each([
  ["globs: *.ts, src/**/*.{js,jsx}\nalwaysApply: false", "For `*.ts`, `src/**/*.{js,jsx}`: "],
  ['globs: ["a/**", "b/**"]', "For `a/**`, `b/**`: "],
  ['paths:\n  - "a/**"\n  - b/**', "For `a/**`, `b/**`: "],
  ['applyTo: "**"', ""],
  ["globs: *.ts\nalwaysApply: true", ""],
  ["globs:\nalwaysApply: false", ""],
])("the front matter %j gives the rules their scope", (settings, scope) => {
  const text = `---\ndescription: "Naming"\n${settings}\n---\nNamen sind immer englisch.\n`;
  expect(fromText(text.replaceAll("\n", "\r\n"))).toMatchObject({
    bullets: [{ section: "Naming", text: `${scope}Namen sind immer englisch.` }],
    otherLines: 0,
  });
});
