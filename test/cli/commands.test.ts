import { describe, expect, test } from "vitest";
import { CITE_LINE } from "../../src/text/rendered.js";
import { PNPM_RUN, playbookOf } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

describe.concurrent("commands", () => {
  test("init makes a repository, and is safe to run again", async () => {
    const box = Sandbox.empty();
    await box.ok(["init", "--dry-run"]);
    expect(box.has(".git")).toBe(false);
    await box.ok(["init"]);
    await box.ok(["init"]);
    expect(box.git("ls-files")).toBe("playbooks/.gitattributes\nplaybooks/default.md");
    expect([box.git("rev-list", "--count", "HEAD"), box.git("status", "--porcelain")]).toEqual([
      "1",
      "",
    ]);
    await box.ok(["init", "-p", "docs/my rules.md"]);
    expect(
      box.git("check-attr", "merge", PLAYBOOK, "docs/my rules.md").match(/merge: ace/g),
    ).toHaveLength(2);
  });

  test("add takes a section, tags and a pin, and adds a text once", async () => {
    const box = Sandbox.repo();
    await box.ok([
      "add",
      "--tag",
      "db",
      "Back up first.",
      "--section",
      "mis",
      "--tag",
      "a,b",
      "--pin",
    ]);
    await box.ok(["add", "--section", "Deploys", "--", "--force is for emergencies."]);
    expect(await box.ok(["add", "back up  first."])).toContain("says this already");
    expect(await box.json(["list"])).toEqual([
      {
        id: expect.stringMatching(/^mis-\d{8}$/),
        section: "Common mistakes",
        text: "Back up first.",
        helpful: 0,
        harmful: 0,
        flags: ["pinned"],
        tags: ["db", "a", "b"],
      },
      expect.objectContaining({
        id: expect.stringMatching(/^dep-/),
        section: "Deploys",
        text: "--force is for emergencies.",
      }),
    ]);
  });

  test("render leaves out counters, and what is held, deprecated or harmful; it needs no repository", async () => {
    const box = Sandbox.empty();
    box.write(
      "p.md",
      playbookOf(
        "[a-1] helpful=1 harmful=2 :: Shown\n  twice",
        "[a-2] helpful=0 harmful=2 :: Harmful",
        "[a-3] held :: Held",
        "[a-4] deprecated :: Old",
        "[a-5] helpful=0 harmful=9 pinned :: Pinned",
        "[a-6] helpful=x :: Broken",
      ),
    );
    const { stdout, stderr } = await box.ace(["render", "-p", "p.md"]);
    expect(stdout).toBe(`${CITE_LINE}\n\n## Strategies\n[a-1] Shown\n  twice\n[a-5] Pinned\n`);
    expect(stderr).toContain("p.md:16: not read as a bullet");
    expect(await box.ok(["render", "--playbook=p.md", "--counters"])).toContain(
      "[a-1] helpful=1 harmful=2 :: Shown",
    );
  });

  test("show and log tell the story, edits by hand included", async () => {
    const box = Sandbox.repo();
    box.write("../run-17.jsonl", JSON.stringify(PNPM_RUN));
    await box.ok(["learn", "../run-17.jsonl"]);
    const [{ id }] = await box.json(["list"]);
    await box.ok(["vote", id, "harmful"]);
    box.commit({ [PLAYBOOK]: box.read().replace("Run `pnpm", "Use `pnpm") }, "Reword");
    expect(await box.ok(["show", id])).toMatch(
      /harmful 1.*from run-17.jsonl.*evidence: npm error.*harmful \+1.*without ace: Reword.*\[-Run-\]\{\+Use\+\}/s,
    );
    expect((await box.json(["log", "-n", "2"])).map(({ ops }) => ops[0].op)).toEqual([
      "update",
      "vote",
    ]);
  });

  test("the demo runs the whole loop", async () => {
    const output = await Sandbox.empty({ identity: false }).ok(["demo"]);
    const [before, after] = output.split("$ git revert");
    expect(before).toMatch(/Ace-Delta: .*\$ ace render.*until they pass/s);
    expect(after.split("$ ace render")[1]).toMatch(/^(?!.*until they pass).*pnpm install/s);
    expect(after).toMatch(/\$ ace effect.*\nstopped .*\n +failed in [1-9]\d* of .* before, 0 of/);
  });

  test("every command's help has examples", async () => {
    const box = Sandbox.empty();
    const names = [...(await box.ok([])).matchAll(/^ {2}ace ([a-z-]+) .* {2}[A-Z]/gm)].map(
      (match) => match[1],
    );
    expect(names.length).toBeGreaterThanOrEqual(10);
    for (const name of names) expect(await box.ok([name, "--help"])).toMatch(/Examples:\n {2}# /);
  });
});

describe.concurrent("bad input gets a clear message, and changes nothing", () => {
  test.each([
    [["learn"], "", 1, "stdin is empty"],
    [["learn"], Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 1, 2]), 1, "is a binary file"],
    [["learn"], '{"task": "x", "steps": [', 1, "stdin:1: broken JSON"],
    [["learn"], "{task: 'x'}", 1, "stdin:1: broken JSON"],
    [["learn"], '{"name": "app"}', 1, "no format that ace knows"],
    [["learn"], "[".repeat(300), 1, "limit of 200 levels"],
    [["learn", "missing.jsonl"], "", 1, "missing.jsonl does not exist"],
    [["learn", "--model", "big"], PNPM_RUN, 2, "needs OPENAI_API_KEY"],
    [["learn", "--rounds", "0"], PNPM_RUN, 2, "--rounds takes a whole number"],
    [["vote", "str-1", "helpful"], "", 1, "no bullet str-1"],
    [["vote", "str-1", "great"], "", 2, "helpful"],
    [["add", " "], "", 2, "the text is empty"],
    [["add", `Use sk-${"a1B2".repeat(8)}`], "", 1, "hold a secret"],
    [["render"], "", 1, "ace init"],
    [["render", "--nope"], "", 2, "Unknown argument: nope"],
    [["lern"], "", 2, "Did you mean learn?"],
  ])("ace %j %#", async (args, input, status, message) => {
    const box = Sandbox.repo();
    const head = box.head();
    const result = await box.ace(args, input);
    expect(result.stderr).toContain(message);
    expect(result.stderr).not.toMatch(/^\s+at |bug in ace/m);
    expect([result.status, box.head(), box.git("status", "--porcelain")]).toEqual([
      status,
      head,
      "",
    ]);
  });

  test("an unknown id, and no repository", async () => {
    expect(await (await Sandbox.withPlaybook()).ace(["show", "str-1"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("no bullet str-1"),
    });
    const box = Sandbox.empty();
    expect(await box.ace(["learn"], PNPM_RUN)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("not in a Git repository"),
    });
    expect(box.has(".git") || box.has("playbooks")).toBe(false);
  });
});
