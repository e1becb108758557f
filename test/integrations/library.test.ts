import { remark } from "remark";
import { describe, expect, test } from "vitest";
import { AceError, openPlaybook, Recorder } from "../../dist/index.js";
import remarkPlaybook from "../../dist/remark.js";
import { lesson, reflection } from "../support/model-server.js";
import { userProject } from "../support/project.js";
import { quiz, rule, WORDS } from "../support/quiz.js";
import { Sandbox } from "../support/sandbox.js";

const RUN = {
  task: "Find orders",
  steps: [{ type: "tool", name: "search", output: "limit must be at most 100", failed: true }],
};

describe.concurrent("the library", () => {
  test("importing it prints nothing, listens to nothing and keeps nothing running", async () => {
    const box = await userProject();
    const script = `const state = () => JSON.stringify([Object.keys(globalThis), process.eventNames(), process.env]);
      const before = state(); const names = Object.keys(await import("git-ace")); console.log(state() === before, ...names);`;
    expect(await box.start(process.execPath, ["--input-type=module", "-e", script]).done).toEqual({
      status: 0,
      stdout: "true AceError Recorder openPlaybook\n",
      stderr: "",
    });
  });

  test("does the main loop as the commands do", async () => {
    const box = Sandbox.repo();
    const playbook = await openPlaybook({ cwd: box.path("src") });
    await expect(playbook.render()).rejects.toMatchObject({ code: "no-playbook" });
    expect((await playbook.learn(RUN)).trajectories).toMatchObject([{ status: "learned" }]);
    box.write("src/run.json", JSON.stringify(RUN));
    for (const again of [JSON.stringify(RUN), [RUN], { file: "run.json" }])
      expect((await playbook.learn(again)).trajectories).toMatchObject([{ status: "known" }]);
    const { bullet } = await playbook.add("Guess the address.", { tags: ["post"] });
    await Promise.all([playbook.vote(bullet.id, "harmful"), playbook.vote(bullet.id, "harmful")]);
    expect(await playbook.list({ tag: "post" })).toMatchObject([{ harmful: 2 }]);
    expect(await playbook.render()).toBe(await box.ok(["render"]));
    expect((await playbook.refine()).steps).toMatchObject([
      { ops: [{ op: "remove", id: bullet.id }] },
    ]);
    await playbook.revert({ source: "library" }, { reason: "No." });
    expect(await playbook.list()).toEqual(await box.json(["list"]));
    expect(await box.texts()).toEqual(["Guess the address."]);
    for (const wrong of [
      () => playbook.learn({ odd: 1 }),
      () => playbook.vote(bullet.id, "up"),
      () => playbook.train([], { batch: 0 }),
    ])
      await expect(wrong()).rejects.toBeInstanceOf(AceError);
  });

  test("trains and evaluates with functions for the agent, the score and the model", async () => {
    const box = await Sandbox.withPlaybook();
    const model = ({ name, user }) =>
      name === "curation"
        ? { ops: [] }
        : reflection([lesson(rule(/of the (\w+)/.exec(user)[1]), "no idea")]);
    const playbook = await openPlaybook({ cwd: box.dir, model });
    const options = {
      agent({ topic, answer }, given) {
        if (topic === "crash" || answer) throw new TypeError("It fell over.");
        return given.playbook.includes(rule(topic)) ? WORDS[topic] : "no idea";
      },
      score: ({ answer }, output) => output === answer,
    };
    await playbook.train(quiz(["forest", "desert"]), {
      ...options,
      val: quiz(["forest"], 50),
      gate: true,
    });
    const report = await playbook.eval(quiz(["forest", "desert", "harbour", "crash"], 90), {
      ...options,
      against: "none",
    });
    expect(report).toMatchObject({
      accuracy: 0.5,
      against: { accuracy: 0 },
      crashes: [{ error: "The agent threw: It fell over." }],
    });
    const graded = await playbook.eval([{ question: "Door?" }], {
      agent: (_, given) => given.playbook,
      score: (_, output) => (output.includes("moss") ? { reward: 0.75 } : 0.25),
      without: (await playbook.list()).find(({ text }) => text.includes("moss")).id,
      trials: 2,
    });
    expect(graded).toMatchObject({ accuracy: 0.75, against: { accuracy: 0.25, verdict: "gain" } });
    await expect(
      playbook.eval([{ question: "Door?" }], { agent: () => "", score: () => 75 }),
    ).rejects.toThrow("a number from 0 to 1");
  });

  test("a run that a model function failed on is queued, and goes to no other model unasked", async () => {
    const box = await Sandbox.withPlaybook();
    const playbook = await openPlaybook({
      cwd: box.dir,
      model: () => Promise.reject(new Error("Down.")),
    });
    expect((await playbook.learn(RUN)).trajectories).toMatchObject([
      { status: "failed", queued: true },
    ]);
    expect((await box.ace(["learn", "--queued"])).stderr).toContain("Give --model");
    expect(await box.ok(["learn", "--queued", "--model", "none"])).toContain("1 bullet added");
  });

  test("a wrapped function that throws still teaches, and in the background too", async () => {
    const box = await Sandbox.withPlaybook();
    const failure = new Error("limit must be at most 100");
    const circular = { limit: 500n };
    circular.self = circular;
    const agent = (await openPlaybook({ cwd: box.dir })).wrap(
      ({ recorder }) => recorder.call("search", circular, () => Promise.reject(failure)),
      { background: true },
    );
    await expect(agent("Find orders")).rejects.toBe(failure);
    await agent.settled();
    expect(await box.texts()).toEqual([expect.stringContaining("at most 100")]);
  });
});

