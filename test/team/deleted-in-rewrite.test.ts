import { describe, expect, test } from "vitest";
import { APPLES, BRIDGES, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const deleteApples = (box) => box.write(PLAYBOOK, box.read().replace(/.*apples.*\n/, ""));
const amend = (box, message = "x") =>
  box.git("commit", "-qa", "--amend", "--allow-empty", "-m", message);
const reset = (box, mode, to = "HEAD~") => box.git("reset", "-q", mode, to);
const commitAll = (box) => box.git("commit", "-qam", "Lessons");

/** Learns BRIDGES and then APPLES, lets `rewrite` at them, and has another log teach APPLES. */
async function afterRewrite(rewrite) {
  const box = await Sandbox.withPlaybook();
  box.git("checkout", "-qb", "side");
  await box.ok(["learn"], [teaching(BRIDGES), teaching(APPLES)]);
  rewrite(box);
  await box.ok(["learn"], teaching(APPLES, "Another task"));
  return box;
}

describe.concurrent("a lesson whose deletion was never a commit of its own", () => {
  test.each([
    [
      "a soft reset",
      (box) => {
        deleteApples(box);
        reset(box, "--soft", "HEAD~2");
        commitAll(box);
      },
    ],
    [
      "a mixed reset, and a commit of code first",
      (box) => {
        reset(box, "--mixed", "HEAD~2");
        box.commit({ "src/app.js": "two\n" });
        deleteApples(box);
        commitAll(box);
      },
    ],
    [
      "an amend that leaves the commit empty",
      (box) => {
        deleteApples(box);
        amend(box);
      },
    ],
    [
      "two amends and a rebase",
      (box) => {
        deleteApples(box);
        amend(box);
        amend(box, "y");
        box.git("checkout", "-q", "main");
        box.commit({ "src/app.js": "two\n" });
        box.git("rebase", "-q", "main", "side");
      },
    ],
  ])("is rejected after %s", async (_, rewrite) => {
    const box = await afterRewrite(rewrite);
    expect(await box.texts("--rejected")).toEqual([APPLES]);
    expect(box.git("log", "-p")).not.toContain(APPLES);
  });
});

describe.concurrent("a lesson that was thrown away or left out", () => {
  test.each([
    [
      "a hard reset, a commit and an amend",
      (box) => {
        reset(box, "--hard");
        box.commit({ [PLAYBOOK]: box.read().replace("twice", "thrice") });
        amend(box);
      },
    ],
    [
      "a hard reset, and a squash of the rest",
      (box) => {
        reset(box, "--hard");
        reset(box, "--soft");
        commitAll(box);
      },
    ],
    [
      "an amend on a branch that was then deleted",
      (box) => {
        deleteApples(box);
        amend(box);
        box.git("checkout", "-q", "main");
        box.git("branch", "-D", "side");
      },
    ],
    [
      "a commit of part of the work tree",
      (box) => {
        const whole = box.read();
        reset(box, "--soft", "HEAD~2");
        deleteApples(box);
        commitAll(box);
        box.write(PLAYBOOK, whole);
      },
    ],
  ])("is not rejected after %s", async (_, rewrite) => {
    const box = await afterRewrite(rewrite);
    expect(box.git("show", `HEAD:${PLAYBOOK}`)).toContain(APPLES);
  });
});
