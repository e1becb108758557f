import { describe, expect, test } from "vitest";
import { attempt } from "../../src/measure/attempt.js";
import { answerIn } from "../../src/measure/command-agent.js";
import { modelAgent } from "../../src/measure/generator.js";
import { MATCHERS, matchScorer } from "../../src/measure/score.js";
import { chanceOf, scoreOf } from "../../src/measure/statistics.js";
import { readTasks } from "../../src/measure/tasks.js";

const read = async (content, fields = {}) =>
  (await readTasks([Buffer.from(content)], "t", fields)).tasks;

describe("tasks", () => {
  const rows = [
    { question: 'Say "a, b"\nagain', answer: "1" },
    { question: "Café?", answer: "2" },
  ];
  const csv = 'question,answer\r\n"Say ""a, b""\r\nagain",1\r\n\r\nCafé?,2\r\n,\r\n';
  const saved = {
    jsonl: rows.map((row) => JSON.stringify(row)).join("\n\n"),
    "an array": JSON.stringify(rows, null, 2),
    "numbers as answers": JSON.stringify(
      rows.map((row) => ({ ...row, answer: Number(row.answer) })),
    ),
    csv,
    "csv with a BOM and capitals": `\ufeff${csv.replace("question,answer", "Question, Answer")}`,
    "csv in UTF-16": Buffer.from(`\ufeff${csv}`, "utf16le"),
    "csv in Windows-1252": Buffer.from(csv, "latin1"),
    semicolons: 'question;answer\n"Say ""a, b""\nagain";1\nCafé?;2',
    tabs: 'question\tanswer\n"Say ""a, b""\nagain"\t1\nCafé?\t2',
  };
  test.each(Object.keys(saved))("are read from %s", async (name) => {
    expect(await read(saved[name])).toMatchObject(rows);
  });

  test("a number too long for a float keeps its digits", async () => {
    const long = "12345678901234567891";
    expect(
      await read(`{"question":"\\"${long}?","answer":${long},"size":0.${long}}`),
    ).toMatchObject([{ question: `"${long}?`, answer: long, open: { size: Number(`0.${long}`) } }]);
  });

  test("an agent gets every field but the answer, whatever that is called", async () => {
    const row = { id: "a7", prompt: "Why?", gold: 0, answer: "a leak", level: 3 };
    const [task] = await read(JSON.stringify(row), {
      questionField: "prompt",
      answerField: "gold",
    });
    expect(task).toMatchObject({ id: "a7", answer: "0", whole: { gold: 0, answer: 0 } });
    expect(task.open).toEqual({ id: "a7", prompt: "Why?", question: "Why?", level: 3 });
  });

  test.each([
    ["", {}, "t holds no task"],
    ['{"question":"a"}\n{"question":', {}, "t:2: a task must be a whole JSON object"],
    ['{"context":"a"}', {}, /t:1: .*no "question".*context.*--question-field/],
    ["question,answer\na,b", { answerField: "gold" }, /t:2: .*no "gold"/],
    ["question,answer\na,b,c", {}, /not JSONL or valid CSV.*line 2/],
  ])("%j is refused, with the place", async (content, fields, message) => {
    await expect(read(content, fields)).rejects.toThrow(message);
  });
});

test.each([
  ["exact", " Paris\n", "Paris", true],
  ["exact", "paris", "Paris", false],
  ["exact", "2.0", "2", false],
  ["numeric", "It comes to $1,200.50.", "1200.5", true],
  ["numeric", "-$3", "-3.00", true],
  ["numeric", "3", "-3", false],
  ["numeric", ".5", "0.50", true],
  ["numeric", "0.30000000000000004", "0.3", true],
  ["numeric", "5000000000.01", "5000000000.02", false],
  ["numeric", "", "0", false],
  ["numeric", "4000123412341235", "4000123412341234", false],
  ["numeric", "Das macht 3,5.", "3.5", true],
  ["numeric", "3,5", "5", false],
  ["numeric", "-0,125", "-.125", true],
  ["numeric", "1.234,56 €", "1,234.56", true],
  ["numeric", "1\u202f234,5", "1234.5", true],
  ["numeric", "1,200", "1.2", false],
  ["auto", "It is 12.5", "12,50 €", true],
  ["auto", "[12345678901234567891]", "[12345678901234567892]", false],
  ["auto", '["a", "b"]', '["a","b"]', true],
  ["numeric", "none", "none", false],
  ["contains", "It is  PARIS, France", "paris", true],
  ["contains", "Lyon", "paris", false],
  ["auto", "2", "2.0", true],
  ["auto", "Paris.", "paris", true],
  ["auto", "Room 4", "Floor 4", false],
  ["auto", "2024-02-05", "2023-01-05", false],
])("%s: %j for %j is %s", (name, output, answer, verdict) => {
  expect(MATCHERS[name](output, answer)).toBe(verdict);
});

