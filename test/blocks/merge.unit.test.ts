import fc from "fast-check";
import { expect, test } from "vitest";
import { Draft } from "../../src/playbook/draft.js";
import { mergePlaybooks } from "../../src/playbook/merge.js";
import { parsePlaybook } from "../../src/playbook/parse.js";
import { BlockFile, refreshBlocks } from "../../src/render/block-file.js";
import { mergeBlockFiles } from "../../src/render/block-merge.js";
import { readNote, writeNote } from "../../src/render/block-note.js";
import { KnownWords } from "../../src/render/known-words.js";
import { visible } from "../../src/text/plain.js";

function withBlockOf(playbook, own = "# Ours\n") {
  const file = new BlockFile("CLAUDE.md", own, "default");
  file.note = { options: {} };
  refreshBlocks([file], parsePlaybook(playbook).bullets, 2);
  return file.text;
}

const PIECES = [
  "w",
  " ",
  "\n",
  "\n\n",
  "`",
  "@f",
  "<a",
  "::",
  "helpful=1 harmful=2 :: ",
  "## ",
  "\\",
];
const MORE = ["- [a-1] ", "<!-- ace:end default -->", "```", "$1", "é", "](", "=======", "&lt;"];
const words = fc
  .array(fc.constantFrom(...PIECES, ...MORE), { maxLength: 8 })
  .map((parts) => `x${parts.join("")}x`);
const section = fc.constantFrom("", "One", "Two @b", "Don't");
const edits = fc.array(
  fc.record({ kind: fc.constantFrom("add", "add", "drop", "move"), at: fc.nat(9), words, section }),
  { maxLength: 6 },
);

function edited(playbook, some, prefix) {
  const draft = new Draft(parsePlaybook(playbook));
  for (const [count, { kind, at, words: text, section }] of some.entries()) {
    const old = draft.bullets()[at];
    const fresh = { id: `${prefix}-${count}`, text, helpful: 0, harmful: 0, flags: [], tags: [] };
    if (kind === "add") draft.insert({ ...fresh, section });
    else if (old && kind === "drop") draft.delete(old.id);
    else if (old) draft.replace({ ...old, section });
  }
  return draft.toString();
}

test("a merge of two blocks says what the merged playbook says", () => {
  fc.assert(
    fc.property(edits, edits, edits, (first, left, right) => {
      const base = edited("", first, "a");
      const books = { base, ours: edited(base, left, "b"), theirs: edited(base, right, "c") };
      const each = (change) =>
        Object.fromEntries(Object.entries(books).map(([side, text]) => [side, change(text)]));
      const wanted = mergePlaybooks(each(parsePlaybook)).text;
      const { text, conflicts } = mergeBlockFiles(
        each((book) => withBlockOf(book)),
        "CLAUDE.md",
      );
      expect(conflicts).toEqual([]);
      expect(text.split("\n").sort()).toEqual(withBlockOf(wanted).split("\n").sort());
      const file = new BlockFile("CLAUDE.md", text, "default");
      refreshBlocks([file], parsePlaybook(wanted).bullets, 2);
      expect(file.saysOtherwise).toBe(false);
    }),
    { numRuns: 300 },
  );
});

test("no word that ace wrote is taken for typed text", () => {
  fc.assert(
    fc.property(edits, (some) => {
      const playbook = edited("", some, "a");
      const { bullets } = parsePlaybook(playbook);
      const { has } = new KnownWords().add(bullets);
      const file = new BlockFile("CLAUDE.md", withBlockOf(playbook), "default", has);
      refreshBlocks([file], bullets, 2);
      expect(file.found.typed).toEqual([]);
      expect(file.text).toBe(file.original);
    }),
    { numRuns: 500 },
  );
});

test("any option comes back from the comment line", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), words, (query, tag) => {
      const options = { query, tag: [tag, "none"], minConfidence: 0.5, counters: true };
      const line = writeNote({ options });
      expect(readNote(line).options).toEqual(options);
      expect(visible(line).split(/-->|\n/)).toHaveLength(2);
    }),
  );
  expect(readNote(writeNote({ options: {} }).replace("none", "--newer 1"))).toBeNull();
});

const ONE = "[a-1] Build with make.\n";
const merge = (base, ours, theirs) => mergeBlockFiles({ base, ours, theirs }, "CLAUDE.md");

test("the file's own text merges by line, and what either side typed in the block is kept", () => {
  const base = withBlockOf(ONE, "One\n\nTwo\n\nThree\n");
  const ours = base.replace("One", "Uno").replace("make.\n", "make.\nTyped.\n");
  const theirs = withBlockOf(`${ONE}\n[a-2] Lint.\n`, "One\n\nDos\n\nThree\n");
  expect(merge(base, ours, theirs)).toEqual({
    text: withBlockOf(`${ONE}\n[a-2] Lint.\n`, "Uno\n\nDos\n\nThree\n\nTyped.\n"),
    conflicts: [],
  });
});

test("a bullet's words and its scope merge apart", () => {
  const scoped = ONE.replace("] ", "] paths=web/**,*.{ts,tsx} :: ");
  const [base, ours, theirs, both] = [
    ONE,
    ONE.replace("make", "just"),
    scoped,
    scoped.replace("make", "just"),
  ].map((playbook) => withBlockOf(playbook));
  expect(merge(base, ours, theirs)).toEqual({ text: both, conflicts: [] });
});

test("two rewordings of one bullet, or of one line, conflict", () => {
  const [base, ours, theirs] = ["make", "just", "ninja"].map((tool) =>
    withBlockOf(ONE.replace("make", tool), `We like ${tool}.\n`),
  );
  const { text, conflicts } = merge(base, ours, theirs);
  expect(conflicts).toEqual(["prose", "a-1"]);
  expect(text).toContain(
    "<<<<<<< ours\n- [a-1] Build with just.\n=======\n- [a-1] Build with ninja.\n>>>>>>> theirs\n",
  );
});

test("a block that one side has deleted stays deleted", () => {
  const theirs = withBlockOf(`${ONE}\n[a-2] Lint.\n`);
  expect(merge(withBlockOf(ONE), "# Ours\n", theirs).text).toBe("# Ours\n");
});
