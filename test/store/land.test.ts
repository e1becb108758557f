import { rmSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { voteOp } from "../../src/playbook/ops.js";
import { land } from "../../src/store/land.js";
import { openStore } from "../../src/store/store.js";
import { PNPM_RUN, playbookOf } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const START = playbookOf("[str-1] helpful=0 harmful=0 :: First.");

describe.concurrent("landing", () => {
  test("builds again on the new tip when the user commits meanwhile", async () => {
    const box = await Sandbox.withPlaybook(START);
    const store = await openStore({ cwd: box.dir, warn: expect.unreachable });
    let builds = 0;
    await land(store, { ref: "refs/heads/main" }, async (transaction) => {
      if (builds++ === 0) box.commit({ "src/app.js": "mine\n" }, "Mine");
      transaction.apply(transaction.newDelta("edit", [voteOp("str-1", "helpful")]));
      await transaction.commit();
    });
    expect(box.git("log", "-2", "--format=%s")).toBe("Vote on str-1: helpful +1\nMine");
    expect([builds, box.git("status", "--porcelain")]).toEqual([2, ""]);
  });

  test("a queued lesson goes to its own branch, and to the work tree that has it", async () => {
    const box = await Sandbox.withPlaybook(START);
    box.write(".git/MERGE_HEAD", box.head());
    expect((await box.ace(["learn"], PNPM_RUN)).status).toBe(1);
    rmSync(box.path(".git/MERGE_HEAD"));
    box.git("worktree", "add", "-q", "-b", "side", "../side");
    await box.at("../side").ok(["learn", "--queued"]);
    expect([box.at("../side").read(), box.git("status", "--porcelain")]).toEqual([START, ""]);
    expect(box.read()).toContain("pnpm test");
  });

  test("never writes through a link that leaves the repository", async () => {
    const box = Sandbox.repo();
    box.write("../outside/default.md", START);
    symlinkSync("../outside", box.path("playbooks"));
    const { status, stderr } = await box.ace(["vote", "str-1", "helpful"]);
    expect([status, box.read("../outside/default.md")]).toEqual([1, START]);
    expect(stderr).toContain("leads out of the work tree");
  });

  test("refuses a playbook behind a clean filter", async () => {
    const box = Sandbox.repo();
    box.commit({ ".gitattributes": "playbooks/** filter=crypt\n" });
    expect((await box.ace(["add", "Some advice."])).stderr).toContain('Git filter "crypt"');
    expect(box.has(PLAYBOOK)).toBe(false);
  });
});
