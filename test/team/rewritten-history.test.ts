import { chmodSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { APPLES, BRIDGES, CANDLES, playbookOf, ran, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const REJECTED = "playbooks/default.rejected.md";
const START = playbookOf(
  "[a-1] helpful=0 harmful=0 :: Run `make check` before pushing.",
  "[a-2] helpful=0 harmful=0 :: Keep the changelog short.",
);
const checking = (task) => ({ task, steps: [ran("make check")] });
const helpful = async (box, ...args) => (await box.json(["list", ...args]))[0].helpful;
const withoutLine = (box, text) => box.read().replace(new RegExp(`.*${text}.*\n`), "");

function squash(box, branch, ...message) {
  box.git("checkout", "-q", "main");
  box.git("merge", "--squash", branch);
  box.git("commit", "-q", ...(message.length > 0 ? message : ["--no-edit"]));
}

function merge(box, branch) {
  box.git("checkout", "-q", "main");
  box.git("merge", "--no-ff", "--no-edit", branch);
}

async function onBranch(start?) {
  const box = await Sandbox.withPlaybook(start);
  box.git("checkout", "-qb", "side");
  return box;
}

describe.concurrent("a rejection survives", () => {
  test("an amend, far down a run of ace's commits, in a fresh clone", async () => {
    const box = await Sandbox.withPlaybook();
    await box.ok(["learn"], [teaching(APPLES), teaching(BRIDGES)]);
    box.write(PLAYBOOK, withoutLine(box, "apples"));
    box.git("commit", "-qa", "--amend", "--no-edit");
    await box.ok(["learn"], [teaching(CANDLES), teaching("Never skip the linter.")]);
    expect(await box.clone("fresh").texts("--rejected")).toEqual([APPLES]);
  });

  test("a squash with trailers, even one that leaves the playbook as it was", async () => {
    const box = await onBranch();
    await box.ok(["learn"], teaching(APPLES));
    box.git("revert", "--no-edit", "HEAD");
    box.commit({ "src/app.js": "two\n" });
    squash(box, "side");
    expect(await box.texts("--rejected")).toEqual([APPLES]);
  });

  test("a squash that keeps only a title, though the lesson never left its branch", async () => {
    const box = await onBranch();
    await box.ok(["learn"], [teaching(BRIDGES), teaching(APPLES)]);
    box.deleteLine("apples");
    squash(box, "side", "-m", "Lessons");
    box.git("branch", "-D", "side");
    await box.ok(["learn"], teaching(APPLES, "Another task"));
    expect(await box.texts()).toEqual([BRIDGES]);
    expect(await box.clone("fresh").texts("--rejected")).toHaveLength(1);
    expect(box.git("log", "-p", "main")).not.toContain(APPLES);
  });

  test("an amend with a new message, of the commit that learned the lesson", async () => {
    const box = await Sandbox.withPlaybook(START);
    await box.ok(["learn"], { ...teaching(APPLES), steps: [ran("make check")] });
    box.write(PLAYBOOK, withoutLine(box, "apples"));
    box.git("commit", "-qa", "--amend", "-m", "Only the vote");
    await box.ok(["learn"], teaching(APPLES, "Another task"));
    expect(box.read()).not.toContain(APPLES);
  });

  test("a revert of the merge that recorded it, until its entry is deleted", async () => {
    const box = await onBranch();
    await box.ok(["learn"], [teaching(APPLES), teaching(BRIDGES)]);
    await box.ok(["revert", box.idOf("apples"), "-m", "Once is enough"]);
    merge(box, "side");
    box.git("revert", "--no-edit", "-m1", "HEAD");
    expect((await box.texts("--rejected")).sort()).toEqual([APPLES, BRIDGES]);
    await box.ok(["add", CANDLES]);
    expect(box.read(REJECTED)).toContain("why=Once+is+enough");
    box.commit({ [REJECTED]: "# Rejected\n" });
    expect(await box.texts("--rejected")).toEqual([BRIDGES]);
  });

  test("two renames of the playbook alone, as do its history and its learned logs", async () => {
    const box = await Sandbox.withPlaybook();
    await box.ok(["learn"], [teaching(APPLES), teaching(BRIDGES)]);
    const id = box.idOf("bridges");
    await box.ok(["revert", box.idOf("apples")]);
    for (const [from, to] of [
      [PLAYBOOK, "playbooks/api.md"],
      ["playbooks/api.md", "playbooks/web.md"],
    ]) {
      box.git("mv", from, to);
      box.git("commit", "-qm", "Rename");
    }
    await box.ok(["learn"], teaching(CANDLES));
    expect(await box.texts("-p", "web", "--rejected")).toEqual([APPLES]);
    expect(await box.ok(["learn", "-p", "web"], teaching(BRIDGES))).toContain("already learned");
    expect((await box.json(["show", "-p", "web", id])).history).toHaveLength(1);
    expect(await box.ok(["log", "-p", "web"])).not.toContain("candles");
    await box.ok(["vote", "-p", "web", id, "helpful"]);
    expect(box.read("playbooks/web.rejected.md")).toContain(APPLES);
  });
});

test("copying one lesson from a branch by hand rejects none of the others", async () => {
  const box = await onBranch();
  await box.ok(["learn"], [teaching(APPLES), teaching(BRIDGES)]);
  const copied = withoutLine(box, "apples");
  box.git("checkout", "-q", "main");
  box.commit({ [PLAYBOOK]: copied });
  await box.ok(["learn"], teaching(APPLES, "Another task"));
  expect(box.read()).toContain(APPLES);
});

test("a move of the playbook must be committed before ace writes to the new path", async () => {
  const box = await Sandbox.withPlaybook(START);
  box.git("mv", PLAYBOOK, "playbooks/api.md");
  const { stderr } = await box.ace(["add", "-p", "api", APPLES]);
  expect(stderr).toContain("Commit that move first");
  box.git("commit", "-qm", "Rename");
  await box.ok(["add", "-p", "api", APPLES]);
});

describe.concurrent("taking a merge back", () => {
  const revertMerge = (box) => box.git("revert", "--no-edit", "-m1", "HEAD");
  const inOwnWords = (box) => {
    box.git("revert", "--no-commit", "-m1", "HEAD");
    box.git("commit", "-qm", "Back out the feature");
  };
  test.each([
    ["with code rejects nothing", "src/app.js", merge, revertMerge, []],
    ["with code, in one's own words, rejects nothing", "src/app.js", merge, inOwnWords, []],
    ["that was squashed with code rejects nothing", "src/app.js", squash, revertMerge, []],
    ["of lessons and their rendering rejects them", "AGENTS.md", merge, revertMerge, [APPLES]],
  ])("%s", async (_, file, bringIn, takeBack, rejected) => {
    const box = await onBranch();
    box.commit({ [file]: "two\n" });
    await box.ok(["learn"], teaching(APPLES));
    bringIn(box, "side");
    takeBack(box);
    expect(await box.texts("--rejected")).toEqual(rejected);
  });

  test("is not confused with a deletion in a commit that also changes code", async () => {
    const box = await Sandbox.withPlaybook();
    const before = box.read();
    await box.ok(["learn"], teaching(APPLES));
    box.commit({ [PLAYBOOK]: before, "src/app.js": "two\n" });
    expect(await box.texts("--rejected")).toEqual([APPLES]);
  });
});

describe.concurrent("votes", () => {
  async function votedOnBothSides(theirs = checking("Theirs")) {
    const box = await onBranch(START);
    await box.ok(["learn"], theirs);
    box.commit({ "src/app.js": "two\n" });
    box.git("checkout", "-q", "main");
    await box.ok(["learn"], checking("Ours"));
    return box;
  }
  const rebase = (box, branch) => {
    box.git("rebase", "main", branch);
    merge(box, branch);
  };

  test.each([
    ["merge", merge],
    ["squash", squash],
    ["rebase", rebase],
  ])("that a %s took for one are two after the next write, and stay two", async (_, bringIn) => {
    const box = await votedOnBothSides();
    bringIn(box, "side");
    expect(await helpful(box)).toBe(1);
    await box.ok(["add", APPLES]);
    expect(await helpful(box)).toBe(2);
    await box.ok(["add", BRIDGES]);
    expect(await helpful(box)).toBe(2);
    expect(box.git("status", "--porcelain")).toBe("");
  });

  test.each([
    ["merge", merge],
    ["squash", squash],
  ])("from one log on both sides of a %s count once", async (_, bringIn) => {
    const box = await votedOnBothSides(checking("Ours"));
    await box.ok(["add", APPLES]);
    bringIn(box, "side");
    await box.ok(["add", BRIDGES]);
    expect(await helpful(box)).toBe(1);
  });

  test("from a run that two branches read with different feedback count once", async () => {
    const box = await onBranch(START);
    await box.ok(["learn", "--feedback", APPLES], checking("Ours"));
    box.git("checkout", "-q", "main");
    await box.ok(["learn"], checking("Ours"));
    merge(box, "side");
    expect(await helpful(box)).toBe(2);
    await box.ok(["add", BRIDGES]);
    await box.ok(["add", CANDLES]);
    expect(await helpful(box)).toBe(1);
  });

  test("that a merge lost are restored once by way of a review branch", async () => {
    const box = await votedOnBothSides();
    merge(box, "side");
    await box.ok(["learn", "--review"], teaching(APPLES));
    expect(box.git("show", `ace/learn/default:${PLAYBOOK}`)).toContain("helpful=2");
    await box.ok(["review", "--accept", "all"]);
    await box.ok(["add", BRIDGES]);
    expect(await helpful(box)).toBe(2);
  });

  test("for a bullet that the other side merged away go to the survivor", async () => {
    const box = await onBranch(
      playbookOf("[a-1] Run the slow tests nightly.", "[a-2] Run the slow tests."),
    );
    await box.ok(["vote", "a-2", "helpful"]);
    box.git("checkout", "-q", "main");
    await box.ok(["refine"]);
    await box.ok(["review", "--accept", "all"]);
    merge(box, "side");
    await box.ok(["add", APPLES]);
    expect(await helpful(box)).toBe(1);
  });

  test.each([
    ["in a later commit", ["-m", "Reset the count"]],
    ["in the merge itself", ["--amend", "--no-edit"]],
  ])("that a person set %s stay as set", async (_, how) => {
    const box = await votedOnBothSides();
    merge(box, "side");
    box.write(PLAYBOOK, box.read().replace("helpful=1", "helpful=0"));
    box.git("commit", "-qa", ...how);
    await box.ok(["add", APPLES]);
    expect(await helpful(box)).toBe(0);
  });

  test("that a person amended away, or reset away, stay away", async () => {
    const box = await Sandbox.withPlaybook(START);
    await box.ok(["learn"], checking("First"));
    await box.ok(["learn"], checking("Second"));
    box.write(PLAYBOOK, box.read().replace("helpful=2", "helpful=1").replace("short", "brief"));
    box.git("commit", "-qa", "--amend", "--no-edit");
    await box.ok(["learn"], checking("Third"));
    box.git("reset", "-q", "--hard", "HEAD~");
    await box.ok(["add", APPLES]);
    expect(await helpful(box)).toBe(1);
    await box.ok(["learn"], checking("Third"));
    expect(await helpful(box)).toBe(2);
  });

  test("are not cast again after a squash that kept only a title", async () => {
    const box = await onBranch(START);
    const runs = [checking("One"), checking("Two"), teaching(APPLES)];
    await box.ok(["learn"], runs);
    squash(box, "side", "-m", "Lessons");
    expect(await box.ok(["learn"], runs)).toContain("3 already learned");
  });

  test("are cast once by a text log that was cut in mid-line, and again by another log", async () => {
    const box = await Sandbox.withPlaybook(START);
    const opening = "Task: tidy up\n$ make check\nok\nAssistant: ";
    await box.ok(["learn"], `${opening}The checks pa`);
    await box.ok(["learn"], `${opening}The checks pass.\nUser: thanks\n`);
    expect(await helpful(box)).toBe(1);
    await box.ok(["learn"], `${opening}Nothing was left to do.\n`);
    expect(await helpful(box)).toBe(2);
  });
});

describe.concurrent("after a kill, and index.lock deleted by hand", () => {
  async function killedOnceMoved(input) {
    const box = await Sandbox.withPlaybook(START);
    const hook = ".git/hooks/reference-transaction";
    box.write(hook, '#!/bin/sh\n[ "$1" = committed ] && kill -9 $(ps -o ppid= -p $PPID)\nexit 0\n');
    chmodSync(box.path(hook), 0o755);
    await box.ace(["learn"], input);
    rmSync(box.path(hook));
    rmSync(box.path(".git/index.lock"));
    return box;
  }

  test("a commit rejects nothing, and the same log brings its lesson and its vote back", async () => {
    const run = { ...teaching(APPLES), steps: [ran("make check")] };
    const box = await killedOnceMoved(run);
    box.commit({ "src/app.js": "two\n" });
    expect(await box.texts("--rejected")).toEqual([]);
    await box.ok(["learn"], run);
    expect(await box.clone("fresh").texts()).toContain(APPLES);
    expect(await helpful(box)).toBe(1);
    box.deleteLine("apples");
    expect(await box.texts("--rejected")).toEqual([APPLES]);
  });

  test("a commit of one path leaves the move to be finished", async () => {
    const box = await killedOnceMoved(teaching(APPLES));
    box.write("src/app.js", "two\n");
    box.git("commit", "-qm", "Work", "src/app.js");
    await box.ok(["init"]);
    expect(box.git("status", "--porcelain")).toBe("");
  });
});

describe.concurrent("a playbook that Git ignores", () => {
  test("is not committed, and the run waits in the queue", async () => {
    const box = Sandbox.repo();
    box.write(".git/info/exclude", "*.md\n");
    const head = box.head();
    const { stdout, stderr } = await box.ace(["learn"], teaching(APPLES));
    expect(stdout + stderr).toContain("is ignored by Git (.git/info/exclude:1)");
    expect((await box.ace(["init"])).status).toBe(1);
    expect(box.head()).toBe(head);
    box.write(".git/info/exclude", "*.md\n!playbooks/*.md\n");
    await box.ok(["learn", "--queued"]);
    expect(await box.texts()).toEqual([APPLES]);
  });

  test("goes on working if it is tracked", async () => {
    const box = await Sandbox.withPlaybook();
    box.commit({ ".gitignore": "playbooks/\n" });
    await box.ok(["learn"], teaching(APPLES));
    expect(await box.texts()).toEqual([APPLES]);
  });
});
