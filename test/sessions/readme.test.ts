import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { jsonLines, Sandbox } from "../support/sandbox.js";
import { claude, codex } from "../support/sessions.js";

const STALE = "Error: Cannot find module './generated/client'";
const TESTS = [
  ["pnpm test", STALE, true],
  ["pnpm run codegen", "Done"],
  ["pnpm test", "12 passed"],
];
const LINT = [
  ["pnpm run lint", "Found 2 errors.", true],
  ["pnpm run lint:fix", "Fixed 2 files."],
  ["pnpm run lint", "No problems."],
];
const LOOK = [["git log -3", "Add a page"]];
const DAYS = [[...TESTS, ...LINT], LINT, LOOK, LINT, LOOK, LINT];

function writeSession(box, calls, at) {
  const [id, cwd, timestamp] = [`s${at + 1}`, box.dir, `2026-03-0${at + 2}T09:00:00Z`];
  const task = `Work on page ${at}`;
  if (at % 3 === 2) {
    const steps = calls.flatMap(([command, text], n) => codex.ran(`${id}-${n}`, command, 0, text));
    const records = [codex.meta(id, { cwd, timestamp }), codex.said("user", task), ...steps];
    return box.write(`../.codex/sessions/rollout-${id}.jsonl`, jsonLines(records));
  }
  const steps = calls.flatMap(([command, text, isError], n) => [
    claude.call(`${id}-${n}`, command),
    claude.result(`${id}-${n}`, text, isError),
  ]);
  const records = [claude.user(task), ...steps].map((record, n) => ({
    ...record,
    cwd,
    timestamp,
    uuid: `${id}-${n}`,
  }));
  box.write(`../.claude/projects/shop/${id}.jsonl`, jsonLines(claude.session(id, records)));
}

const README = readFileSync(new URL("../../README.md", import.meta.url), "utf8");
const shownAfter = (start) => README.split(`${start}\n`)[1]?.split("```")[0];

async function projectWithSessions() {
  const box = await Sandbox.withPlaybook();
  for (const [at, calls] of DAYS.entries()) writeSession(box, calls, at);
  return box;
}

test("the README's status is what the command prints after setup and part of a review", async () => {
  const box = await projectWithSessions();
  await box.ok(["setup", "--yes"]);
  box.git("add", "-A");
  box.git("commit", "-qm", "Set up ace");
  await box.ok(["review", "--accept", "flow-54239597", "flow-21359441"]);
  expect(shownAfter("$ ace status")).toBe((await box.ace(["status"])).stdout);
});

test("the README's lessons are what learning from sessions prints", async () => {
  const box = await projectWithSessions();
  const { stdout, stderr } = await box.ace(["learn", "--sessions"]);
  const withoutCommits = (text) => text.replace(/→ [\da-f]{7}/g, "→");
  expect(withoutCommits(shownAfter("$ ace learn --sessions"))).toBe(
    withoutCommits(stderr + stdout),
  );
});

test("the README's piped log gives the bullet that it shows", async () => {
  const box = await Sandbox.withPlaybook();
  box.write("../run.json", shownAfter("ace learn <<'LOG'").replace(/^LOG\n/m, ""));
  await box.ok(["learn", "../run.json"]);
  expect(box.read()).toContain(shownAfter("```markdown"));
});
