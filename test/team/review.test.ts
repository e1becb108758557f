import { describe, expect, test } from "vitest";
import { needs } from "../support/programs.js";
import { APPLES, BRIDGES, CANDLES, playbookOf, RUNS, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const LEARN = "ace/learn/default";
const OLD = "Run `make check` first.";
async function pending(runs = RUNS) {
  const box = await Sandbox.withPlaybook(playbookOf(`[a-1] helpful=0 harmful=0 :: ${OLD}`));
  await box.ok(["learn", "--review"], runs);
  return box;
}
const branches = (box) => box.git("branch", "--list", "ace/*");
const votes = async (box) => (await box.json(["list"]))[0].helpful;
const onBranch = (box, edit) => {
  box.git("checkout", "-q", LEARN);
  edit();
  box.git("checkout", "-q", "main");
};
const squash = (box, ...message) => {
  box.git("merge", "--squash", LEARN);
  box.git("commit", "-q", ...message);
};
const expectRejected = async (box, text) => {
  await box.ok(["learn"], teaching(text, "Another log"));
  expect([await box.texts("--rejected"), (await box.texts()).includes(text)]).toEqual([
    [text],
    false,
  ]);
};

describe.concurrent("learn --review", () => {
  test("starts from the default branch, leaves the work tree alone, and adds to the branch", async () => {
    const box = await Sandbox.withPlaybook();
    box.git("checkout", "-qb", "feature");
    box.commit({ "src/app.js": "two\n" });
    const head = box.head();
    for (const text of [APPLES, BRIDGES, APPLES])
      await box.ok(["learn", "--review"], teaching(text));
    expect([box.head(), box.git("status", "--porcelain"), box.read()]).toEqual([
      head,
      "",
      "# Playbook\n",
    ]);
    expect(box.git("log", "--format=%s", "--name-only", `main..${LEARN}`)).toBe(
      `Learn: ${BRIDGES}\n\n${PLAYBOOK}\nLearn: ${APPLES}\n\n${PLAYBOOK}`,
    );
  });

  test("works where there is no playbook yet, and makes no empty branch", async () => {
    const box = Sandbox.repo();
    await box.ok(["learn", "--review"], { task: "Nothing" });
    expect(branches(box)).toBe("");
    await box.ok(["learn", "--review"], teaching(APPLES));
    expect(box.has(PLAYBOOK)).toBe(false);
    await box.ok(["review", "--accept", "all"]);
    expect([await box.texts(), branches(box), box.git("status", "--porcelain")]).toEqual([
      [APPLES],
      "",
      "",
    ]);
  });
});

describe.concurrent("ace review", () => {
  test("takes decisions one at a time, even within a delta, and counts each vote once", async () => {
    const box = await pending();
    expect(await box.ok(["review"])).toMatch(
      /apples.*evidence.*bridges.*candles.*votes helpful \+2.*--accept all/s,
    );
    expect(await box.ok(["show", box.idOf(APPLES, LEARN)])).toContain(
      `waits for review on ${LEARN}`,
    );
    await box.ok([
      "review",
      "--accept",
      box.idOf(BRIDGES, LEARN),
      box.idOf(APPLES, LEARN),
      "--reject",
      box.idOf(CANDLES, LEARN),
      "-m",
      "No",
    ]);
    expect([await box.texts(), await votes(box)]).toEqual([[OLD, APPLES, BRIDGES], 0]);
    expect(await box.json(["review"])).toMatchObject([{ id: "a-1" }]);
    await box.ok(["review", "--accept", "all"]);
    await box.ok(["learn"], RUNS);
    expect([await votes(box), branches(box), box.git("status", "--porcelain")]).toEqual([
      2,
      "",
      "",
    ]);
    await expectRejected(box, CANDLES);
  });

  test("releases or rejects what is held, and refuses an id that is not waiting", async () => {
    const box = await Sandbox.withPlaybook(
      playbookOf("[a-1] held :: Fine.", "[a-2] held :: Planted."),
    );
    expect((await box.ace(["review", "--accept", "a-1", "a-9"])).status).toBe(1);
    await box.ok(["review", "--accept", "all", "--reject", "a-2"]);
    expect([await box.ok(["render"]), await box.texts("--rejected")]).toEqual([
      expect.stringContaining("Fine."),
      ["Planted."],
    ]);
  });

  test("on a terminal: accept, edit, reject and skip", async (context) => {
    needs(context, "script");
    const box = await pending();
    const { status, screen } = await box.at(".", { GIT_EDITOR: undefined }).converse(
      ["review"],
      [
        ["[q]uit?", "a\r"],
        ["[q]uit?", "e\r"],
        ["twice.", " Then rest.\r"],
        ["[q]uit?", "r\r"],
        ["Why?", "Too waxy\r"],
        ["[q]uit?", "s\r"],
      ],
    );
    expect([status, await box.texts(), await votes(box)]).toEqual([
      0,
      [OLD, APPLES, `${BRIDGES} Then rest.`],
      0,
    ]);
    expect(screen).toContain("1 item still waiting");
    expect(await box.json(["list", "--rejected"])).toMatchObject([
      { text: CANDLES, why: "Too waxy" },
    ]);
  });

  test("on a terminal: an editor is used if one is set, and Ctrl-C changes nothing", async (context) => {
    needs(context, "script");
    const box = await pending([teaching(APPLES), teaching(BRIDGES)]);
    const stopped = await box.converse(
      ["review"],
      [
        ["[q]uit?", "a\r"],
        ["[q]uit?", "\x03"],
      ],
    );
    expect([stopped.status, await box.texts()]).toEqual([130, [OLD]]);
    await box.at(".", { GIT_EDITOR: "sed -i s/twice/once/" }).converse(
      ["review"],
      [
        ["[q]uit?", "e\r"],
        ["[q]uit?", "q\r"],
      ],
    );
    expect(await box.texts()).toEqual([OLD, "Always count apples once."]);
  });
});

describe.concurrent("ace sync", () => {
  test("replays on the base's tip, keeps the reviewer's edits, and counts a log learned on both sides once", async () => {
    const box = await pending();
    onBranch(box, () => {
      box.commit(
        {
          [PLAYBOOK]: box.read().replace("apples", "pears").replace("# Playbook", "# Our playbook"),
        },
        "Reword",
      );
      box.write(PLAYBOOK, box.read().replace("candles", "lamps"));
      box.git("commit", "-qa", "--amend", "--no-edit");
    });
    await box.ok(["learn", "--again"], RUNS[3]);
    await box.ok(["learn"], teaching(BRIDGES, "Elsewhere"));
    box.commit({ "src/app.js": "two\n" });
    expect(await box.ok(["sync"])).toContain("now stands on main");
    const tip = box.git("rev-parse", LEARN);
    expect([await box.ok(["sync"]), box.git("rev-parse", LEARN)]).toEqual([
      expect.stringContaining("up to date"),
      tip,
    ]);
    box.git("merge", "--ff-only", LEARN);
    expect((await box.json(["list"])).map(({ text, helpful }) => `${helpful} ${text}`)).toEqual([
      `2 ${OLD}`,
      `1 ${BRIDGES}`,
      "0 Always count pears twice.",
      "0 Always count lamps twice.",
    ]);
    expect(box.read()).toContain("# Our playbook");
  });

  test.each([
    ["a merge", (box) => box.git("merge", "--no-ff", "--no-edit", LEARN)],
    ["a rebase", (box) => box.git("cherry-pick", `main..${LEARN}`)],
    ["a squash", (box) => squash(box, "--no-edit")],
  ])("after %s, each delta is found, its log is known, and the branch goes", async (_, merge) => {
    const box = await pending();
    box.commit({ "src/app.js": "two\n" });
    merge(box);
    expect((await box.json(["log"])).filter(({ delta }) => delta)).toHaveLength(4);
    expect(await box.ok(["show", box.idOf(APPLES)])).toContain("learned from stdin");
    expect(await box.ok(["learn"], RUNS)).toContain("4 already learned");
    const head = box.head();
    await box.ok(["sync"]);
    expect([branches(box), box.head(), await votes(box)]).toEqual(["", head, 2]);
  });

  test.each([APPLES, CANDLES])(
    "after a squash with only a title, it sees what landed, and %j stays rejected",
    async (text) => {
      const box = await pending();
      onBranch(box, () => box.deleteLine(text));
      await box.ok(["vote", "a-1", "helpful"]);
      squash(box, "-m", "Lessons");
      expect(await box.ok(["sync"])).toContain("Deleted");
      expect([branches(box), await votes(box), box.git("status", "--porcelain")]).toEqual([
        "",
        3,
        "",
      ]);
      const fresh = box.clone("fresh");
      expect(await fresh.ok(["learn"], teaching(text, "Another log"))).toContain("rejected it");
      expect(await box.texts("--rejected")).toEqual([text]);
    },
  );

  test("a line deleted in the squash itself is rejected, and what came after the squash stays pending", async () => {
    const box = await pending();
    const merged = box.git("rev-parse", LEARN);
    await box.ok(["learn", "--review"], teaching("Always count drums twice."));
    box.git("merge", "--squash", merged);
    box.deleteLine(APPLES, "Lessons");
    expect(await box.json(["sync"])).toMatchObject([
      { status: "replayed", pending: 1, landed: 4, rejected: [{ bullet: { text: APPLES } }] },
    ]);
    await box.ok(["review", "--accept", "all"]);
    await expectRejected(box, APPLES);
  });

  test("a commit that the reviewer dropped is rejected, and a checked-out branch follows", async () => {
    const box = await pending([teaching(APPLES), teaching(BRIDGES)]);
    box.commit({ "src/app.js": "two\n" });
    box.git("checkout", "-q", LEARN);
    box.git("reset", "-q", "--hard", "HEAD~");
    await box.ok(["sync"]);
    expect([
      box.read("src/app.js"),
      await box.texts("--rejected"),
      box.git("status", "--porcelain"),
    ]).toEqual(["two\n", [BRIDGES], ""]);
  });

  test("never drops someone's code from the branch, and survives a rewritten base", async () => {
    const box = await pending([teaching(APPLES)]);
    box.write("README.md", "# New\n");
    box.git("commit", "-qa", "--amend", "--no-edit");
    await box.ok(["sync"]);
    expect(box.git("rev-list", "--count", `main..${LEARN}`)).toBe("1");
    onBranch(box, () => box.commit({ "src/app.js": "theirs\n" }));
    const tip = box.git("rev-parse", LEARN);
    expect(await box.ace(["sync"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("changes src/app.js"),
    });
    expect(box.git("rev-parse", LEARN)).toBe(tip);
  });
});

test("a long list of decisions is cut short in print", async () => {
  const lines = Array.from(
    { length: 45 },
    (_, at) => `[a-${at}] helpful=0 harmful=3 :: Skip check ${at} before a build.`,
  );
  const box = await Sandbox.withPlaybook(playbookOf(...lines));
  await box.ok(["refine"]);
  const stdout = await box.ok(["review", "--accept", "all"]);
  expect(stdout.match(/a-\d+/g)).toHaveLength(30);
  expect(stdout).toContain("and 15 more");
  expect(await box.texts()).toEqual([]);
});
