import { describe, expect, test } from "vitest";
import { openPlaybook } from "../../dist/index.js";
import { userProject } from "../support/project.js";
import { playbookOf } from "../support/runs.js";
import { jsonLines, PLAYBOOK } from "../support/sandbox.js";

const TASKS = [{ question: "What is the magic word?", answer: "plum" }];
const MAGIC = "[a-1] helpful=2 harmful=0 tags=magic :: The magic word is plum.";
const OTHER = "[a-2] helpful=0 harmful=0 :: Sweep the yard.";

async function project() {
  const box = await userProject();
  box.commit({ [PLAYBOOK]: playbookOf(MAGIC, OTHER) });
  box.write("../t.jsonl", jsonLines(TASKS));
  return box;
}

const evalWith = (box, command, ...args) =>
  box.json(["eval", "../t.jsonl", "--agent", `${command} | grep -o plum || echo unknown`, ...args]);

describe.concurrent("an agent that asks ace for the playbook is given the one on trial", () => {
  test.each([
    "ace render --budget 500",
    "ace render --query magic",
    "ace render --tag magic",
    "ace render --min-helpful 2",
    "ace render --section Strategies --json",
    "ace render --base HEAD",
    "ace render --format json",
    `echo '{"hook_event_name":"UserPromptSubmit","prompt":"magic"}' | ace hook run claude`,
  ])("by %s", async (command) => {
    const report = await evalWith(await project(), command, "--against", "none");
    expect(report.accuracy).toBe(1);
    expect(report.against.accuracy).toBe(0);
  });

  test("and its options choose among those bullets", async () => {
    const box = await project();
    box.write(PLAYBOOK, playbookOf("[a-3] helpful=0 harmful=0 :: Sweep up each plum."));
    expect((await evalWith(box, "ace render --query sweep", "--rev", "HEAD")).accuracy).toBe(0);
    expect((await evalWith(box, "ace render --query magic", "--rev", "HEAD")).accuracy).toBe(1);
  });

  test("and a baseline's text is given whole", async () => {
    const box = await project();
    box.write(PLAYBOOK, playbookOf(OTHER));
    const baseline = ["--baseline", "icl", "--train", "../t.jsonl"];
    expect((await evalWith(box, "ace render --query sweep", ...baseline)).accuracy).toBe(1);
  });

  test("in the library, where a wrapped agent then teaches nothing", async () => {
    const box = await project();
    const [playbook, head] = [await openPlaybook({ cwd: box.dir }), box.head()];
    const agent = playbook.wrap(
      async ({ playbook, recorder }) => {
        recorder.tool("search", "all", { error: "limit must be at most 100" });
        return /plum/.exec(playbook)?.[0] ?? "unknown";
      },
      { render: { budget: 500 } },
    );
    const report = await playbook.eval(TASKS, {
      agent: ({ question }) => agent(question),
      against: "none",
    });
    expect(report.accuracy).toBe(1);
    expect(report.against.accuracy).toBe(0);
    expect(box.head()).toBe(head);
    expect(await agent("Outside the trial")).toBe("plum");
  });
});
