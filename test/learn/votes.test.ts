import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { failed, playbookOf, ran, teaching } from "../support/runs.js";
import { Sandbox } from "../support/sandbox.js";

const TEXT = "Run `lintx src` before committing.";
const withVotes = (harmful) => playbookOf(`[str-1] helpful=0 harmful=${harmful} :: ${TEXT}`);
const MISSING = ["One", "Two"].map((task) => ({
  task,
  steps: [failed("lintx src", "lintx: command not found")],
}));

describe.concurrent("a bullet that is voted down", () => {
  test("leaves the prompt if ace learned it, and the output says so", async () => {
    const box = Sandbox.repo();
    box.commitAsLearned(withVotes(0));
    expect(await box.ok(["learn"], MISSING)).toContain(
      "str-1 is voted down, and leaves the prompt.",
    );
    expect(await box.ok(["render"])).not.toContain(TEXT);
    expect(await box.ok(["list"])).toContain("hidden because it was voted down");
    expect(await box.json(["review"])).toEqual([]);
  });

  async function contested() {
    const box = await Sandbox.withPlaybook(withVotes(0));
    expect(await box.ok(["learn"], MISSING)).toContain(
      "stays in the prompt until `ace review` decides",
    );
    return box;
  }

  test("stays if a person wrote it, and accepting takes the votes back", async () => {
    const box = await contested();
    expect(await box.ok(["render"])).toContain(TEXT);
    await box.ok(["review", "--reject", "all"]);
    expect((await box.json(["review"])).map(({ id }) => id)).toEqual(["str-1"]);
    await box.ok(["review", "--accept", "str-1"]);
    expect(box.read()).toContain(`[str-1] helpful=0 harmful=0 :: ${TEXT}`);
    expect(await box.json(["review"])).toEqual([]);
  });

  test.each([
    ["review", "--reject", "str-1"],
    ["vote", "str-1", "harmful"],
  ])("goes when a person says `%s %s %s`", async (...args) => {
    const box = await contested();
    await box.ok(args);
    expect(await box.ok(["render"])).not.toContain(TEXT);
    expect(await box.json(["review"])).toMatchObject([
      { held: true, bullet: { text: expect.stringContaining("`lintx` fails here") } },
    ]);
  });

  test("is not retired by `--accept all`, though a held lesson says that it fails", async () => {
    const box = await contested();
    expect(await box.json(["review", "--accept", "all"])).toMatchObject({
      accepted: ["str-1"],
      waiting: 1,
    });
    expect(box.read()).toContain(`[str-1] helpful=0 harmful=0 :: ${TEXT}`);
  });

  async function votedOutByVersion1() {
    const box = await Sandbox.withPlaybook(withVotes(0));
    for (const votes of [1, 2])
      box.commitAsLearned(withVotes(votes), [{ op: "vote", id: "str-1", helpful: 0, harmful: 1 }]);
    return box;
  }

  test("and hidden already can be restored, and nothing prunes it meanwhile", async () => {
    const box = await votedOutByVersion1();
    await box.ok(["refine"]);
    await box.ok(["review", "--reject", "all"]);
    const items = await box.json(["review"]);
    expect(items.map(({ votedDown }) => votedDown)).toEqual([{ hidden: true, votes: 2 }]);
    await box.ok(["review", "--accept", "str-1"]);
    expect(await box.ok(["render"])).toContain(TEXT);
    await box.ok(["check"]);
  });

  test.each([
    [
      "on the review branch",
      async (box) => {
        await box.ok(["learn", "--review"], MISSING);
        box.git("merge", "ace/learn/default");
      },
    ],
    [
      "once there and once here",
      async (box) => {
        await box.ok(["learn", "--review"], MISSING[0]);
        await box.ok(["learn"], MISSING[1]);
        await box.ok(["review", "--accept", "str-1"]);
      },
    ],
    [
      "on two branches, and then recounted",
      async (box) => {
        box.git("checkout", "-qb", "side");
        await box.ok(["learn"], MISSING[0]);
        box.git("checkout", "-q", "main");
        // As in another clone, where the two runs make no pattern.
        rmSync(box.path(".git/ace/runs"), { recursive: true });
        await box.ok(["learn"], MISSING[1]);
        box.git("merge", "--no-edit", "side");
        await box.ok(["add", "Always count apples twice."]);
      },
    ],
    [
      "three times, one of which is undone",
      async (box) => {
        await box.ok(["learn"], MISSING[0]);
        const { trajectories } = await box.json(["learn"], MISSING[1]);
        await box.ok(["learn"], { ...MISSING[0], task: "Three" });
        await box.ok(["revert", "--source", trajectories[0].source.id]);
      },
    ],
  ])("%s stays if a person wrote it", async (_, voteDown) => {
    const box = await Sandbox.withPlaybook(withVotes(0));
    await voteDown(box);
    expect(box.read()).toContain("harmful=2 contested ::");
    expect(await box.ok(["render"])).toContain(TEXT);
  });
});

describe.concurrent("a lesson that comes up again", () => {
  const LESSON = "Always count apples twice.";

  test("is seen again, which does not rank it as helpful", async () => {
    const box = await Sandbox.withPlaybook(playbookOf(`[str-1] helpful=0 harmful=0 :: ${LESSON}`));
    await box.ok(["learn"], teaching(LESSON));
    expect(box.trailers()[0].ops[0].basis).toBe("recurred");
    expect(await box.ok(["show", "str-1"])).toContain("seen again");
    expect((await box.json(["report"])).helpful).toEqual([]);
  });

  test("is no vote in a run that had the bullet", async () => {
    const box = await Sandbox.withPlaybook(playbookOf(`[str-1] helpful=0 harmful=0 :: ${LESSON}`));
    await box.ok(["learn"], teaching(LESSON, `${await box.ok(["render"])}\n\nCount.`));
    expect((await box.json(["list"]))[0].helpful).toBe(0);
  });

  test("brings its retired bullet to review", async () => {
    const box = await Sandbox.withPlaybook(
      playbookOf(`[str-1] helpful=0 harmful=0 deprecated :: ${LESSON}`),
    );
    await box.ok(["learn"], teaching(LESSON));
    expect((await box.json(["review"])).map(({ id }) => id)).toEqual(["str-1"]);
    await box.ok(["review", "--accept", "str-1"]);
    expect(await box.ok(["render"])).toContain(LESSON);
  });

  const WITH_VALUES =
    'If `loader go --owner jsmith --batch 5000` fails with "loader needs --schema", run `loader go --owner jsmith --batch 5000 --schema orders_2031`.';
  const RUN = {
    task: "Load",
    steps: [
      failed("loader go --owner jsmith --batch 5000", "loader needs --schema"),
      ran("loader go --owner jsmith --batch 5000 --schema orders_2031"),
    ],
  };

  test("votes for a bullet that has its values written out", async () => {
    const box = await Sandbox.withPlaybook(
      playbookOf(`[str-1] helpful=0 harmful=0 :: ${WITH_VALUES}`),
    );
    await box.ok(["learn"], RUN);
    expect((await box.json(["list"])).map(({ helpful }) => helpful)).toEqual([1]);
  });

  test.each([[[]], [["--forget"]]])(
    "is blocked by the rejection of such a bullet %j",
    async (args) => {
      const box = await Sandbox.withPlaybook(
        playbookOf(`[str-1] helpful=0 harmful=0 :: ${WITH_VALUES}`),
      );
      await box.ok(["revert", "str-1", ...args]);
      await box.ok(["learn"], RUN);
      expect(await box.texts()).toEqual([]);
    },
  );
});
