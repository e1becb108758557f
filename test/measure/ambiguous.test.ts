import { describe, expect, test } from "vitest";
import { quizBox } from "../support/quiz.js";
import { PLAYBOOK } from "../support/sandbox.js";

const TASKS = { "t.jsonl": [{ question: "How many?", answer: 9 }] };
const HEDGING = ["../t.jsonl", "--agent", "echo '8 or 9 [str-1]'"];
const LISTED = { id: "1", output: "8 or 9", reason: "it gives several numbers: 8, 9" };

async function boxWithBullet() {
  const box = await quizBox(TASKS);
  box.commit({ [PLAYBOOK]: "[str-1] Count the crates twice.\n" });
  return box;
}

describe.concurrent("an ambiguous answer", () => {
  test.each(["eval", "train"])("is listed by %s, and not counted as right", async (command) => {
    const box = await boxWithBullet();
    const report = await box.json([command, ...HEDGING]);
    expect(report.accuracy).toBe(0);
    expect(report.ambiguous).toMatchObject([LISTED]);
    expect(await box.ok([command, ...HEDGING])).toMatch(/Ambiguous.*\n {2}\? 1: How many/);
  });

  test("teaches nothing, and is listed for held-out tasks too", async () => {
    const box = await boxWithBullet();
    const report = await box.json(["train", ...HEDGING, "--val", "../t.jsonl"]);
    expect(report.ops).toEqual([]);
    expect(report.ambiguous).toMatchObject([{ ...LISTED, heldOut: true }, LISTED]);
  });
});

test("train stops when nothing can score an attempt, unless --no-labels is given", async () => {
  const box = await quizBox({ "t.jsonl": [{ question: "How many?", gold: 9 }] });
  const args = ["train", "../t.jsonl", "--agent", "echo 9"];
  const { status, stderr } = await box.ace(args);
  expect(status).toBe(2);
  expect(stderr).toContain("Its fields are: question, gold. Name its field with --answer-field");
  expect((await box.ace([...args, "--no-labels"])).status).toBe(0);
});
