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

test("the README's first example is what the command prints", async () => {
  const box = await Sandbox.withPlaybook();
  for (const [at, calls] of DAYS.entries()) writeSession(box, calls, at);
  const { stdout, stderr } = await box.ace(["learn", "--sessions"]);
  const readme = readFileSync(new URL("../../README.md", import.meta.url), "utf8");
  const withoutCommits = (text) => text.replace(/→ [\da-f]{7}/g, "→");
  const shown = /^\$ ace learn --sessions\n([\s\S]*?)```/m.exec(readme)?.[1] ?? "";
  expect(withoutCommits(shown)).toBe(withoutCommits(stderr + stdout));
});
