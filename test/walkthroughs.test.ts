import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newcomer, PYTHON_LESSON } from "./support/newcomer.js";
import { needs } from "./support/programs.js";
import { userProject } from "./support/project.js";
import { PNPM_RUN } from "./support/runs.js";
import { ACE, jsonLines, PROJECT, Sandbox } from "./support/sandbox.js";

const PAGE = readFileSync(join(PROJECT, "docs", "walkthroughs.md"), "utf8");

/** The commands of one walk-through, as the page has them, a code block at a time. */
function stepsOf(title) {
  const section = PAGE.split(/^## /m).find((each) => each.startsWith(title));
  return [...section.matchAll(/^```sh\n(.*?)^```/gms)].map(([, code]) => code);
}

async function run(box, code, env = {}) {
  const { status, stdout, stderr } = await box.at(".", env).start("sh", ["-ec", code]).done;
  expect([status, stderr]).toEqual([0, expect.not.stringMatching(/^error/m)]);
  return stdout;
}

function withAce(box) {
  box.write("../commands/.keep", "");
  symlinkSync(ACE, box.path("../commands/ace"));
  symlinkSync(process.execPath, box.path("../commands/node"));
  return box.at(".", { PATH: `${box.path("../commands")}:${box.env.PATH}` });
}

function idBeside(text, words) {
  return new RegExp(`\\[(\\S+)\\].*${words}`).exec(text)[1];
}

test.concurrent("one developer, a coding agent and no key", async (context) => {
  needs(context, "script");
  const [setup, commit, look, change, ...more] = stepsOf("One developer");
  expect(more).toEqual([]);
  const { box: home, calls } = await newcomer({ env: { NO_COLOR: "1" } });
  const box = withAce(home);
  const [yes, accept] = [
    ["[Y/n]", "\r"],
    ["[q]uit?", "a\r"],
  ];
  const answers = [yes, ["Which one?", "\r"], yes, yes, accept, accept, yes, yes];
  const { status, screen } = await box.onTerminal(setup, answers);
  expect(status, screen).toBe(0);
  await run(box, commit);
  expect(box.git("show", "HEAD:CLAUDE.md")).toMatch(PYTHON_LESSON);
  const ID = /(\w+-\d{8}).*\n?.*python3/.exec(await run(box, look))[1];
  await run(box, change, { ID });
  expect(box.git("show", "HEAD~:CLAUDE.md")).toContain("This machine has no `python`.");
  expect(box.read("CLAUDE.md")).not.toContain(ID);
  expect(calls()).toEqual([]);
});

test.concurrent("a team with a protected main", async () => {
  const [first, enrol, propose, tidy, revert, ...more] = stepsOf("A team");
  expect(more).toEqual([]);
  const remote = Sandbox.repo().clone("remote.git", "--bare");
  remote.write("hooks/update", '#!/bin/sh\n[ "$1" != refs/heads/main ]\n');
  chmodSync(remote.path("hooks/update"), 0o755);
  const [box, plain] = [withAce(remote.clone("mine")), remote.clone("plain")];
  const merge = (branch) => {
    remote.git("update-ref", "refs/heads/main", branch);
    remote.git("branch", "-D", branch);
    plain.git("pull", "-q");
  };
  await run(box, first);
  merge("playbook");
  await run(box, enrol);
  box.write("logs/monday.jsonl", jsonLines(PNPM_RUN));
  await run(box, propose);
  merge("ace/learn/default");
  await run(box, tidy);
  expect(plain.read("AGENTS.md")).toContain("Never drop a column");
  await run(box, revert, { ID: idBeside(plain.read("AGENTS.md"), "pnpm") });
  merge("ace/learn/default");
  await run(box, tidy);
  expect(plain.read("AGENTS.md")).not.toContain("pnpm");
  expect(box.head()).toBe(plain.head());
  await box.ok(["learn", "--again", "logs"]);
  expect(await box.texts()).toEqual(["Never drop a column in a deploy."]);
});

test.concurrent("a support agent with rewards", async () => {
  const [learn, accept, holdout, effect, ...more] = stepsOf("A support agent");
  expect(more).toEqual([]);
  const box = await userProject();
  const id = idBeside(await run(box, learn), "");
  const prompt = (await run(box, accept)).split("These are lessons").at(-1);
  expect(prompt).toContain("at most 100");
  expect(prompt).not.toContain(id);
  expect(Object.keys(JSON.parse(await run(box, holdout)))).toEqual(
    expect.arrayContaining(["text", "ids", "withheld", "holdoutKey"]),
  );
  const conversations = Array.from({ length: 300 }, (_, at) => {
    const [shown, withheld] = at % 5 === 0 ? [[], [id]] : [[id], []];
    const reward = Number(at % 7 < (shown.length > 0 ? 6 : 3));
    return { task: `Order ${at}`, outcome: { reward }, shown, withheld, holdoutKey: `key-${at}` };
  });
  box.write("conversations.jsonl", jsonLines(conversations));
  expect(await run(box, effect)).toMatch(/helps/i);
});
