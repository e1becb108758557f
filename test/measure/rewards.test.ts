import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { quiz, quizBox, rule, WITH_AGENT } from "../support/quiz.js";
import { ACE, PLAYBOOK } from "../support/sandbox.js";

// Its log has a reward of 0.9, or 0.6 once the playbook speaks of tar.
const AGENT = `
const playbook = require("node:fs").readFileSync(process.env.ACE_PLAYBOOK_FILE, "utf8");
const reward = playbook.includes("tar") ? 0.6 : 0.9;
console.log(JSON.stringify({ steps: [{ type: "tool" }], outcome: { reward } }));
`;

// Following its advice raises most rewards a little, and lowers one by more than all those gain.
const SCORER = `
const { task, output } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const reward = output === "moss" ? (task.worse ? 0.05 : 0.7) : 0.5;
const feedback = "For the forest you must reply with \`moss\`.";
console.log(JSON.stringify(task.practice ? { reward: 0, feedback } : { reward }));
`;

describe.concurrent("rewards between 0 and 1", () => {
  test("count in eval, train and bisect, which notes no score", async () => {
    const box = await quizBox({ "t.jsonl": [{ question: "Oil?" }] });
    box.write("../graded.cjs", AGENT);
    const run = ["../t.jsonl", "--agent", "node ../graded.cjs"];
    expect(await box.json(["train", ...run])).toMatchObject({ accuracy: 0.9, verdicts: [0.9] });
    expect(await box.json(["eval", ...run])).toMatchObject({
      accuracy: 0.9,
      correct: 0,
      results: [{ correct: false, reward: 0.9, score: 0.9 }],
    });
    box.git("tag", "good");
    box.commit({ [PLAYBOOK]: "[a-1] Use tar.\n" });
    box.commit({ [PLAYBOOK]: "[a-1] Use tar.\n\n[a-2] Be brief.\n" });
    const check = [process.execPath, ACE, "eval", ...run, "--against", "good", "--trials", "2"];
    expect(await box.ok(["bisect", "--good", "good", "--", ...check])).toContain("ace revert a-1");
    expect((await box.json(["report"])).scores).toMatchObject([
      { kind: "eval", accuracy: 0.9, hasChanged: true },
    ]);
  });

  test("the gate weighs them, and does not count tasks", async () => {
    const [first, second, third, fourth] = quiz(Array(4).fill("forest"));
    const val = [second, third, { ...fourth, worse: true }];
    const box = await quizBox({ "t.jsonl": [{ ...first, practice: true }], "val.jsonl": val });
    box.write("../graded.cjs", SCORER);
    const gated = ["--score", "node ../graded.cjs", "--val", "../val.jsonl", "--gate"];
    const { refusals } = await box.json(["train", "../t.jsonl", ...WITH_AGENT, ...gated]);
    expect(refusals).toMatchObject([
      { from: { accuracy: 0.5 }, gained: [{ id: "1" }, { id: "2" }], lost: [{ id: "3" }] },
    ]);
  });

  test("a run that an earlier release stopped keeps its held-out verdicts", async () => {
    const val = quiz(["forest", "desert"], 5);
    const box = await quizBox({ "t.jsonl": quiz(["forest"]), "val.jsonl": val });
    box.commit({ [PLAYBOOK]: `[a-1] ${rule("forest")}\n` });
    const train = ["train", "../t.jsonl", ...WITH_AGENT, "--val", "../val.jsonl"];
    await box.json([...train, "--max-calls", "2"]);
    const file = `.git/ace/train/${readdirSync(box.path(".git/ace/train"))[0]}`;
    box.write(file, box.read(file).replace(/("measured":\{"\w+":)\[1,0\]/, '$1"10"'));
    expect(box.read(file)).toContain('"10"}');
    expect(await box.json([...train, "--max-calls", "1"])).toMatchObject({
      stopped: null,
      validations: [{ accuracy: 0.5 }, { accuracy: 0.5 }],
    });
  });
});
