import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { http, modelServer } from "../support/model-server.js";
import { agentCalls, quiz, quizBox, rule, WITH_AGENT, WITH_SCORER } from "../support/quiz.js";
import { ACE, PLAYBOOK } from "../support/sandbox.js";

const TASKS = { "t.jsonl": quiz(["harbour", "harbour", "forest"]) };
const EVAL = ["eval", "../t.jsonl"];

describe.concurrent("eval", () => {
  test("scores the work tree's playbook, hides the answers, and writes only its record", async () => {
    const box = await quizBox(TASKS);
    box.write(PLAYBOOK, `[str-1] ${rule("harbour")}\n`);
    const files = () => readdirSync(box.dir, { recursive: true });
    const before = files();
    const report = await box.json([...EVAL, ...WITH_AGENT]);
    expect(report).toMatchObject({ accuracy: 2 / 3, correct: 2, total: 3, crashes: [] });
    expect(report.results[0]).toMatchObject({ output: "gull", used: ["str-1"], correct: true });
    expect(agentCalls(box).map(({ task }) => Object.keys(task))).toEqual(
      Array(3).fill(["question", "topic"]),
    );
    expect(files().filter((file) => !before.includes(file) && file !== ".git/ace")).toEqual([
      expect.stringMatching(/^\.git\/ace\/runs-/),
    ]);
  });

  test("--against lists every flip, and exits with 1 only on a loss", async () => {
    const box = await quizBox(TASKS);
    box.commit({ [PLAYBOOK]: `[str-1] ${rule("harbour")}\n` });
    box.commit({ [PLAYBOOK]: `[str-2] ${rule("forest")}\n` });
    const loss = await box.ace([...EVAL, ...WITH_AGENT, "--against", "HEAD~"]);
    expect(loss.status).toBe(1);
    expect(loss.stdout).toMatch(
      /Now right:\n {2}\+ 3: .*Now wrong:\n {2}- 1: .* {2}- 2: .*A loss: 1 task gained and 2 lost/s,
    );
    expect(await box.ok([...EVAL, ...WITH_AGENT, "--against", "none"])).toContain("A gain");
    const better = await box.json([...EVAL, ...WITH_AGENT, "--rev", "HEAD~", "--against", "HEAD"]);
    expect(better.against.lost).toMatchObject([{ id: "3" }]);
    const calls = agentCalls(box).length;
    expect(await box.ok([...EVAL, ...WITH_AGENT, "--against", "HEAD"])).toContain("run once");
    expect(agentCalls(box)).toHaveLength(calls + 3);
  });

  test("an agent that repeats itself fails on one lost task, and the reruns have seeds of their own", async () => {
    const box = await quizBox(TASKS);
    box.commit({ [PLAYBOOK]: `[str-1] ${rule("harbour")}\n\n[str-2] ${rule("forest")}\n` });
    box.write(PLAYBOOK, `[str-1] ${rule("harbour")}\n`);
    const loss = await box.ace([...EVAL, ...WITH_AGENT, "--against", "HEAD", "--seed", "7"]);
    expect(loss.status).toBe(1);
    expect(loss.stdout).toMatch(/repeats itself exactly, so the loss is real.* 8 more runs/);
    const seeds = agentCalls(box).map(({ seed }) => Number(seed));
    expect(seeds.slice(6)).toEqual([8, 8, 9, 9, 10, 10, 11, 11]);
  });

  test("a loss within the noise of an agent passes, and says so", async () => {
    const box = await quizBox({ "t.jsonl": quiz(["forest"]) });
    await box.ok(["add", "Be brief."]);
    // It is wrong on its first run alone.
    const agent = ["--agent", "test -e ../ran && echo moss; touch ../ran"];
    expect(await box.ok([...EVAL, ...agent, "--against", "none"])).toMatch(
      /A loss: .*vary from run to run.*no failure/s,
    );
  });

  test("--without scores one bullet, and refuses one that is unknown or hidden", async () => {
    const box = await quizBox({ "t.jsonl": quiz(["forest"]) });
    box.write(PLAYBOOK, `[str-1] ${rule("forest")}\n\n[str-2] helpful=0 harmful=9 :: Guess.\n`);
    const without = (id) => [...EVAL, ...WITH_AGENT, "--without", id];
    expect(await box.ok([...without("str-1"), "--trials", "2"])).toMatch(
      /Playbook: +100%.*Without str-1: 0%.*run 2 times.*str-1 helps/s,
    );
    expect((await box.ace(without("str-3"))).stderr).toContain("There is no bullet str-3");
    expect((await box.ace(without("str-2"))).stderr).toContain("would change nothing");
  });

  test("a crash or a time-out fails one task, and is listed apart", async () => {
    const box = await quizBox({ "t.jsonl": quiz(["crash", "hang", "forest"]) });
    await box.ok(["add", rule("forest")]);
    const report = await box.json([...EVAL, ...WITH_AGENT, ...WITH_SCORER, "--timeout", "5"]);
    expect(report.accuracy).toBe(1 / 3);
    expect(report.crashes).toMatchObject([
      { id: "1", error: expect.stringContaining("exited with 1") },
      { id: "2", error: expect.stringContaining("no answer in 5 s") },
    ]);
  });

  test.each([
    [["--agent", "no-such-agent"], 1, "Every task crashed"],
    [[...WITH_AGENT, "--score", "numerical"], 2, "--score takes exact"],
    [["--agent", 'test -s "$ACE_PLAYBOOK_FILE"', "--against", "none"], 1, "crashed"],
    [["--without", "a-1", "--against", "none"], 2, "takes no --against"],
    [["--without", "a-1", "--baseline", "none"], 2, "takes no --without"],
    [["--trials", "0"], 2, "--trials takes a whole number"],
    [[], 2, "Give --agent CMD, or --model NAME"],
    [[...WITH_AGENT, "--against", "nowhere"], 1, "nowhere names no commit"],
    [[...WITH_AGENT, "--baseline", "rewrite"], 2, "needs a model"],
  ])("%j exits with %i", async (args, status, message) => {
    const box = await quizBox(TASKS);
    expect(await box.ace([...EVAL, ...args])).toMatchObject({
      status,
      stderr: expect.stringContaining(message),
    });
  });

  test("with no label, a score command or the log's own outcome is the verdict", async () => {
    const box = await quizBox({ "t.jsonl": [{ question: "Door?", topic: "desert" }] });
    const [result] = (await box.json([...EVAL, ...WITH_AGENT, ...WITH_SCORER])).results;
    expect(result).toMatchObject({ correct: false, feedback: expect.stringContaining("`dune`") });
    box.write("../log.json", JSON.stringify({ steps: [{ type: "tool" }], outcome: { reward: 1 } }));
    expect((await box.json([...EVAL, "--agent", "cat ../log.json"])).accuracy).toBe(1);
    expect(await box.ace([...EVAL, ...WITH_AGENT])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no answer to be scored by"),
    });
  });

  test("an agent that calls `ace render` gets the playbook on trial", async () => {
    const box = await quizBox({ "t.jsonl": quiz(["forest"]) });
    await box.ok(["add", rule("forest")]);
    const agent = ["--agent", `node "${ACE}" render`, "--score", "contains"];
    expect(await box.json([...EVAL, ...agent, "--against", "none"])).toMatchObject({
      accuracy: 1,
      against: { accuracy: 0 },
    });
  });

  test("the built-in Generator gets the playbook and the sampling, and its citations count", async () => {
    const replies = [
      { reasoning: "By [str-1].", answer: "gull", used: ["made-9"] },
      "Let me think.\n**Final answer:** gull",
      '{"reasoning": "cut',
    ];
    const server = await modelServer({ generation: ({ user }) => replies[/\d/.exec(user)[0]] });
    const box = await quizBox(TASKS, server.env);
    box.write(PLAYBOOK, `[str-1] ${rule("harbour")}\n`);
    const report = await box.json([
      ...EVAL,
      "--generator-model",
      "g",
      "--temperature",
      "0",
      "--seed",
      "0",
    ]);
    expect(report.results).toMatchObject([
      { correct: true, used: ["str-1"] },
      { correct: true },
      { error: expect.stringContaining("cut off") },
    ]);
    expect(report.usage).toMatchObject({ calls: 3, unusable: 1 });
    const { body } = server.requests[0];
    expect(body).toMatchObject({ model: "g", temperature: 0, seed: 0 });
    expect(body.messages[0].content).toContain(rule("harbour"));
  });

  test("each trial gives a model another seed", async () => {
    const server = await modelServer({ generation: () => ({ answer: "moss" }) });
    const box = await quizBox({ "t.jsonl": quiz(["forest"]) }, server.env);
    await box.ok([...EVAL, "--seed", "4", "--trials", "3"]);
    expect(server.requests.map(({ body }) => body.seed).sort()).toEqual([4, 5, 6]);
  });

  test("a wrong key stops the run, and is no score of zero", async () => {
    const server = await modelServer({
      generation: () => http(401, { error: { message: "No." } }),
    });
    const { status, stdout, stderr } = await (await quizBox(TASKS, server.env)).ace(EVAL);
    expect([status, stdout]).toEqual([1, ""]);
    expect(stderr).toContain("refused the key");
  });

  test("a baseline learns from --train, or from each task only after it is scored", async () => {
    const box = await quizBox({ ...TASKS, "train.jsonl": quiz(["desert"], 9) });
    await box.ok(["add", rule("harbour")]);
    await box.ok([...EVAL, ...WITH_AGENT, "--baseline", "icl"]);
    await box.ok([...EVAL, ...WITH_AGENT, "--baseline", "icl", "--train", "../train.jsonl"]);
    await box.ok([...EVAL, ...WITH_AGENT, "--baseline", "none"]);
    const shown = agentCalls(box).map(({ playbook }) =>
      (playbook.match(/Door \d|For the/g) ?? []).join(),
    );
    expect(shown).toEqual(["", "Door 0", "Door 0,Door 1", ...Array(3).fill("Door 9"), "", "", ""]);
  });
});