test("past 50 events a recorder folds old ones into counts, and keeps errors and milestones", () => {
  const recorder = new Recorder("Migrate the shop");
  recorder.milestone("Schema is ready");
  recorder.tool("write", "/etc/shop", { error: new Error("read-only") });
  const read = (from, to) => {
    for (let at = from; at < to; at++)
      recorder.tool("read", `file-${at}.`, { output: "x".repeat(5000) });
  };
  read(0, 48);
  expect(recorder.context()).toContain("file-0.");
  read(48, 49);
  expect(recorder.context()).toMatch(
    /^Task: Migrate the shop.*25 earlier events: milestone, write, read × 23.*Schema is ready.*read-only.*file-48\./s,
  );
  expect(recorder.context()).not.toContain("file-0.");
  read(49, 2000);
  expect(recorder.context().length).toBeLessThan(15_000);
  expect(recorder.history()[2].output).toHaveLength(5000);
  expect(recorder.trajectory({ success: true })).toMatchObject({
    task: "Migrate the shop",
    steps: { length: 2002 },
    outcome: { success: true },
  });
});

test("the remark plugin gives each bullet a node, and writes it back unescaped", () => {
  const text =
    "# Playbook\n\nSome *prose*.\n[a-1] helpful=2 harmful=0 pinned :: Use `a_b` and c*d:\n  ```sh\n[a-2] Next.\n\n## Later\n\n- [a-3] Listed.\n";
  const processor = remark().use(remarkPlaybook);
  const { children } = processor.parse(text);
  expect(children.map((node) => node.id ?? node.type)).toEqual([
    "heading",
    "paragraph",
    "a-1",
    "a-2",
    "heading",
    "a-3",
  ]);
  expect(children[2]).toMatchObject({
    type: "aceBullet",
    helpful: 2,
    flags: ["pinned"],
    position: { start: { line: 4 }, end: { line: 5 } },
  });
  expect(children[2].children[0].children[1]).toEqual({ type: "inlineCode", value: "a_b" });
  expect(String(processor.processSync(text))).toContain(
    "[a-1] helpful=2 harmful=0 pinned :: Use `a_b` and c*d:\n  ```sh\n\n[a-2] Next.",
  );
});
