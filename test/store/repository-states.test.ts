import { execFileSync } from "node:child_process";
import { chmodSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { needs } from "../support/programs.js";
import { PNPM_RUN, playbookOf, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const START = playbookOf(
  "[str-1] helpful=0 harmful=0 :: First.",
  "[str-2] helpful=0 harmful=0 :: Second.",
);

/** Learns and votes, and checks all that must hold in any repository. */
async function expectSafeCommits(box, top = box) {
  const status = top.git("status", "--porcelain");
  const before = top.head();
  await box.ok(["learn"], PNPM_RUN);
  await box.ok(["vote", "str-1", "helpful"]);
  expect(top.git("rev-parse", "HEAD~2")).toBe(before);
  expect(top.git("log", "--format=", "--name-only", `${before}..`).split("\n")).toEqual([
    PLAYBOOK,
    PLAYBOOK,
  ]);
  expect(top.trailers("HEAD~1")).toMatchObject([{ v: 1, kind: "learn", playbook: "default" }]);
  expect(top.git("show", `HEAD:${PLAYBOOK}`)).toMatch(
    /helpful=1 harmful=0 :: First[\s\S]*pnpm test/,
  );
  expect(await box.ok(["render"])).toContain("pnpm test");
  expect(top.git("status", "--porcelain")).toBe(status);
  expect(top.git("fsck", "--strict", "--no-dangling", "--no-progress")).toBe("");
}

const STATES = {
  "other files staged": (box) => {
    box.write("src/app.js", "two\n");
    box.write("new.txt", "new\n");
    box.git("add", ".");
    box.write("src/app.js", "three\n");
  },
  "a split index": (box) => box.git("update-index", "--split-index"),
  "index version 4": (box) => box.git("update-index", "--index-version", "4"),
  "a sparse index with the playbook in it": (box) =>
    box.git("sparse-checkout", "set", "--sparse-index", "playbooks"),
  "a sparse index without the playbook": (box) =>
    box.git("sparse-checkout", "set", "--sparse-index", "src"),
  "packed refs and objects": (box) => box.git("gc", "-q", "--prune=now"),
  "a detached HEAD": (box) => box.git("checkout", "-q", "--detach"),
  "a repository that a group shares": (box) => box.git("config", "core.sharedRepository", "group"),
  "odd entries in the tree": (box) => {
    symlinkSync("README.md", box.path("link"));
    box.git("add", "link");
    box.commit({ "playbooks.txt": "x", "playbooks-old/a": "x", "playbooks/défaut z": "x" });
  },
};

describe.concurrent("commits touch only the playbook, and leave Git sound", () => {
  test.each(Object.keys(STATES))("%s", async (state) => {
    const box = await Sandbox.withPlaybook(START);
    STATES[state](box);
    const hadFile = box.has(PLAYBOOK);
    await expectSafeCommits(box);
    expect(box.has(PLAYBOOK)).toBe(hadFile);
    expect(() => box.git("diff-files", "--quiet", "--", PLAYBOOK)).not.toThrow();
  });

  test("a subfolder as the working directory", async () => {
    const box = await Sandbox.withPlaybook(START);
    await expectSafeCommits(box.at("src"), box);
  });

  test("a linked worktree", async () => {
    const box = await Sandbox.withPlaybook(START);
    box.git("worktree", "add", "-q", "-b", "side", "../side é");
    await expectSafeCommits(box.at("../side é"));
    expect(box.read()).toBe(START);
    expect(box.git("status", "--porcelain")).toBe("");
  });

  test("a submodule", async () => {
    const [inner, outer] = [await Sandbox.withPlaybook(START), Sandbox.repo()];
    outer.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", inner.dir, "vendor");
    outer.git("commit", "-qm", "Vendor");
    await expectSafeCommits(outer.at("vendor"));
    expect(outer.git("status", "--porcelain")).toBe(" M vendor");
  });

  test("a shallow clone", async () => {
    await expectSafeCommits((await Sandbox.withPlaybook(START)).clone("shallow", "--depth=1"));
  });

  test("SHA-256", async () => {
    const box = Sandbox.repo("--object-format=sha256");
    box.commit({ [PLAYBOOK]: START });
    await expectSafeCommits(box);
  });

  test("core.autocrlf", async () => {
    const box = (await Sandbox.withPlaybook(START)).clone("windows", "-c", "core.autocrlf=true");
    await expectSafeCommits(box);
    expect(box.read()).not.toMatch(/[^\r]\n/);
    expect(box.git("show", `HEAD:${PLAYBOOK}`)).not.toContain("\r");
  });

  test("uncommitted and staged edits in the playbook itself", async () => {
    const box = await Sandbox.withPlaybook(START);
    box.write(PLAYBOOK, START.replace("Second.", "Staged."));
    box.git("add", PLAYBOOK);
    box.write(PLAYBOOK, box.read().replace("First.", "Unstaged.").replace("# Playbook", "# Ours"));
    chmodSync(box.path(PLAYBOOK), 0o640);
    await expectSafeCommits(box);
    expect(box.git("show", `HEAD:${PLAYBOOK}`)).not.toMatch(/staged|Ours/i);
    expect(box.git("show", `:${PLAYBOOK}`)).toMatch(
      /^# Playbook.*helpful=1 harmful=0 :: First.*Staged.*pnpm/s,
    );
    expect(box.read()).toMatch(/^# Ours.*helpful=1 harmful=0 :: Unstaged.*Staged.*pnpm/s);
    expect(statSync(box.path(PLAYBOOK)).mode & 0o777).toBe(0o640);
  });

  test("an unborn branch, with work staged", async () => {
    const box = Sandbox.empty();
    box.git("init", "-q");
    box.write("a.txt", "a");
    box.write(".prettierignore", "dist");
    box.git("add", "a.txt");
    await box.ok(["learn"], PNPM_RUN);
    expect(box.git("log", "--format=%s")).toMatch(/^Learn: .*\nSet up/);
    expect(box.git("status", "--porcelain")).toBe(" M .prettierignore\nA  a.txt");
    expect(box.read(".prettierignore")).toBe("dist\nplaybooks/\n");
    expect(box.git("fsck", "--strict", "--no-dangling")).toBe("");
  });

  test("commit signing, and a key that fails", async (context) => {
    needs(context, "ssh-keygen");
    const box = await Sandbox.withPlaybook(START);
    box.git("config", "gpg.format", "ssh");
    box.git("config", "user.signingKey", box.path("../key"));
    box.git("config", "commit.gpgSign", "true");
    const { status, stderr } = await box.ace(["learn"], teaching("Always sign release tags."));
    expect([status, box.read()]).toEqual([1, START]);
    expect(stderr).toMatch(/signing failed.*--queued/s);
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", box.path("../key")]);
    box.write("../signers", `test@example.com ${box.read("../key.pub")}`);
    box.git("config", "gpg.ssh.allowedSignersFile", box.path("../signers"));
    await box.ok(["learn", "--queued"]);
    await expectSafeCommits(box);
    expect(box.git("log", "-3", "--format=%G?")).toBe("G\nG\nG");
  });

  test.each([
    [true, "Test User <test@example.com>"],
    [false, "ace <ace@localhost>"],
  ])("a global identity: %s", async (identity, author) => {
    const box = Sandbox.empty({ identity });
    box.write(PLAYBOOK, START);
    await box.ok(["init"]);
    await expectSafeCommits(box);
    expect(box.git("log", "-1", "--format=%an <%ae>|%cn <%ce>")).toBe(`${author}|${author}`);
  });

  test.each(["merge", "rebase", "revert"])(
    "refuses during a %s, and keeps the input",
    async (operation) => {
      const box = await Sandbox.withPlaybook(START);
      box.commit({ "src/app.js": "main\n" });
      box.git("checkout", "-qb", "side", "HEAD~");
      box.commit({ "src/app.js": "side\n" });
      expect(() => box.git(operation, "main")).toThrow();
      const head = box.head();
      const { status, stderr } = await box.ace(["learn"], PNPM_RUN);
      expect([status, box.head(), box.read()]).toEqual([1, head, START]);
      expect(stderr).toContain(`A ${operation} is in progress`);
      box.git(operation, "--abort");
      await box.ok(["learn", "--queued"]);
      expect(box.git("show", `side:${PLAYBOOK}`)).toContain("pnpm test");
      expect(await box.ok(["learn", "--queued"])).toBe("The queue is empty.\n");
    },
  );
});
