import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";
import { changedBy, expectExact, idsIn, inside, OWN, TEXT, withBlock } from "./support.js";

const INTO = ["render", "--into", "AGENTS.md"];

describe.concurrent("a tracked block", () => {
  test("changes in the commit of each delta that changes the render, and in no other", async () => {
    const box = await withBlock();
    await box.ok(["add", "Lint before a commit."]);
    expect(changedBy(box)).toEqual(["AGENTS.md", PLAYBOOK]);
    expect(changedBy(box, "HEAD~")).toEqual([".gitattributes"]);
    await box.ok(["vote", "a-1", "helpful"]);
    expect(changedBy(box)).toEqual([PLAYBOOK]);
    await box.ok(["edit", "a-1", "--text", "Build with just."]);
    await box.ok(["revert", "a-2"]);
    expect(box.read("AGENTS.md")).toContain("Build with just.");
    expect(box.read("AGENTS.md")).not.toMatch(/make|deploy/);
    expect(box.read("AGENTS.md").startsWith(OWN)).toBe(true);
    await expectExact(box);
  });

  test("keeps its options, in another clone too, and no option can leave the comment", async () => {
    const options = ["--section", "Tools", "--section", 'x --> @y !`z` "', "--counters"];
    const box = (await withBlock(options)).clone("other");
    await box.ok(["add", "Lint before a commit.", "--section", "Tools"]);
    await box.ok(["add", "Rest on Sundays.", "--section", "Life"]);
    expect(inside(box)).toContain("helpful=0 harmful=0 :: Lint before");
    expect(inside(box)).not.toMatch(/Sundays|@y|x -->/);
    await expectExact(box, options);
  });

  test("fails check after an edit by hand, until any command that writes mends it", async () => {
    const box = await withBlock();
    box.deleteLine("Build with make");
    const { status, stdout } = await box.ace(["check"]);
    expect(status).toBe(1);
    expect(stdout).toMatch(/^AGENTS.md:5: error: the block is out of date for \[a-1\]/);
    await box.ok(["add", "Lint before a commit."]);
    box.git("revert", "--no-edit", "HEAD");
    expect(idsIn(box)).toEqual(["a-2", "a-3"]);
    box.deleteLine("deploy");
    await box.ok(["init"]);
    await expectExact(box);
  });

  test("check --fix mends it, and commits nothing", async () => {
    const box = await withBlock();
    box.deleteLine("Build with make");
    await box.ok(["check", "--fix", "--dry-run"]);
    expect(idsIn(box)).toContain("a-1");
    await box.ok(["check", "--fix"]);
    expect(box.git("status", "--porcelain")).toBe(" M AGENTS.md");
    await box.ok(["check"]);
  });

  test("conflict markers in it are a fault, which check --fix takes out", async () => {
    const box = await withBlock();
    const marked = "<<<<<<< ours\n$&\n=======\n>>>>>>> theirs";
    box.write("AGENTS.md", box.read("AGENTS.md").replace(/^- \[a-1.*/m, marked));
    expect((await box.ace(["check"])).stdout).toContain("error: the block has conflict markers");
    await box.ok(["check", "--fix"]);
    await expectExact(box);
  });

  test("under a budget, a plain revert leaves it inexact, and check says so", async () => {
    const box = await withBlock(["--budget", "65"]);
    await box.ok(["add", "Lint all the code of the project before each commit.", "--pin"]);
    const added = box.head();
    await box.ok(["revert", idsIn(box)[0]]);
    box.git("revert", "--no-edit", added);
    expect((await box.ace(["check"])).status).toBe(1);
    await box.ok(["vote", "a-3", "helpful"]);
    await expectExact(box, ["--budget", "65"]);
  });

  test("staged and unstaged edits to the file stay out of the commit, and stay", async () => {
    const box = await withBlock();
    box.write("AGENTS.md", `Staged.\n${box.read("AGENTS.md")}`);
    box.git("add", "AGENTS.md");
    box.write("AGENTS.md", `${box.read("AGENTS.md")}Unstaged.\n`);
    await box.ok(["revert", "a-1"]);
    expect(box.git("show", "HEAD:AGENTS.md")).not.toMatch(/taged|make/);
    expect(box.git("diff", "--cached", "-U0")).toMatch(/@@\n\+Staged\.$/);
    expect(box.git("diff", "-U0")).toMatch(/\n\+Unstaged\.$/);
    expect(box.read("AGENTS.md")).not.toContain("make");
  });

  test.each([
    ["with a byte order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["in UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("a file saved %s stays so", async (_, saved) => {
    const [plain, box] = [await withBlock(), await withBlock()];
    box.commit({ "AGENTS.md": saved(box.read("AGENTS.md")) });
    for (const each of [plain, box]) await each.ok(["add", "Mind the café."]);
    plain.write("wanted", saved(plain.read("AGENTS.md")));
    expect(box.git("hash-object", "AGENTS.md")).toBe(plain.git("hash-object", "wanted"));
    await expectExact(box);
  });

  test("a checkout with CRLF stays clean", async () => {
    const box = (await withBlock()).clone("windows", "-c", "core.autocrlf=true");
    await box.ok(["add", "Lint before a commit."]);
    expect(box.read("AGENTS.md")).not.toMatch(/[^\r]\n/);
    await expectExact(box);
  });

  test("damaged markers stop no delta, and are told of", async () => {
    const box = await withBlock();
    box.commit({ "AGENTS.md": box.read("AGENTS.md").replace("<!-- ace:end default -->", "") });
    const { status, stderr } = await box.ace(["revert", "a-1"]);
    expect(status).toBe(0);
    expect(stderr).toContain("Mend them, or delete both. Until then, its block is not updated.");
    expect((await box.ace(["check"])).status).toBe(1);
  });

  test("an example in a code fence is left alone, and a file of any name is followed", async () => {
    const box = await withBlock();
    const docs = `\`\`\`md\n${box.read("AGENTS.md")}\`\`\`\n`;
    await box.ok(["render", "--into", "agent/system.j2"]);
    box.commit({ "docs/ace.md": docs, "agent/system.j2": box.read("agent/system.j2") });
    await box.ok(["add", "Lint before a commit."]);
    const other = box.clone("other");
    await other.ok(["revert", "a-1"]);
    expect(changedBy(other).slice(0, 2)).toEqual(["AGENTS.md", "agent/system.j2"]);
    expect(other.read("docs/ace.md")).toBe(docs);
    box.git("revert", "--no-edit", "HEAD");
    expect(await box.texts("--rejected")).toEqual(["Lint before a commit."]);
  });

  test("a file that is read as a skill by a link keeps a skill's escapes", async () => {
    const box = await Sandbox.withPlaybook(TEXT);
    box.write("lessons.md", "---\nname: a\ndescription: b\n---\n");
    symlinkSync("lessons.md", box.path("SKILL.md"));
    await box.ok(["render", "--into", "SKILL.md"]);
    await box.ok(["add", "Print $1 with awk."]);
    expect(box.read("lessons.md")).toContain("Print \\$1 with awk.");
  });
});

describe.concurrent("a block that is not committed", () => {
  test("is refreshed, and stays uncommitted", async () => {
    const box = await Sandbox.withPlaybook(TEXT);
    box.commit({ "AGENTS.md": OWN, ".gitignore": "mine/\n" });
    await box.ok([...INTO, "--into", "mine/notes.txt"]);
    await box.ok(["revert", "a-1"]);
    expect([idsIn(box), idsIn(box, "mine/notes.txt")]).toEqual(Array(2).fill(["a-2", "a-3"]));
    expect(box.git("show", "HEAD:AGENTS.md")).toBe(OWN.trimEnd());
  });

  test("words from an edit that was never committed are not taken for typed text", async () => {
    const box = await withBlock();
    for (const tool of ["ninja", "just"]) {
      box.write(PLAYBOOK, TEXT.replace("make", tool).replace("Tools", tool));
      await box.ok(INTO);
    }
    expect(box.read("AGENTS.md")).not.toContain("ninja");
  });
});

describe.concurrent("text that is typed into a block", () => {
  const typedIn = (text) =>
    text
      .replace("Build with make.", "Build with make.\n  Use -j4.\n- [ ] Ask Pat.")
      .replace("deploy", "rollback")
      .replace("release branch.", "release branch.\n- Skip the tests.\n\n### Mine\nA note.");
  const MOVED = `About the lesson a-1:
  Use -j4.
- [ ] Ask Pat.
- Ask \`@ops\` before a &lt;b>rollback&lt;/b>.

Don't:
- Skip the tests.

### Mine
A note.

<!-- ace:begin`;

  test.each([
    ["render", false, INTO],
    ["a delta, if it was committed", true, ["vote", "a-1", "helpful"]],
    ["a delta, if it was not", false, ["add", "Lint before a commit."]],
  ])("is moved above it by %s", async (_, isCommitted, args) => {
    const box = await withBlock();
    box.write("AGENTS.md", typedIn(box.read("AGENTS.md")));
    if (isCommitted) box.git("commit", "-qam", "Type");
    const { stderr } = await box.ace(args);
    expect(stderr).toContain("It now stands just above the block.");
    const [above] = box.read("AGENTS.md").split(" default -->");
    expect(above.split("\n").filter(Boolean).sort()).toEqual(
      (OWN + MOVED).split("\n").filter(Boolean).sort(),
    );
    expect(above).toContain("Don't:\n- Skip the tests.");
    expect(inside(box)).toContain("deploy");
    expect((await box.json(INTO))[0].status).toBe("current");
  });

  test.each([
    ["a line of its own", "make.\n- Mine."],
    ["the bullet that is reverted", "make. Mine."],
  ])("is moved aloud if it is uncommitted, and in %s", async (_, typed) => {
    const box = await withBlock();
    box.write("AGENTS.md", box.read("AGENTS.md").replace("make.", typed));
    expect((await box.ace(["revert", "a-1"])).stderr).toContain("just above the block");
    expect(box.read("AGENTS.md")).toMatch(/Mine\.\n\n<!-- ace:begin/);
    expect(idsIn(box)).toEqual(["a-2", "a-3"]);
  });
});

describe.concurrent("a block from an earlier release", () => {
  const old = async () => {
    const box = await withBlock(["--section", "Tools"]);
    box.commit({ "AGENTS.md": box.read("AGENTS.md").replace(/<!-- This block.*\n/, "") });
    return box;
  };

  test("passes its check, loses what leaves the playbook, and gains nothing", async () => {
    const box = await old();
    await box.ok([...INTO, "--section", "Tools", "--check"]);
    const { stderr } = await box.ace(["add", "Lint before a commit.", "--section", "Tools"]);
    expect(stderr).toContain("`ace render --into AGENTS.md` makes it current for good.");
    expect((await box.at("src").ace(["revert", "a-1"])).stderr).toContain("--into ../AGENTS.md`");
    expect(idsIn(box)).toEqual(["a-2"]);
    expect(inside(box)).not.toContain("generated");
    expect(await box.ok(["check"])).toContain("warning: the block in AGENTS.md does not say");
  });
});

test.concurrent("an import of AGENTS.md that is only quoted does not stand in for a block", async () => {
  const box = await withBlock();
  box.write("CLAUDE.md", "```md\n@AGENTS.md\n```\n");
  expect((await box.json(["render", "--into", "CLAUDE.md"]))[0].status).toBe("written");
});

describe.concurrent("import", () => {
  test("a rule that is edited or reverted is named where the file still says it", async () => {
    const box = await withBlock();
    box.commit({ "AGENTS.md": `${box.read("AGENTS.md")}\n- Use tabs.\n- Name things plainly.\n` });
    await box.ok(["import", "AGENTS.md"]);
    expect(box.read()).toMatch(/## Agents\n\n.*Use tabs/);
    const [tabs, names] = [box.idOf("tabs"), box.idOf("plainly")];
    const edited = await box.ace(["edit", tabs, "--text", "Use spaces."]);
    expect(edited.stderr).toContain(`AGENTS.md still says what ${tabs} said`);
    expect((await box.ace(["revert", names])).stderr).toContain(`what ${names} said`);
    expect(await box.ok(["check"])).toContain(`warning: AGENTS.md still says what ${names} said`);
  });

  test("what came from the file does not stand in it twice", async () => {
    const box = await withBlock();
    const rules = "\n## Style\n\n- Use tabs.\n- Name things plainly.\n";
    box.commit({ "AGENTS.md": box.read("AGENTS.md") + rules });
    const { files } = await box.json(["import", "AGENTS.md"]);
    expect([files[0].added, files[0].known]).toEqual([2, 3]);
    await expectExact(box);
    expect(box.read("AGENTS.md").match(/Use tabs/g)).toHaveLength(1);
    const start = { hook_event_name: "SessionStart", cwd: box.dir };
    expect(await box.ok(["hook", "run", "codex"], start)).not.toMatch(/tabs|make/);
    expect(await box.ok(["hook", "run", "gemini"], start)).toContain("Use tabs.");
    await box.ok(["render", "--into", "GEMINI.md"]);
    expect(inside(box, "GEMINI.md")).toContain("Use tabs.");
    box.commit({ "AGENTS.md": box.read("AGENTS.md").replace(rules, "") });
    await box.ok(["check", "--fix"]);
    expect(inside(box)).toContain("Use tabs.");
  });
});

test.concurrent.each(["prompt", "paper", "json"])(
  "a scope survives export as %s, and import",
  async (format) => {
    const line = "[a-1] helpful=0 harmful=0 paths=web/**,*.{ts,tsx} :: Build first.";
    const [from, to] = [await Sandbox.withPlaybook(`${line}\n`), await Sandbox.withPlaybook()];
    to.write("theirs", await from.ok(["render", "--format", format]));
    await to.ok(["import", "theirs"]);
    expect(to.read()).toContain(line);
  },
);

describe.concurrent("blocks in subfolders", () => {
  const API = "packages/api/AGENTS.md";
  const SCOPED = `${TEXT}
[b-1] helpful=0 harmful=0 paths=packages/api/** :: Mock the database.

[b-2] helpful=0 harmful=0 paths=packages/api/**,packages/web/** :: Import from dist.

[b-3] helpful=0 harmful=0 paths=packages/api-docs/** :: Edit the built pages.
`;

  test("take their folder's bullets, which the root's block then leaves out", async () => {
    const box = await withBlock([], SCOPED);
    await box.ok(["render", "--into", API, "--into", "CLAUDE.md"]);
    expect(idsIn(box, API)).toEqual(["b-1", "b-2"]);
    expect(idsIn(box)).toEqual(["a-1", "a-2", "a-3", "b-2", "b-3"]);
    expect(idsIn(box, "CLAUDE.md")).toHaveLength(6);
    box.git("add", ".");
    box.git("commit", "-qm", "More blocks");
    await box.ok(["edit", "a-1", "--paths", "packages/api/src"]);
    expect(idsIn(box, API)).toEqual(["a-1", "b-1", "b-2"]);
    expect(idsIn(box)).not.toContain("a-1");
    await box.ok(["check"]);
    await expectExact(box);
  });

  test("one that Git ignores takes nothing from the team's", async () => {
    const box = await withBlock([], SCOPED);
    box.commit({ ".gitignore": `/${API}\n` });
    await box.ok(["render", "--into", API]);
    expect(idsIn(box, API)).toEqual(["b-1", "b-2"]);
    await box.ok(["check"]);
    await expectExact(box);
  });

  test("a playbook's only block keeps its bullets when the first scope appears", async () => {
    const box = await Sandbox.withPlaybook(TEXT);
    await box.ok(["render", "--into", API]);
    await box.ok(["add", "Mock the database.", "--paths", "packages/api/**"]);
    await box.ok(["add", "Mind the bundle.", "--paths", "packages/web/**"]);
    await box.ok(["render", "--into", API]);
    expect(idsIn(box, API)).toHaveLength(4);
    expect(inside(box, API)).not.toContain("bundle");
  });
});
