import { rmSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { APPLES, teaching } from "../support/runs.js";
import { Sandbox } from "../support/sandbox.js";
import { commitOldWork, commitOthersWork, filterHalfWay, locksIn } from "./scenes.js";

const THEIRS = "Theirs.\nAll of it.\n";
// The filter's parent is git, and git's is ace.
const ACE_PID = "$(cut -d' ' -f4 /proc/$PPID/stat)";

/** A clone that is one commit of a teammate's behind. */
async function behind() {
  const seed = await Sandbox.withPlaybook();
  commitOldWork(seed);
  commitOthersWork(seed);
  const remote = seed.clone("remote.git", "--bare");
  const box = remote.clone("mine");
  box.git("reset", "-q", "--hard", "HEAD~");
  return { box, remote, learn: () => box.ace(["learn", "--push"], teaching(APPLES)) };
}

describe.concurrent("when --push brings a teammate's work along", () => {
  test("staged and unstaged work stays, and a file that was only touched is no obstacle", async () => {
    const { box, remote, learn } = await behind();
    box.write("src/app.js", "Staged.\n");
    box.git("add", "src");
    box.write("README.md", "Edited.\n");
    utimesSync(box.path("a.txt"), 1, 1);
    expect((await learn()).status).toBe(0);
    expect([box.head(), box.read("to-file"), locksIn(box)]).toEqual([remote.head(), THEIRS, []]);
    expect(box.git("status", "--porcelain")).toBe(" M README.md\nM  src/app.js");
  });

  test.each(["z.txt", "gone.txt", "b new/é.txt"])("an edit to %s stops it", async (path) => {
    const { box, learn } = await behind();
    box.write(path, "Theirs");
    const [head, status] = [box.head(), box.git("status", "--porcelain")];
    expect(await learn()).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("Your branch was not moved"),
    });
    expect([box.head(), box.read(path), locksIn(box)]).toEqual([head, "Theirs", []]);
    expect(box.git("status", "--porcelain")).toBe(status);
  });

  test("a file that git cannot write puts the branch and the other files back", async () => {
    const { box, learn } = await behind();
    const head = box.head();
    filterHalfWay(box, "grep Old");
    box.git("config", "filter.half-way.clean", "cat");
    box.git("config", "filter.half-way.required", "true");
    expect((await learn()).stderr).toMatch(/Your branch was not moved.*m\.txt/);
    expect([box.head(), box.git("status", "--porcelain"), locksIn(box)]).toEqual([head, "", []]);
  });

  test("if they cannot be put back either, ace says so and holds no lock", async () => {
    const { box, learn } = await behind();
    const head = box.head();
    filterHalfWay(box, "false");
    box.git("config", "filter.half-way.clean", "cat");
    box.git("config", "filter.half-way.required", "true");
    expect((await learn()).stderr).toContain("could not be put back");
    expect([box.head(), locksIn(box)]).toEqual([head, []]);
  });

  test("after a kill, a half-written file is finished, and edits made since are kept", async () => {
    const { box, remote, learn } = await behind();
    filterHalfWay(box, `kill -9 ${ACE_PID} $PPID`);
    expect([(await learn()).status, box.read("a.txt")]).toEqual([null, THEIRS]);
    rmSync(box.path(".git/info/attributes"));
    box.write("m.txt", THEIRS.slice(0, 4));
    for (const path of ["a.txt", "z.txt", "gone.txt"]) box.write(path, "Mine.\n");
    await box.ok(["init"]);
    expect([box.head(), box.read("m.txt"), locksIn(box)]).toEqual([remote.head(), THEIRS, []]);
    expect(box.git("status", "--porcelain")).toBe(" M a.txt\n M z.txt\n?? gone.txt");
  });

  test("a git that has outlived its ace is waited for", async () => {
    const { box, remote, learn } = await behind();
    filterHalfWay(box, `if mkdir ../once; then sleep 1; kill -9 ${ACE_PID}; sleep 5; fi; cat`);
    expect((await learn()).status).toBe(null);
    await box.ok(["init"]);
    const writers = await box.start("pgrep", ["-f", `read-tree.*${remote.head()}`]).done;
    expect([writers.stdout, box.head(), locksIn(box)]).toEqual(["", remote.head(), []]);
    expect(box.git("status", "--porcelain")).toBe("");
  });
});
