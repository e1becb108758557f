import { chmodSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { http, lesson, modelServer, reflection } from "../support/model-server.js";
import { needs } from "../support/programs.js";
import {
  agentCalls,
  quiz,
  quizBox,
  rule,
  WITH_AGENT,
  WITH_SCORER,
  WORDS,
} from "../support/quiz.js";
import { ACE, PLAYBOOK } from "../support/sandbox.js";

const TOPICS = Object.keys(WORDS);
const FILES = { "train.jsonl": quiz([...TOPICS, "harbour"]), "val.jsonl": quiz(TOPICS, 100) };
const TRAIN = ["train", "../train.jsonl", ...WITH_AGENT];
const VAL = ["--val", "../val.jsonl"];
const heldOut = async (box) => (await box.json(["eval", "../val.jsonl", ...WITH_AGENT])).accuracy;

/** Reads the right answer off the log. On `spoiled` tasks it gives a harmful lesson instead. */
function reflector(spoiled = /$^/) {
  return ({ user }) => {
    const [task, topic] = /Door \d+ of the (\w+)/.exec(user);
    if (spoiled.test(task)) return reflection([lesson("Meet every question with silence.", task)]);
    return reflection(/OUTCOME: failure\nEXPECTED/.test(user) ? [lesson(rule(topic), task)] : []);
  };
}

async function withModel(script = {}, files = FILES) {
  const server = await modelServer({ reflection: reflector(), ...script });
  return { server, box: await quizBox(files, server.env) };
}

describe.concurrent("train", () => {
  test.each([
    [
      ["--epochs", "2"],
      [0.25, 1],
    ],
    [["--online"], [0.25]],
  ])(
    "%j by rules, from a score command's feedback, raises held-out accuracy",
    async (mode, epochs) => {
      const box = await quizBox(FILES);
      expect(await heldOut(box)).toBe(0);
      const report = await box.json([...TRAIN, ...WITH_SCORER, ...mode]);
      expect(report.epochs.map(({ accuracy }) => accuracy)).toEqual(epochs);
      expect(await heldOut(box)).toBe(1);
      // Each attempt is its own source, so the retry that a lesson mended votes for it.
      expect((await box.json(["list"])).map(({ helpful }) => helpful)).toEqual(
        epochs.length > 1 ? [4, 2, 2] : [2, 1, 1],
      );
      expect(box.git("status", "--short")).toBe("");
      await box.ok(["revert", "--source", "train.jsonl"]);
      expect(await box.texts()).toEqual([]);
    },
  );

  test("a harmful lesson lowers accuracy without the gate, and not with it", async () => {
    const [open, gated] = [
      await withModel({ reflection: reflector(/desert/) }),
      await withModel({ reflection: reflector(/desert/) }),
    ];
    for (const { box } of [open, gated]) await box.ok(["add", rule("harbour")]);
    const report = await open.box.json([...TRAIN, ...VAL]);
    expect(report.validations.map(({ correct }) => correct)).toEqual([1, 0]);
    const printed = await gated.box.ok([...TRAIN, ...VAL, "--gate"]);
    expect(printed).toMatch(
      /gate refused this after task 3.*66.7% to 0%.*silence.*lost 1: .*lost 2: /s,
    );
    expect(await heldOut(gated.box)).toBe(2 / 3);
    expect(gated.box.git("log", "--all", "-p")).not.toContain("silence");
    expect(await gated.box.json(["list", "--rejected"])).toEqual([]);
    expect(gated.server.requests.filter(({ prompt }) => prompt.includes("Door 10"))).toEqual([]);
  });

  test("a wrong answer is retried with the reflection, up to --rounds", async () => {
    const useless = (_, { length }) =>
      reflection([lesson(`Knock ${length} times on it.`, "Door 0 of the")]);
    const { box, server } = await withModel(
      { reflection: useless },
      { "train.jsonl": quiz(["forest"]) },
    );
    await box.ok([...TRAIN, "--rounds", "2", "--curator-model", "none", "--seed", "7"]);
    expect(agentCalls(box).map(({ task, seed }) => [task.reflection, seed])).toEqual([
      [undefined, "7"],
      ["A diagnosis.\nKnock 1 times on it.", "7"],
      ["A diagnosis.\nKnock 2 times on it.", "7"],
    ]);
    expect(server.requests.map(({ body }) => body.seed)).toEqual([7, 7]);
  });

  describe("a right first attempt", () => {
    const [known, unrelated] = [quiz(["harbour"]), { question: "Any news?", answer: "no idea" }];
    const files = { "train.jsonl": [...known, unrelated, ...quiz(["forest"], 1)] };
    const BESIDE =
      /# A like task that went right\n.*\nTASK: Door 0 of the harbour\?\nASSISTANT: gull/;

    test("votes with no call, and is shown beside a wrong one of its kind", async () => {
      const { box, server } = await withModel({ reflection: reflection() }, files);
      await box.ok(["add", rule("harbour")]);
      await box.ok(TRAIN);
      expect((await box.json(["list"]))[0].helpful).toBe(1);
      expect(server.requests).toHaveLength(1);
      expect(server.requests[0].user).toMatch(BESIDE);
      expect(server.requests[0].user).not.toContain("Any news?");
    });

    test("is still shown after a stop", async () => {
      const { box, server } = await withModel({ reflection: reflection() }, files);
      await box.ok(["add", rule("harbour")]);
      await box.ok([...TRAIN, "--max-calls", "2"]);
      await box.ok(TRAIN);
      expect(server.requests[0].user).toMatch(BESIDE);
    });

    test("is not shown beside a task of another kind", async () => {
      const tasks = [unrelated, ...quiz(["forest"])];
      const { box, server } = await withModel(
        { reflection: reflection() },
        { "train.jsonl": tasks },
      );
      await box.ok(TRAIN);
      expect(server.requests[0].user).not.toContain("went right");
    });

    test("does not hide an outage, whose tasks are tried again", async () => {
      let isDown = true;
      const tasks = quiz(TOPICS).flatMap((task) => [task, unrelated]);
      const down = http(503, {}, { "retry-after-ms": "0" });
      const { box } = await withModel(
        { reflection: (request) => (isDown ? down : reflector()(request)) },
        { "train.jsonl": tasks },
      );
      expect((await box.ace(TRAIN)).status).toBe(1);
      isDown = false;
      await box.ok(TRAIN);
      expect(await box.texts()).toEqual(TOPICS.map(rule));
    });

    test("does not hide a broken model command", async () => {
      const tasks = quiz(Array(7).fill("forest")).flatMap((task) => [unrelated, task]);
      const box = await quizBox({ "train.jsonl": tasks });
      const { stderr } = await box.ace([...TRAIN, "--model-command", "exit 3"]);
      expect(stderr).toContain("The first 5 tasks to learn from all went wrong");
    });
  });

  test("--no-labels keeps the answers from the Reflector, and secrets never reach it", async () => {
    const tasks = [
      { ...quiz(["forest"])[0], question: "Door 0 of the forest, for pat@corp-mail.org?" },
    ];
    const { box, server } = await withModel({}, { "train.jsonl": tasks });
    await box.ok([...TRAIN, "--no-labels"]);
    expect(server.requests[0].user).toContain("OUTCOME: failure");
    expect(JSON.stringify(server.requests)).not.toMatch(/moss|pat@/);
  });

  test("stopped again and again, it pays for no call twice and ends as one run does", async () => {
    const [whole, broken] = [await withModel(), await withModel()];
    const args = [...TRAIN, ...VAL, "--gate", "--batch", "2"];
    const expected = await whole.box.json(args);
    const spent = ({ box, server }) => agentCalls(box).length + server.requests.length;
    let report = { stopped: "max-calls" };
    for (let sittings = 1; report.stopped === "max-calls"; sittings++) {
      report = await broken.box.json([...args, "--max-calls", "4"]);
      expect(spent(broken)).toBeLessThanOrEqual(4 * sittings);
    }
    expect(report.resumedAt).toBeGreaterThan(0);
    expect(report).toMatchObject({ stopped: null, verdicts: expected.verdicts });
    expect(spent(broken)).toBe(spent(whole));
    expect(broken.box.git("log", "--format=%B")).toBe(
      whole.box
        .git("log", "--format=%B")
        .replace(/"place":"\w+"/g, `"place":"${broken.box.trailers()[0].source.place}"`),
    );
  });

  test("--max-tokens stops it, and so does a fault that every call would meet", async () => {
    let isDown = false;
    const { box } = await withModel({
      reflection: (request) => (isDown ? http(401, {}) : reflector()(request)),
    });
    expect(await box.ok([...TRAIN, "--max-tokens", "300"])).toContain(
      "Stopped at --max-tokens, after 1 of 4",
    );
    isDown = true;
    expect(await box.ace(TRAIN)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Resuming after 1 task.*refused the key/s),
    });
    isDown = false;
    expect(await box.json(TRAIN)).toMatchObject({ resumedAt: 2, done: 4 });
    expect(await box.texts()).toEqual(TOPICS.map(rule));
  });

  test("an outage stops the run, and the tasks that met it are tried again", async () => {
    let isDown = true;
    const down = http(503, {}, { "retry-after-ms": "0" });
    const { box } = await withModel(
      {
        reflection: (request) =>
          isDown && !request.user.includes("Door 0") ? down : reflector()(request),
      },
      { "train.jsonl": quiz([...TOPICS, "forest"]) },
    );
    expect((await box.ace([...TRAIN, "--online"])).status).toBe(1);
    isDown = false;
    expect(await box.json([...TRAIN, "--online"])).toMatchObject({
      resumedAt: 1,
      verdicts: [false, false, false, true],
    });
    expect(await box.texts()).toEqual(TOPICS.map(rule));
  });

  test("killed just after a commit, it does not take the next try for a first attempt", async () => {
    const box = await quizBox({ "train.jsonl": quiz(["forest"]) });
    const hook = ".git/hooks/reference-transaction";
    box.write(hook, '#!/bin/sh\n[ "$1" = committed ] && kill -9 $(cat ../pid)\nexit 0\n');
    chmodSync(box.path(hook), 0o755);
    const { child, done } = box.start(process.execPath, [ACE, ...TRAIN, ...WITH_SCORER]);
    box.write("../pid", String(child.pid));
    expect((await done).status).toBe(null);
    rmSync(box.path(hook));
    expect(await box.json([...TRAIN, ...WITH_SCORER])).toMatchObject({
      verdicts: [false],
      size: { bullets: 1 },
    });
  });

  test("a broken agent stops the run early, and the mended one starts from the top", async () => {
    const box = await quizBox({ "train.jsonl": quiz(Array(7).fill("forest")) });
    const { status, stdout } = await box.ace(["train", "../train.jsonl", "--agent", "exit 3"]);
    expect([status, stdout]).toEqual([
      1,
      expect.stringContaining("1, 2, 3, 4, 5: The agent exited with 3"),
    ]);
    expect(await box.json(TRAIN)).toMatchObject({ resumedAt: 0, done: 7 });
  });

  test("it prunes nothing that a person wrote", async () => {
    const box = await quizBox({ "train.jsonl": quiz(["forest"]) });
    box.commit({ [PLAYBOOK]: "[a-1] helpful=0 harmful=3 :: Walk, and never run.\n" });
    await box.ok(TRAIN);
    expect(await box.texts()).toContain("Walk, and never run.");
  });

  test("it starts from the playbook as it is, and refines it in place", async () => {
    const box = await quizBox({ "train.jsonl": quiz(["forest"]) });
    const twin = "Wipe your boots on the mat before entering.";
    box.commitAsLearned(
      `[a-1] ${twin}\n\n[a-2] ${twin}\n\n[a-3] helpful=0 harmful=3 :: Run.\n\n## Mine\n`,
    );
    box.write(PLAYBOOK, `${box.read()}\n[a-4] ${rule("forest")}\n`);
    expect((await box.json(TRAIN)).accuracy).toBe(1);
    expect(await box.texts()).toEqual([twin, rule("forest")]);
    expect(box.git("branch", "--list", "ace/*")).toBe("");
    expect(box.git("show", `HEAD:${PLAYBOOK}`)).not.toContain("a-4");
  });

  test("a dry run learns from task to task, and changes nothing", async () => {
    const box = await quizBox(FILES);
    const head = box.head();
    const report = await box.json([...TRAIN, ...WITH_SCORER, "--dry-run"]);
    expect(report).toMatchObject({
      verdicts: [false, false, false, true],
      commits: [],
      size: { bullets: 3 },
    });
    expect([box.head(), box.git("status", "--short")]).toEqual([head, ""]);
  });

  test("the baselines meet the same tasks, commit nothing, and show in the report", async () => {
    const rewrite = ({ user }) => ({
      notes: `[note-1] ${rule(/Door \d+ of the (\w+)/.exec(user)[1])}`,
    });
    const { box, server } = await withModel({ rewrite });
    const head = box.head();
    for (const baseline of ["none", "icl", "rewrite"])
      await box.ok([...TRAIN, ...VAL, "--baseline", baseline]);
    expect(box.head()).toBe(head);
    expect(server.of("rewrite")[1].user).toContain(rule("harbour"));
    await box.ok([...TRAIN, ...VAL]);
    const { comparisons, accuracy, usage } = await box.json(["report"]);
    expect(comparisons[0].scores.map(({ method, correct }) => [method, correct])).toEqual([
      ["none", 0],
      ["icl", 0],
      ["rewrite", 1],
      ["playbook", 3],
    ]);
    expect(accuracy.heldOut.map(({ after, correct }) => [after, correct])).toEqual([
      [0, 0],
      [4, 3],
    ]);
    const calls = server.requests.length;
    expect(usage).toMatchObject({ calls, cacheHitRate: 0.4, savedTokens: calls * 36 });
  });

  test("a terminal gets a live view", async (context) => {
    needs(context, "script");
    const box = await quizBox(FILES);
    const { screen } = await box.converse([...TRAIN, ...WITH_SCORER], []);
    expect(screen).toMatch(/2 of 4 tasks\s+Accuracy 0%\s+Playbook 2 bullets, \d+ tokens.*moss/s);
  });

  test.each([
    [["--gate"]],
    [["--online", "--epochs", "2"]],
    [["--baseline", "icl", "--no-labels"]],
    [["--temperature", "hot"]],
  ])("%j is wrong usage", async (args) => {
    expect((await (await quizBox(FILES)).ace([...TRAIN, ...args])).status).toBe(2);
  });
});
