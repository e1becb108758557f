import { describe, expect, test } from "vitest";
import { lesson, modelServer, reflection } from "../support/model-server.js";
import { quiz, quizBox, rule, WITH_AGENT } from "../support/quiz.js";
import { ACE, PLAYBOOK, Sandbox } from "../support/sandbox.js";

const failsOn = (word) => `echo run >> ../runs; ! grep -q ${word} "$ACE_PLAYBOOK_FILE"`;

describe.concurrent("bisect", () => {
  test("finds one planted bullet among 100 deltas in at most 12 runs, and moves nothing", async () => {
    const server = await modelServer({
      reflection: ({ user }) => {
        const [task, number] = /Chore (\d+)/.exec(user);
        return reflection(
          ["Oil", "Dust", "Paint", "Label"].map((verb) =>
            lesson(
              `${verb} shelf ${number}${verb === "Paint" && number === "62" ? " with tar" : ""}.`,
              task,
            ),
          ),
        );
      },
    });
    const box = (await Sandbox.withPlaybook()).at(".", server.env);
    const good = box.head();
    await box.ok(
      ["learn", "--curator-model", "none", "--trusted-user"],
      Array.from({ length: 100 }, (_, at) => ({ task: `Chore ${at}` })),
    );
    const [reflog, culprit] = [box.git("reflog"), box.idOf("with tar")];
    const report = JSON.parse(
      await box.ok(["bisect", "--good", good, "--json", "--", failsOn("tar")]),
    );
    expect(report).toMatchObject({
      deltas: 100,
      bullet: { id: culprit },
      revert: `ace revert ${culprit}`,
    });
    expect(box.read("../runs").match(/run/g).length).toBeLessThanOrEqual(12);
    expect([box.git("reflog"), box.git("status", "--short")]).toEqual([reflog, ""]);
  });

  test("finds a vote that hid a bullet, with `ace eval` as the command, and its revert works", async () => {
    const box = await quizBox({ "t.jsonl": quiz(["forest"]) });
    await box.ok(["add", rule("forest")]);
    box.git("tag", "good");
    for (const args of [
      ["vote", box.idOf("forest"), "harmful"],
      ["add", "Be brief."],
      ["vote", box.idOf("forest"), "harmful"],
    ])
      await box.ok(args);
    const check = ["eval", "../t.jsonl", ...WITH_AGENT, "--against", "good"];
    const printed = await box.ok([
      "bisect",
      "--good",
      "good",
      "--",
      process.execPath,
      ACE,
      ...check,
    ]);
    expect(printed).toMatch(/harmful \+1\n.*For the forest/);
    await box.ok(["revert", /ace revert (\w+)/.exec(printed)[1]]);
    await box.ok(check);
  });

  test("finds edits by hand, committed or not", async () => {
    const box = await Sandbox.withPlaybook("[a-1] Oil it.\n");
    box.commit({ [PLAYBOOK]: "[a-1] Tar it.\n" });
    box.write(PLAYBOOK, "[a-1] Tar it.\n\n[a-2] Burn it.\n");
    expect(await box.ok(["bisect", "--good", "HEAD~", "--", failsOn("Tar")])).toContain(
      `ace revert ${box.head().slice(0, 12)}`,
    );
    expect(await box.ok(["bisect", "--good", "HEAD~", "--", failsOn("Burn")])).toMatch(
      /not committed.*Burn it/s,
    );
  });

  test.each([
    [["--", "true"], 1, "passes with the playbook as it is"],
    [["--", "false"], 1, "fails at HEAD~ too"],
    [["--", "no-such-program", "x"], 1, "no program no-such-program"],
    [["--bad", "HEAD~", "--", "false"], 1, "not the cause"],
    [[], 2, "Give the command"],
  ])("%j blames no bullet", async (args, status, message) => {
    const box = await Sandbox.withPlaybook();
    await box.ok(["add", "Oil the hinge."]);
    expect(await box.ace(["bisect", "--good", "HEAD~", ...args])).toMatchObject({
      status,
      stderr: expect.stringContaining(message),
    });
  });
});
