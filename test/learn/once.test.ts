import { describe, expect, test } from "vitest";
import { modelServer, reflection } from "../support/model-server.js";
import { PNPM_RUN, playbookOf, ran, teaching, user } from "../support/runs.js";
import { Sandbox } from "../support/sandbox.js";

const START = playbookOf("[str-1] helpful=0 harmful=0 :: Run `make check` before pushing.");
const counters = async (box) =>
  (await box.json(["list"])).map(({ helpful, harmful }) => `${helpful}/${harmful}`);

describe.concurrent("a trajectory is learned once", () => {
  test("under any name, and two clones agree on the delta's id", async () => {
    const box = await Sandbox.withPlaybook();
    const other = box.clone("other");
    other.write("run.json", JSON.stringify(PNPM_RUN, null, 2));
    await box.ok(["learn"], [PNPM_RUN, PNPM_RUN]);
    await other.ok(["learn", "run.json"]);
    expect(other.trailers()[0].id).toBe(box.trailers()[0].id);
    const head = box.head();
    expect(await box.ok(["learn", other.path("run.json")])).toContain(
      "1 already learned. No commit.",
    );
    await box.ok(["learn", "--again"], PNPM_RUN);
    const parsed = await box.ok(["parse"], PNPM_RUN);
    expect(await box.ok(["parse"], parsed)).toBe(parsed);
    expect(await box.ok(["learn"], parsed)).toContain("1 already learned");
    expect(await box.ok(["learn"], parsed.replace("Run the tests", "Edited"))).toContain(
      "taught nothing new",
    );
    expect(box.head()).toBe(head);
  });

  test("one that taught nothing costs no second call", async () => {
    const server = await modelServer({ reflection: reflection() });
    const box = (await Sandbox.withPlaybook()).at(".", server.env);
    for (const args of [[], [], ["--model", "another"]]) await box.ok(["learn", ...args], PNPM_RUN);
    expect(server.requests.map(({ body }) => body.model)).toEqual(["stand-in", "another"]);
  });

  test("a log that has grown teaches from its new steps, and votes once", async () => {
    const box = await Sandbox.withPlaybook(START);
    const early = {
      task: "Work",
      steps: [ran("make check"), user("Always rebase before review.")],
    };
    const late = {
      task: "Work",
      steps: [...early.steps, ran("make check"), user("Never edit generated files.")],
    };
    await box.ok(["learn"], early);
    const { trajectories } = await box.json(["learn"], late);
    expect(trajectories).toMatchObject([
      { source: { from: 3, to: 5 }, refused: [], ops: [{ text: "Never edit generated files." }] },
    ]);
    expect(await counters(box)).toEqual(["1/0", "0/0", "0/0"]);
  });

  test("new feedback teaches anew, but gives no second vote", async () => {
    const box = await Sandbox.withPlaybook(START);
    const run = { task: "Work", used: ["str-1"] };
    await box.ok(["learn", "--outcome", "success"], run);
    await box.ok(
      ["learn", "--outcome", "success", "--feedback", "Use the staging database for trials."],
      run,
    );
    expect(await counters(box)).toEqual(["1/0", "0/0"]);
  });

  test("the same lesson from other runs is a vote, and those share a commit", async () => {
    const box = await Sandbox.withPlaybook();
    await box.ok(
      ["learn"],
      ["a", "b", "c", "d", "e", "f"].map((task) => teaching("Always rebase before review.", task)),
    );
    expect(await counters(box)).toEqual(["5/0"]);
    expect([box.trailers().length, box.trailers("HEAD~").length]).toEqual([5, 1]);
  });

  test("a dry run shows the result and writes nothing", async () => {
    const box = Sandbox.repo();
    const head = box.head();
    expect(await box.ok(["learn", "--dry-run"], PNPM_RUN)).toMatch(/pnpm test.*Dry run/s);
    expect([box.head(), box.has("playbooks"), box.has(".git/ace")]).toEqual([head, false, false]);
  });
});
