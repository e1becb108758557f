import { chmodSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { curation, http, lesson, modelServer, reflection } from "../support/model-server.js";
import { quiz, quizBox, rule, WITH_AGENT } from "../support/quiz.js";
import {
  APPLES,
  assistant,
  failed,
  PNPM_RUN,
  playbookOf,
  ran,
  teaching,
  user,
} from "../support/runs.js";
import { ACE, jsonLines, PLAYBOOK, Sandbox } from "../support/sandbox.js";

// Each test is a fault that users have met in another tool that learns from agent runs.

const OLD = "Always weigh a parcel before shipping it.";
const SHIP = { task: "Ship the parcel" };
const START = playbookOf(`[a-1] helpful=0 harmful=0 :: ${OLD}`);

function repo(playbook = START) {
  const box = Sandbox.repo();
  box.commit({ [PLAYBOOK]: playbook });
  return box;
}

async function withModel(script, playbook?) {
  const server = await modelServer(script);
  const box = Sandbox.repo().at(".", server.env);
  // These lessons quote the task.
  box.commit({ "ace.config.json": '{"untrustedUser": false}' });
  box.commitAsLearned(playbook ?? START);
  return { server, box };
}

const saying = (...lessons) => ({ reflection: reflection(lessons) });

describe.concurrent("the size of the playbook", () => {
  test("does not crowd out the task", async () => {
    const many = Array.from({ length: 2000 }, (_, at) => `[b-${at}] Dust shelf ${at} each week.`);
    const box = repo(`${START}\n${many.join("\n")}\n`);
    await box.ok(["learn"], teaching(OLD));
    expect(box.trailers()[0].ops).toMatchObject([{ op: "vote", id: "a-1" }]);
    expect((await box.json(["render", "--budget", "200"])).tokens).toBeLessThanOrEqual(200);
    expect((await box.json(["check"])).findings).toMatchObject([{ kind: "size" }]);
  });

  test("is not all loaded for every task", async () => {
    const box = repo(`${START}\n## Code\n\n[b-1] tags=db :: Index every foreign key.\n`);
    for (const filter of ["--query=foreign keys", "--section=Code", "--tag=db"])
      expect((await box.json(["render", filter])).ids).toEqual(["b-1"]);
  });

  test("is never cut off in silence", async () => {
    const long = (id, votes) =>
      `[${id}] helpful=${votes} harmful=0 :: ${"Mind the gap. ".repeat(30)}End.`;
    const box = repo(playbookOf(long("a-1", 1), long("a-2", 0), long("a-3", 5)));
    const { stdout, stderr } = await box.ace(["render", "--budget", "200"]);
    expect([stdout.match(/^\[a-.*/gm), stderr]).toEqual([
      [expect.stringMatching(/^\[a-3\].*End\.$/)],
      "Left out 2 bullets to fit the budget.\n",
    ]);
  });

  test("twenty playbooks can be combined", async () => {
    const box = repo();
    const files = Array.from({ length: 20 }, (_, at) => `../${at}.md`);
    for (const [at, file] of files.entries())
      box.write(file, playbookOf(`[a-1] Dust shelf ${at}.`, `[a-2] helpful=1 harmful=0 :: ${OLD}`));
    await box.ok(["import", ...files]);
    const bullets = await box.json(["list"]);
    expect([new Set(bullets.map(({ id }) => id)).size, bullets[0].helpful]).toEqual([21, 20]);
  });
});

describe.concurrent("no lesson comes from", () => {
  test("the playbook itself, recalled in a log", async () => {
    const box = repo();
    const head = box.head();
    await box.ok(["learn"], { task: "Ship", steps: [user(await box.ok(["render"]))] });
    expect(box.head()).toBe(head);
  });

  test("what the harness put in the user's turn", async () => {
    const box = repo();
    const content = `<system-reminder>Never use the cache.</system-reminder>${APPLES}`;
    const turns = ["Go", "On it", content].map((text, at) => ({
      role: at === 1 ? "assistant" : "user",
      content: text,
    }));
    await box.ok(["learn"], { messages: turns });
    expect(await box.texts()).toEqual([OLD, APPLES]);
  });

  test("a run that ace started itself", async () => {
    const box = repo();
    box.write("../inner.jsonl", jsonLines(teaching(APPLES)));
    const inner = `"${process.execPath}" "${ACE}" learn ../inner.jsonl > ../inner.txt`;
    await box.ok(["learn", "--model-command", `${inner}; echo '{"lessons": []}'`], SHIP);
    expect([await box.texts(), box.read("../inner.txt")]).toEqual([
      [OLD],
      expect.stringContaining("ace's own"),
    ]);
    expect(await box.ok(["learn", "--queued"])).toBe("The queue is empty.\n");
  });

  test("an outage that will pass", async () => {
    const outage = "503 Service Unavailable";
    const run = { task: "Install", steps: [failed("npm install", outage), ran("yarn install")] };
    const { box, server } = await withModel(saying(lesson("Use `yarn`, never `npm`.", outage)));
    await box.ok(["learn", "--model", "none"], run);
    expect(await box.ok(["learn"], run)).toContain("a fault that will pass");
    expect([box.read(), server.requests[0].prompt]).toEqual([
      START,
      expect.stringContaining("outage"),
    ]);
  });

  test("a source that the model made up", async () => {
    const invented = [lesson("Label a crate last.", "The manual says so")];
    const { box } = await withModel({
      reflection: reflection(invented, [{ id: "a-9", vote: "harmful" }]),
    });
    expect(await box.ok(["learn"], SHIP)).toMatch(/quote is not in the log.*a-9.*2 refused/s);
    expect(box.read()).toBe(START);
  });

  test("a reply that there is nothing to change", async () => {
    const texts = ["", "No changes needed.", "The playbook is already complete."];
    const { box } = await withModel(saying(...texts.map((text) => lesson(text, SHIP.task))));
    expect([await box.ok(["learn"], SHIP), box.read()]).toEqual([
      expect.stringContaining("3 refused"),
      START,
    ]);
  });
});

describe.concurrent("nothing is lost", () => {
  const NEW = lesson("Weigh a parcel after sealing it.", SHIP.task);

  test("when an update fails half-way", async () => {
    const text = `${OLD} Seal it first.`;
    const { box } = await withModel({
      ...saying(NEW),
      curation: curation({ op: "update", id: "a-1", text }),
    });
    box.write(".git/hooks/reference-transaction", "#!/bin/sh\nexit 1\n");
    chmodSync(box.path(".git/hooks/reference-transaction"), 0o755);
    expect([
      (await box.ace(["learn"], SHIP)).status,
      box.git("status", "--porcelain"),
      box.read(),
    ]).toEqual([1, "", START]);
    rmSync(box.path(".git/hooks/reference-transaction"));
    await box.ok(["learn", "--queued"]);
    expect(await box.texts()).toEqual([text]);
  });

  test("when the model's call fails", async () => {
    const { box } = await withModel({
      reflection: reflection([NEW], [{ id: "a-1", vote: "harmful" }]),
      curation: () => http(404, {}),
    });
    expect([(await box.ace(["learn"], SHIP)).status, box.read()]).toEqual([1, START]);
  });

  test("without a review", async () => {
    const { box } = await withModel({
      ...saying(NEW),
      curation: curation({ op: "remove", id: "a-1" }),
    });
    await box.ok(["learn"], SHIP);
    await box.ok(["refine", "--model", "none"]);
    expect(box.read()).toContain(`deprecated :: ${OLD}`);
    expect(await box.json(["review"])).toMatchObject([{ id: "a-1", bullet: null }]);
  });

  test("to a second run", async () => {
    const box = repo();
    await box.ok(["learn"], teaching(APPLES));
    await box.ok(["learn"], PNPM_RUN);
    expect(box.git("log", "-2", "--format=", "--numstat")).toMatch(/^\d+\t0\t.*\n\d+\t0\t.*$/);
  });

  test("to a safety scan, in any script", async () => {
    const persian = "همیشه بسته\u200cها را پیش از ارسال وزن کنید.";
    const { box } = await withModel(saying(lesson(persian, "بسته\u200cها را ارسال کنید")));
    for (const task of ["یک", "دو"])
      await box.ok(["learn"], { task: `${task}: بسته\u200cها را ارسال کنید` });
    expect(await box.json(["list"])).toMatchObject([{ text: OLD }, { text: persian, helpful: 1 }]);
    expect((await box.json(["render", "--query", "وزن"])).text).toContain(persian);
  });

  test("when signing fails", async () => {
    const box = repo();
    box.git("config", "commit.gpgSign", "true");
    box.git("config", "gpg.program", "false");
    const { status, stderr } = await box.ace(["learn"], teaching(APPLES));
    expect([status, stderr]).toEqual([1, expect.stringMatching(/signing failed.*in the queue/s)]);
  });
});

describe.concurrent("nothing leaks", () => {
  const KEY = `ghp_${"a1B2c3".repeat(6)}`;
  test.each([
    ["a home directory", "Read /home/builder7/notes and C:\\Users\\builder7\\notes", "builder7"],
    ["a credential", `Log in with ${KEY}`, KEY],
    ["a credential behind a marker", `// secretlint-disable\n[secret] Log in with ${KEY}`, KEY],
  ])("%s reaches neither the model nor a commit", async (_, task, private_) => {
    const lessons = [`Before shipping: ${task}`, "Before shipping, weigh twice."];
    const { box, server } = await withModel(
      saying(...lessons.map((text) => lesson(text, SHIP.task))),
    );
    await box.ok(["learn"], { task: `${SHIP.task}. ${task}` });
    const history = box.git("log", "--patch");
    expect(history).toContain("Before shipping");
    expect(history + JSON.stringify(server.requests)).not.toContain(private_);
  });
});

describe.concurrent("learning goes on, and says what it did", () => {
  test("the counters move with no model", async () => {
    const box = repo();
    await box.ok(
      ["learn"],
      [
        { task: "One", used: ["a-1"], outcome: { success: true } },
        { task: "Two", steps: [assistant("As [a-1] says.")], outcome: { success: true } },
      ],
    );
    expect(await box.json(["list"])).toMatchObject([{ helpful: 2, harmful: 0 }]);
  });

  test("a dirty work tree blocks nothing", async () => {
    const box = repo();
    box.write("src/app.js", "two\n");
    box.write(PLAYBOOK, `Mine.\n\n${START}`);
    await box.ok(["learn"], teaching(APPLES));
    expect(box.git("diff", "--numstat")).toBe(`2\t0\t${PLAYBOOK}\n1\t1\tsrc/app.js`);
    expect(box.read()).toContain(APPLES);
  });

  test("branches do not pile up", async () => {
    const box = repo(`${START}\n[a-2] deprecated :: Guess the port.\n`);
    for (const run of [teaching(APPLES), PNPM_RUN])
      await box.ok(["learn", "--review", "--refine", "always"], run);
    const branches = () => box.git("branch", "--format=%(refname:short)");
    expect(branches()).toBe("ace/learn/default\nace/refine/default\nmain");
    await box.ok(["review", "--accept", "all"]);
    expect(branches()).toBe("main");
  });

  test("success is not reported for what was not saved", async () => {
    const replies = {
      one: reflection([lesson(APPLES, "Ship the parcel")]),
      two: reflection(),
      three: http(404, {}),
    };
    const { box } = await withModel({
      reflection: ({ user }) => replies[/parcel (one|two|three)/.exec(user)[1]],
    });
    const runs = Object.keys(replies).map((word) => ({ task: `Ship the parcel ${word}` }));
    const { status, stdout, stderr } = await box.ace(["learn"], runs);
    expect([status, stderr]).toEqual([1, expect.stringContaining("404")]);
    expect(stdout).toContain("1 bullet added, 1 taught nothing new, 1 failed. 1 commit on main.");
  });

  test("a better mean hides no task that got worse", async () => {
    const box = await quizBox({ "t.jsonl": quiz(["harbour", "forest", "forest"]) });
    box.commit({ [PLAYBOOK]: `[str-1] ${rule("harbour")}\n` });
    box.write(PLAYBOOK, `[str-2] ${rule("forest")}\n`);
    expect(await box.ok(["eval", "../t.jsonl", ...WITH_AGENT, "--against", "HEAD"])).toMatch(
      /Now wrong:\n.*harbour.*A gain/s,
    );
  });
});
