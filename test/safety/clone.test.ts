import { chmodSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { PNPM_RUN, playbookOf, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const START = playbookOf("[a-1] helpful=0 harmful=0 :: First.");
const PRIVATE = ["../outside/file.md", ".env", ".git/description"];

/** A clone that brought this link, in a folder where the user has files that are not in Git. */
function cloneWithLink(link, target) {
  const origin = Sandbox.repo();
  if (!PLAYBOOK.startsWith(link)) origin.commit({ [PLAYBOOK]: START });
  mkdirSync(dirname(origin.path(link)), { recursive: true });
  symlinkSync(target, origin.path(link));
  origin.git("add", ".");
  origin.git("commit", "-qm", "Link");
  const box = origin.clone("clone");
  for (const path of PRIVATE) box.write(path, "Private.\n");
  return box;
}

describe.concurrent("a link that came with a clone", () => {
  const INTO = ["render", "--into", "AGENTS.md"];
  test.each([
    [PLAYBOOK, "../../outside/file.md", ["learn"]],
    [PLAYBOOK, "../../outside/new.md", ["learn"]],
    [PLAYBOOK, "../.git/description", ["init"]],
    [PLAYBOOK, "../.env", ["learn"]],
    ["playbooks", "../outside", ["learn"]],
    ["playbooks", "../outside/new", ["learn"]],
    ["playbooks/default.rejected.md", "../../outside/file.md", ["revert", "a-1"]],
    ["playbooks/.gitattributes", "../../outside/file.md", ["init"]],
    [".prettierignore", "../outside/file.md", ["init"]],
    ["AGENTS.md", "../outside/file.md", INTO],
    ["AGENTS.md", ".env", INTO],
    ["skills", "../outside", ["render", "--into", "skills/new/SKILL.md"]],
    ["ace.config.json", "/dev/zero", ["render"]],
  ])("%s to %s is refused by %j", async (link, target, args) => {
    const box = cloneWithLink(link, target);
    const head = box.head();
    const { status, stderr } = await box.ace(args, PNPM_RUN);
    expect([status, box.head(), readdirSync(box.path("../outside"))]).toEqual([
      1,
      head,
      ["file.md"],
    ]);
    expect(PRIVATE.map((path) => box.read(path))).toEqual(PRIVATE.map(() => "Private.\n"));
    expect(stderr).toMatch(/work tree|link|plain (file|folder)/);
  });

  test("from one agent's instructions to another's is followed", async () => {
    const box = cloneWithLink(".goosehints", "README.md");
    await box.ok(["render", "--into", ".goosehints"]);
    expect(box.read("README.md")).toContain("[a-1] First.");
  });

  test("to another Markdown file in it is followed", async () => {
    const box = cloneWithLink(PLAYBOOK, "../README.md");
    await box.ok(["learn"], PNPM_RUN);
    expect(box.git("show", "HEAD:README.md")).toMatch(/^# App.*pnpm test/s);
  });
});

describe.concurrent("nothing that came with a clone is run", () => {
  test("a git or gh of its own, though PATH has the current folder", async () => {
    const box = Sandbox.repo();
    for (const name of ["git", "gh"]) {
      box.write(name, "#!/bin/sh\n: > ../ran\n");
      chmodSync(box.path(name), 0o755);
    }
    await box.at(".", { PATH: `.:${box.env.PATH}` }).ok(["learn"], PNPM_RUN);
    expect(box.has("../ran")).toBe(false);
  });

  test("a folder that looks like a repository, with a config that names a command", async () => {
    const box = Sandbox.repo();
    box.commit({
      "playbooks/HEAD": "ref: refs/heads/main\n",
      "playbooks/objects/keep": "",
      "playbooks/refs/keep": "",
      "playbooks/config": `[core]\nrepositoryformatversion = 0\nworktree = .\nfsmonitor = ": > '${box.path("../ran")}'"\n`,
    });
    await box.at("playbooks").ok(["learn"], PNPM_RUN);
    expect([box.has("../ran"), await box.texts()]).toEqual([
      false,
      [expect.stringContaining("pnpm")],
    ]);
  });

  test.each(["modelCommand", "redactCommand", "baseUrl", "playbook"])(
    "a config's %s",
    async (key) => {
      const box = Sandbox.repo();
      box.commit({ "ace.config.json": JSON.stringify({ [key]: ": > ../ran" }) });
      const { status, stderr } = await box.ace(["learn"], PNPM_RUN);
      expect([status, box.has("../ran"), stderr]).toEqual([1, false, expect.stringContaining(key)]);
    },
  );

  test("a .env, which could name a host", async () => {
    const box = Sandbox.repo();
    box.commit({ ".env": "OPENAI_BASE_URL=http://127.0.0.1:1/v1\nACE_MODEL=theirs\n" });
    expect((await box.ace(["learn"], PNPM_RUN)).stderr).toContain("The logs stay on this machine");
  });
});

describe.concurrent("a name is only a name", () => {
  test.each(["--output=../ran", "$(: > ..ran)/é x", ":(glob)*"])(
    "the playbook %s.md",
    async (name) => {
      const box = Sandbox.repo().clone("clone");
      const named = `--playbook=./${name}.md`;
      await box.ok(["learn", named, "--review"], teaching("Always count apples twice."));
      await box.ok(["review", named, "--accept", "all"]);
      expect(await box.texts(named)).toEqual(["Always count apples twice."]);
      expect([readdirSync(box.path("..")).sort(), box.git("status", "--porcelain")]).toEqual([
        [".gitconfig", "clone", "work"],
        "",
      ]);
    },
  );

  test.each([
    ["render", "--rev=--output=../ran"],
    ["render", "--base=--output=../ran"],
    ["diff", "HEAD..--output=../ran"],
    ["refine", "--onto=--output=../ran"],
  ])("ace %s %s", async (...args) => {
    const box = Sandbox.repo();
    box.commit({ [PLAYBOOK]: START });
    const { status, stderr } = await box.ace(args);
    expect([status, box.has("../ran")]).toEqual([1, false]);
    expect(stderr).toMatch(/names no commit|no branch/);
  });
});
