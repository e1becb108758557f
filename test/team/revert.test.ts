import { describe, expect, test } from "vitest";
import { curation, lesson, modelServer, reflection } from "../support/model-server.js";
import { failed, PNPM_RUN, playbookOf, ran, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const ANOTHER_PNPM_RUN = {
  task: "Check it",
  steps: [failed("npm test", "npm: command not found"), ran("pnpm test")],
};
const REJECTED = "playbooks/default.rejected.md";

describe.concurrent("a lesson that was taken out", () => {
  test.each([
    ["ace revert ID", (box) => box.ok(["revert", box.idOf("pnpm")])],
    ["ace revert COMMIT", (box) => box.ok(["revert", "HEAD~"])],
    [
      "ace revert --source",
      (box) => box.ok(["revert", "--source", box.trailers("HEAD~")[0].source.id]),
    ],
    ["git revert", (box) => box.git("revert", "--no-edit", "HEAD~")],
    ["deleting its line", (box) => box.deleteLine("pnpm")],
  ])("by %s is not learned from another log, in a fresh clone too", async (_, takeOut) => {
    const box = await Sandbox.withPlaybook();
    await box.ok(["learn"], PNPM_RUN);
    await box.ok(["add", "Keep this.", "--section", "tool"]);
    await takeOut(box);
    for (const place of [box, box.clone("fresh")]) {
      expect(await place.ok(["learn"], ANOTHER_PNPM_RUN)).toContain("a person rejected it");
      expect(await place.texts()).toEqual(["Keep this."]);
    }
    expect(await box.json(["list", "--rejected"])).toMatchObject([
      {
        text: expect.stringContaining("pnpm"),
        by: "Test User",
        on: expect.stringMatching(/^\d{4}-/),
      },
    ]);
  });

  test("keeps its reason in a shallow clone, which says what it hides, and ace add lifts it", async () => {
    const box = await Sandbox.withPlaybook();
    await box.ok(["learn"], teaching("Always deploy on Fridays."));
    await box.ok(["revert", box.idOf("Fridays"), "-m", "100% wrong :: a+b & c"]);
    const { stdout, stderr } = await box.clone("shallow", "--depth=1").ace(["list", "--rejected"]);
    expect([stdout, stderr]).toEqual([
      expect.stringContaining(": 100% wrong :: a+b & c"),
      expect.stringContaining("shallow"),
    ]);
    await box.ok(["learn"], teaching("Never deploy on Fridays.", "Other"));
    await box.ok(["add", "Always deploy on Fridays."]);
    expect([await box.texts("--rejected"), (await box.texts()).length]).toEqual([[], 2]);
    expect(box.read(REJECTED)).not.toContain("Fridays");
  });

  test("is shown to the Curator, which can drop a paraphrase", async () => {
    const box = await Sandbox.withPlaybook(playbookOf("[a-1] Deploy on Fridays."));
    await box.ok(["revert", "a-1"]);
    const server = await modelServer({
      reflection: reflection([
        lesson("The end of the week, Friday, suits a release best.", "Ship the release"),
      ]),
      curation: curation({ op: "duplicate", id: "a-1" }),
    });
    await box.at(".", server.env).ok(["learn", "--trusted-user"], { task: "Ship the release" });
    expect(server.of("curation")[0].user).toContain("# Rejected\n[a-1] Deploy on Fridays.");
    expect(await box.texts()).toEqual([]);
  });
});

describe.concurrent("ace revert", () => {
  test("--source takes back a log's votes too, once, with no merge driver", async () => {
    const box = Sandbox.repo();
    box.commit({ [PLAYBOOK]: playbookOf("[a-1] helpful=5 harmful=0 :: Old.") });
    const start = box.read();
    box.write(
      "../run.json",
      JSON.stringify({ ...PNPM_RUN, used: ["a-1"], outcome: { success: true } }),
    );
    await box.ok(["learn", "../run.json"]);
    const [{ id }] = box.trailers();
    await box.ok(["revert", "--source", "run.json"]);
    expect(box.trailers()).toMatchObject([{ kind: "revert", reverts: id }]);
    expect(await box.ok(["revert", "--source", "run.json"])).toContain("nothing left to undo");
    expect([box.read(), box.git("status", "--porcelain")]).toEqual([start, ""]);
    await box.ok(["revert", "HEAD"]);
    expect([(await box.json(["list"]))[0].helpful, await box.texts("--rejected")]).toEqual([6, []]);
  });

  test("tells apart two logs with one name, and takes a merge commit", async () => {
    const box = await Sandbox.withPlaybook();
    box.write("../a/run.json", JSON.stringify(PNPM_RUN));
    box.write("../b/run.json", JSON.stringify(teaching("Always count apples twice.")));
    await box.ok(["learn", "--review", "../a", "../b"]);
    box.git("merge", "--no-ff", "--no-edit", "ace/learn/default");
    expect((await box.ace(["revert", "--source", "run.json"])).stderr).toContain(
      "Several logs are named run.json",
    );
    await box.ok(["revert", "--source", "../a/run.json"]);
    expect(await box.texts()).toEqual(["Always count apples twice."]);
    await box.ok(["revert", "HEAD~"]);
    expect(await box.texts()).toEqual([]);
  });

  test("says when a bullet was merged, and undoes what it can", async () => {
    const box = await Sandbox.withPlaybook(
      playbookOf(
        "[a-1] helpful=2 harmful=0 :: Run the slow tests nightly.",
        "[a-2] helpful=3 harmful=1 :: Run the slow tests.",
      ),
    );
    await box.ok(["refine"]);
    await box.ok(["review", "--accept", "all"]);
    expect(await box.ok(["revert", "a-2"])).toContain("a-2 was merged into a-1");
    await box.ok(["revert", "a-2"]);
    expect(await box.json(["list"])).toMatchObject([{ id: "a-1", helpful: 2, harmful: 0 }]);
  });

  test.each([
    [["revert", "a-9"], 1, "no bullet a-9"],
    [["revert", "HEAD~"], 1, "made no change to this playbook"],
    [["revert", "--source", "nope.json"], 1, "No log with the name"],
    [["revert"], 2, "Name a bullet or a commit"],
  ])("%j changes nothing", async (args, status, message) => {
    const box = await Sandbox.withPlaybook();
    const head = box.head();
    expect(await box.ace(args)).toMatchObject({ status, stderr: expect.stringContaining(message) });
    expect(box.head()).toBe(head);
  });
});