test("the interval is Wilson's, and the test McNemar's", () => {
  const near = (value) => expect.closeTo(value, 4);
  const verdicts = [...Array(8).fill(true), false, false, null];
  expect(scoreOf(verdicts)).toEqual({
    correct: 8,
    total: 10,
    accuracy: 0.8,
    interval: [near(0.4902), near(0.9433)],
  });
  expect(scoreOf(Array(10).fill(false)).interval).toEqual([0, near(0.2775)]);
  expect([chanceOf(9, 1), chanceOf(0, 6), chanceOf(3, 3), chanceOf(0, 0)]).toEqual([
    near(22 / 1024),
    near(1 / 32),
    1,
    1,
  ]);
  expect(chanceOf(1050, 950)).toBeCloseTo(0.0268, 3);
});

test.each([
  [{ reward: 0.9 }, { correct: false, reward: 0.9 }, undefined],
  [{ reward: 3 }, { correct: true, reward: undefined }, true],
  [{ reward: -1 }, { correct: false, reward: undefined }, false],
  [{ success: true, reward: 0.9 }, { correct: true, reward: undefined }, true],
])("a log's outcome %j is the verdict %j", async (outcome, verdict, success) => {
  const [task] = await read('{"question": "Why?"}');
  const agent = async () => ({ output: "", trajectory: { format: "ace", steps: [], outcome } });
  const made = await attempt(task, { playbook: "" }, { agent, scorer: matchScorer("auto") });
  expect(made).toMatchObject(verdict);
  expect(made.trajectory.outcome.success).toBe(success);
});

test.each([
  ["42\n", "42\n"],
  ["", ""],
  ["[1, 2]", "[1, 2]"],
  ['{"city": "Paris"}', '{"city": "Paris"}'],
  ['{"answer": 7, "used": []}', "7"],
  ['{"answer": 12345678901234567891}', "12345678901234567891"],
  ['\ufeff{"answer": ["a", "b"]}\r\n', '["a","b"]'],
  ["$ 12 each\n\nor less", "$ 12 each\n\nor less"],
  ["User: Capital?\nAssistant: Paris", "Paris"],
  ['[{"role":"user","content":"Capital?"},{"role":"assistant","content":"Paris"}]', "Paris"],
  ['{"steps":[{"type":"tool","name":"map"},{"type":"message","text":"Paris"}]}', "Paris"],
])("an agent that prints %j has answered %j", async (printed, answer) => {
  expect((await answerIn(printed)).output).toBe(answer);
});

test("a model's answer keeps digits that a float would round", async () => {
  const agent = modelAgent({ complete: async () => 'So: {"answer": 12345678901234567891}' });
  const { output } = await agent({ task: { question: "How many?" }, playbook: "" });
  expect(output).toBe("12345678901234567891");
});

test.each([
  "42 [a-1]",
  "42 (see a-1)",
  "42\nUsed: a-1",
  "42 [a-1; a-2]",
  "[a-1][a-2] 42",
  "42\n\nUsed: [a-1], [a-2]",
])("the citation in %j is no part of the answer", async (output) => {
  const [task] = await read("question,answer\nWhy?,42");
  const parts = { agent: async () => ({ output }), scorer: matchScorer("exact") };
  expect(await attempt(task, { playbook: "[a-1] One.\n[a-2] Two.\n" }, parts)).toMatchObject({
    output: "42",
    correct: true,
  });
});
