import { renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { needs } from "../support/programs.js";
import { APPLES, teaching } from "../support/runs.js";
import { Sandbox } from "../support/sandbox.js";
import { commitOldWork, commitOthersWork, filterHalfWay, locksIn, THEIRS } from "./scenes.js";

// The filter's parent is git, and git's is ace.
const ACE_PID = "$(cut -d' ' -f4 /proc/$PPID/stat)";

/** A clone that is one commit of a teammate's behind. */
async function behind(more = () => {}) {
  const seed = await Sandbox.withPlaybook();
  commitOldWork(seed);
  more(seed);
  commitOthersWork(seed);
  const remote = seed.clone("remote.git", "--bare");
  const box = remote.clone("mine", "--no-checkout");
  box.git("reset", "-q", "--hard", "HEAD~");
  return { box, remote, learn: () => box.ace(["learn", "--push"], teaching(APPLES)) };
}

/** The same, once ace and git have been killed with only some of the files written. */
async function killedHalfWay(more?, ready = () => {}) {
  const scene = await behind(more);
  ready(scene.box);
  filterHalfWay(scene.box, `kill -9 ${ACE_PID} $PPID`);
  expect([(await scene.learn()).status, scene.box.read("a.txt")]).toEqual([null, THEIRS]);
  rmSync(scene.box.path(".git/info/attributes"));
  return scene;
}

/** Git gives up half-way if this command fails. */
function requireFilter(box, command) {
  filterHalfWay(box, command);
  box.git("config", "filter.half-way.clean", "cat");
  box.git("config", "filter.half-way.required", "true");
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
    requireFilter(box, "grep Old");
    expect((await learn()).stderr).toMatch(/Your branch was not moved.*m\.txt/);
    expect([box.head(), box.git("status", "--porcelain"), locksIn(box)]).toEqual([head, "", []]);
  });

  test("if they cannot be put back either, ace says so and holds no lock", async () => {
    const { box, learn } = await behind();
    const head = box.head();
    requireFilter(box, "false");
    expect((await learn()).stderr).toContain("could not be put back");
    expect([box.head(), locksIn(box)]).toEqual([head, []]);
  });

  test("a name that is too long for this system puts them back too", async () => {
    const { box, learn } = await behind((seed) => {
      const blob = seed.git("rev-parse", "HEAD:a.txt");
      seed.git("update-index", "--add", "--cacheinfo", "100644", blob, "n".repeat(300));
    });
    const head = box.head();
    expect((await learn()).stderr).toContain("Your branch was not moved");
    expect([box.head(), box.git("status", "--porcelain"), locksIn(box)]).toEqual([head, "", []]);
  });

  test("it is left to git pull for someone who has signatures checked", async () => {
    const { box, learn } = await behind();
    const head = box.head();
    box.git("config", "merge.verifySignatures", "true");
    expect([(await learn()).stdout, box.head()]).toEqual([
      expect.stringContaining("git pull"),
      head,
    ]);
  });
});

describe.concurrent("after a kill while git writes a teammate's files", () => {
  test("a half-written file is finished, and edits made since are kept and named", async () => {
    const { box, remote } = await killedHalfWay();
    box.write("m.txt", THEIRS.slice(0, 4));
    for (const path of ["a.txt", "z.txt", "gone.txt"]) box.write(path, "Mine.\n");
    expect((await box.ace(["init"])).stderr).toMatch(/again: m.txt.*found: a.txt, z.txt/s);
    expect([box.head(), box.read("m.txt"), locksIn(box)]).toEqual([remote.head(), THEIRS, []]);
    expect(box.git("status", "--porcelain")).toBe(" M a.txt\n M z.txt\n?? gone.txt");
  });

  test("a file that has taken a folder's place is kept", async () => {
    const { box } = await killedHalfWay((seed) => {
      seed.commit({ "zoo/cat.txt": "Old.\n" });
      seed.write("zoo/cat.txt", THEIRS);
      seed.git("add", "zoo");
    });
    rmSync(box.path("zoo"), { recursive: true });
    box.write("zoo", "My notes.\n");
    await box.ok(["init"]);
    expect([box.read("zoo"), locksIn(box)]).toEqual(["My notes.\n", []]);
  });

  test("a work tree that was tidied by hand, and worked in, is left alone", async () => {
    const { box, remote } = await killedHalfWay();
    rmSync(box.path(".git/index.lock"));
    box.git("reset", "-q", "--hard");
    box.write("z.txt", "Theirs.\n");
    box.write("a.txt", "Staged.\n");
    box.git("add", "a.txt");
    rmSync(box.path("m.txt"));
    await box.ok(["init"]);
    expect([box.head(), locksIn(box)]).toEqual([remote.head(), []]);
    expect(box.git("status", "--porcelain")).toBe("M  a.txt\n D m.txt\n M z.txt");
  });

  test("a renamed folder, a flagged file and a name that is not UTF-8 are no obstacle", async () => {
    const { box, remote } = await killedHalfWay(
      (seed) => {
        writeFileSync(Buffer.from(seed.path("c\xe9.txt"), "latin1"), THEIRS);
        seed.git("add", ".");
      },
      (mine) => mine.git("update-index", "--skip-worktree", "a.txt"),
    );
    renameSync(box.dir, box.path("../moved"));
    const moved = box.at("../moved");
    await moved.ok(["init"]);
    expect([moved.head(), moved.git("status", "--porcelain"), locksIn(moved)]).toEqual([
      remote.head(),
      "",
      [],
    ]);
  });

  test("a git that has outlived its ace is waited for", async (context) => {
    needs(context, "pgrep");
    const { box, remote, learn } = await behind();
    filterHalfWay(box, `if mkdir ../once; then sleep 1; kill -9 ${ACE_PID}; sleep 5; fi; cat`);
    expect((await learn()).status).toBe(null);
    await box.ok(["init"]);
    const writers = await box.start("pgrep", ["-f", `read-tree.*${remote.head()}`]).done;
    expect([writers.stdout, box.head(), locksIn(box)]).toEqual(["", remote.head(), []]);
    expect(box.git("status", "--porcelain")).toBe("");
  });
});
