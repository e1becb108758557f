import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { APPLES, BRIDGES, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const ID = "str-00001";
const TEXT = "Run the linter before a commit.";
const SECRET = `ghp_${"a1B2".repeat(9)}`;
const START = `## Strategies\n\n[${ID}] helpful=3 harmful=1 :: ${TEXT}\n\n[str-00002] helpful=0 harmful=0 :: Keep commits small.\n`;
const bulletIn = async (box, id = ID) => (await box.json(["list"])).find((each) => each.id === id);

async function withEditor(script) {
  const box = await Sandbox.withPlaybook(START);
  box.write("../my editor.sh", script);
  return box.at(".", { VISUAL: "", EDITOR: `sh '${box.path("../my editor.sh")}' --wait` });
}
const keptFile = (stderr) => /kept in (.*)/.exec(stderr)[1];

describe.concurrent("edit", () => {
  test("is one delta that keeps the id and the votes, and that revert undoes", async () => {
    const box = await Sandbox.withPlaybook(START);
    const before = await bulletIn(box);
    const changes = ["--text", "Lint first.", "--section", "Git", "--tag", "a,b", "--pin"];
    const { commit } = await box.json(["edit", `[${ID}]`, ...changes, "--paths", "./api/"]);
    expect(await bulletIn(box)).toMatchObject({
      text: "Lint first.",
      section: "Git",
      tags: ["a", "b"],
      flags: ["pinned", "paths=api/**"],
      helpful: 3,
      harmful: 1,
    });
    expect(box.trailers().map(({ kind, ops }) => [kind, ops.length])).toEqual([["edit", 1]]);
    expect(await box.ok(["show", ID])).toContain(commit.slice(0, 7));
    expect(await box.ok(["log"])).toContain(commit.slice(0, 7));
    expect(await box.ok(["diff", "HEAD~1"])).toContain("Lint");
    await box.ok(["revert", commit]);
    expect(await bulletIn(box)).toEqual(before);
  });

  test("replaces and clears tags and paths, and leaves alone what is not named", async () => {
    const box = await Sandbox.withPlaybook(START);
    await box.ok(["edit", ID, "--tag", "a", "--paths", "a/**,*.{ts,tsx}", "--pin"]);
    await box.ok(["edit", ID, "--tag", "b"]);
    expect(await bulletIn(box)).toMatchObject({
      tags: ["b"],
      flags: ["pinned", "paths=a/**,*.{ts,tsx}"],
    });
    await box.ok(["edit", ID, "--tag", "", "--paths", "", "--no-pin"]);
    expect(box.read()).toBe(START);
    await box.ok(["edit", ID, "--tag", "a", "--paths", "a/"]);
    await box.ok(["edit", ID, "--no-tag", "--no-paths"]);
    expect(box.read()).toBe(START);
  });

  test("commits nothing on a dry run, or when nothing differs", async () => {
    const box = await Sandbox.withPlaybook(START);
    const head = box.head();
    expect(await box.ok(["edit", ID, "--text", "Lint first.", "--dry-run"])).toContain("Dry run");
    expect(await box.ok(["edit", ID, "--text", TEXT])).toBe(`[${ID}] is unchanged.\n`);
    expect(box.head()).toBe(head);
  });

  test.each([
    [["--text", " "], "the text is empty"],
    [["--text", "x".repeat(100_000)], "over the limit"],
    [["--text", `Use ${SECRET}.`], "secret"],
    [["--text", "keep commits small."], "str-00002 says this already"],
    [["--section", " "], "the section has no name"],
    [["--tag", "two words"], "cannot be a tag"],
    [["--paths", "../up"], "cannot be a scope"],
    [["--no-text"], "--text"],
  ])("refuses case %#", async (args, said) => {
    const box = await Sandbox.withPlaybook(START);
    const { status, stderr } = await box.ace(["edit", ID, ...args]);
    expect(stderr).toContain(said);
    expect(stderr).not.toContain("bug in ace");
    expect(status).not.toBe(0);
    expect(box.read()).toBe(START);
  });

  test("holds a lesson that says the opposite, unless a person has edited that one", async () => {
    const box = await Sandbox.withPlaybook(START);
    await box.ok(["learn"], [teaching(APPLES), teaching(BRIDGES)]);
    const [apples, bridges] = [box.idOf(APPLES), box.idOf(BRIDGES)];
    await box.ok(["edit", bridges, "--tag", "git"]);
    await box.ok(["edit", ID, "--text", "Never count apples twice."]);
    expect(await box.ok(["edit", "str-00002", "--text", "Never count bridges twice."])).toContain(
      "both are rendered",
    );
    expect((await bulletIn(box, apples)).flags).toContain("held");
    expect(await box.ok(["edit", apples, "--tag", "style"])).toContain("It is held");
  });

  test("add takes a scope, and widens it for the same advice", async () => {
    const box = await Sandbox.withPlaybook(START);
    await box.ok(["add", "Migrate with make.", "--paths", "api/"]);
    const { bullet } = await box.json(["add", "Migrate with make.", "--paths", "jobs/**"]);
    expect(bullet.flags).toEqual(["paths=api/**,jobs/**"]);
  });

  test("completes ids", async () => {
    const box = await Sandbox.withPlaybook(START);
    expect(await box.ok(["--get-yargs-completions", "ace", "edit", ""])).toContain(ID);
  });
});

describe.concurrent("edit in an editor", () => {
  test.each([
    ["UTF-8", Buffer.from("# Lint\ncafé first.\n")],
    ["a BOM and CRLF", Buffer.from("\ufeff# Lint\r\ncafé first.\r\n")],
    ["UTF-16", Buffer.from("\ufeff# Lint\r\ncafé first.\r\n", "utf16le")],
  ])("takes a file saved with %s, and keeps the editor's output out of JSON", async (_, bytes) => {
    const box = await withEditor(
      'echo noise; echo "$2" > ../file; cp "$2" ../shown; cp ../saved "$2"',
    );
    box.write("../saved", bytes);
    expect((await box.json(["edit", ID])).bullet.text).toBe("# Lint\ncafé first.");
    expect(box.read("../shown")).toBe(`${TEXT}\n`);
    expect(existsSync(box.read("../file").trim())).toBe(false);
  });

  test.each(["true", ': > "$2"'])("changes nothing after `%s`", async (script) => {
    const box = await withEditor(script);
    const head = box.head();
    expect(await box.ok(["edit", ID])).toContain("unchanged");
    expect(box.head()).toBe(head);
  });

  test.each([
    ["Typed with care.", "exit 3", "exit status 3"],
    [`Use ${SECRET}.`, "", "secret"],
    ["Typed with care.", `sed -i s/linter/checker/ ${PLAYBOOK}; git commit -qam Hand`, "meanwhile"],
  ])("keeps %s after `%s`", async (typed, then, said) => {
    const box = await withEditor(`echo '${typed}' > "$2"; ${then}`);
    const { status, stderr } = await box.ace(["edit", ID]);
    expect(status).toBe(1);
    expect(stderr).toContain(said);
    expect(readFileSync(keptFile(stderr), "utf8")).toBe(`${typed}\n`);
    expect(box.read()).not.toContain(typed);
  });

  test("says what to do with no editor and no terminal", async () => {
    const box = (await Sandbox.withPlaybook(START)).at(".", { VISUAL: "", EDITOR: "" });
    const { status, stderr } = await box.ace(["edit", ID]);
    expect(status).toBe(2);
    expect(stderr).toContain("--text");
  });
});
