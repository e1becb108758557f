import { describe, expect, test } from "vitest";
import { needs } from "../support/programs.js";
import { APPLES, BRIDGES, CANDLES, playbookOf, RUNS, teaching } from "../support/runs.js";
import { Sandbox } from "../support/sandbox.js";
import { team } from "../support/team.js";

const LEARN = "ace/learn/default";
const OLD = "Run `make check` first.";
const PLAYBOOK = playbookOf(`[a-1] helpful=0 harmful=0 :: ${OLD}`);

/** Three lessons and two votes wait for main, and another branch is checked out. */
async function onSpike(checkout = ["-b", "spike"]) {
  const box = await Sandbox.withPlaybook(PLAYBOOK);
  await box.ok(["learn", "--review"], RUNS);
  box.git("checkout", "-q", ...checkout);
  return box;
}
const waiting = async (box) => (await box.json(["review"])).map(({ bullet }) => bullet?.text);
const branches = (box) => box.git("branch", "--list", "ace/*");
const votes = async (box) => (await box.json(["list"]))[0].helpful;
const dropSpike = (box) => {
  box.git("checkout", "-q", "main");
  box.git("branch", "-D", "spike");
};

describe.concurrent("a review on another branch than the base", () => {
  test.each([
    ["spike", ["-b", "spike"]],
    ["a detached HEAD", ["--detach"]],
  ])("commits on %s, says so, and loses nothing with it", async (place, checkout) => {
    const box = await onSpike(checkout);
    const main = box.git("rev-parse", "main");
    const { stderr } = await box.ace(["review", "--accept", "all"]);
    expect(stderr).toContain(`committed on ${place}`);
    expect(stderr).toContain(`stay on ${LEARN} until main has them`);
    expect(await box.texts()).toEqual([OLD, APPLES, BRIDGES, CANDLES]);
    expect(await waiting(box)).toEqual([]);
    expect(box.git("rev-parse", "main")).toBe(main);

    box.git("checkout", "-q", "main");
    if (place === "spike") box.git("branch", "-D", "spike");
    box.git("reflog", "expire", "--expire=now", "--all");
    box.git("gc", "-q", "--prune=now");
    expect(await waiting(box)).toEqual([APPLES, BRIDGES, CANDLES, OLD]);
    expect((await box.ace(["review", "--accept", "all"])).stderr).toBe("");
    expect(await votes(box)).toBe(2);
    expect(branches(box)).toBe("");
  });

  test("in another work tree, leaves the base's work tree alone", async () => {
    const box = await onSpike(["main"]);
    box.git("worktree", "add", "-q", "-b", "spike", "../spike");
    await box.at("../spike").ok(["review", "--accept", box.idOf(APPLES, LEARN)]);
    expect(await waiting(box.at("../spike"))).toEqual([BRIDGES, CANDLES, OLD]);
    expect(await box.texts()).toEqual([OLD]);
    expect(await waiting(box)).toEqual([APPLES, BRIDGES, CANDLES, OLD]);
  });

  test("keeps a rejection, without its text, and a sync takes it to the base", async () => {
    const box = await onSpike();
    await box.ok(["review", "--reject", "all", "-m", "Not ours"]);
    expect(box.git("log", "-p", `main..${LEARN}`)).not.toContain("apples");
    dropSpike(box);
    expect(await waiting(box)).toEqual([]);
    await box.ok(["sync"]);
    expect(await box.texts("--rejected")).toEqual([APPLES, BRIDGES, CANDLES]);
    expect((await box.json(["list", "--rejected"]))[0].why).toBe("Not ours");
    expect(branches(box)).toBe("");
  });

  test("keeps an edit, and a reviewer's own edit on the review branch", async (context) => {
    needs(context, "script");
    const box = await onSpike([LEARN]);
    const [byHand, edited] = ["Keep bridges short.", `${APPLES} Then rest.`];
    box.commit({ "playbooks/default.md": box.read().replace(BRIDGES, byHand) });
    box.git("checkout", "-q", "-b", "spike", "main");
    await box.at(".", { GIT_EDITOR: undefined }).converse(
      ["review"],
      [
        ["[q]uit?", "e\r"],
        ["twice.", " Then rest.\r"],
        ["[q]uit?", "a\r"],
        ["[q]uit?", "s\r"],
        ["[q]uit?", "s\r"],
      ],
    );
    expect(await waiting(box)).toEqual([CANDLES, OLD]);
    dropSpike(box);
    await box.ok(["review", "--accept", "all"]);
    expect(await box.texts()).toEqual([OLD, edited, byHand, CANDLES]);
  });

  test("keeps the verdict that a bullet is not to be pruned", async () => {
    const box = await Sandbox.withPlaybook(playbookOf(`[a-1] deprecated :: ${OLD}`));
    await box.ok(["refine"]);
    box.git("checkout", "-q", "-b", "spike");
    await box.ok(["review", "--reject", "all"]);
    dropSpike(box);
    await box.ok(["sync"]);
    await box.ok(["refine"]);
    expect(branches(box)).toBe("");
  });

  test.each([
    ["a merge", ["--no-ff", "spike"]],
    ["a squash that keeps only a title", ["--squash", "spike"]],
  ])("after %s, only what was not decided waits, and votes count once", async (_, how) => {
    const box = await onSpike();
    const [bridges, candles] = [BRIDGES, CANDLES].map((text) => box.idOf(text, LEARN));
    await box.ok(["review", "--accept", bridges]);
    await box.ok(["review", "--accept", candles, "a-1"]);
    box.git("checkout", "-q", "main");
    box.git("merge", "-q", "--no-commit", ...how);
    box.git("commit", "-qm", "Feature");
    box.git("branch", "-D", "spike");
    await box.ok(["sync"]);
    expect(await waiting(box)).toEqual([APPLES]);
    await box.ok(["review", "--accept", "all"]);
    expect(await box.texts("--rejected")).toEqual([]);
    expect(await votes(box)).toBe(2);
    expect(branches(box)).toBe("");
  });

  test("asks nothing again after a rebase, and lists what was learned since", async () => {
    const box = await onSpike();
    await box.ok(["review", "--accept", "all"]);
    box.git("checkout", "-q", "main");
    box.commit({ "src/app.js": "two\n" });
    box.git("rebase", "-q", "main", "spike");
    await box.ok(["learn", "--review"], teaching("Always pin the base image by digest."));
    expect(await waiting(box)).toEqual(["Always pin the base image by digest."]);
  });

  test("a later request for a protected base has what was accepted, and not what was rejected", async () => {
    const { member, remote } = await team(PLAYBOOK);
    const box = member("ann");
    await box.ok(["learn", "--review"], RUNS);
    box.git("checkout", "-q", "-b", "spike");
    await box.ok(["review", "--accept", "all", "--reject", box.idOf(CANDLES, LEARN)]);
    dropSpike(box);
    await box.ok(["sync", "--pr"]);
    const published = remote.git("log", "-p", `main..${LEARN}`);
    expect(published).toContain(APPLES);
    expect(published).not.toContain(CANDLES);
  });
});
