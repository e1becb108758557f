import { spawn } from "node:child_process";
import { text as textOf } from "node:stream/consumers";
import { expect, test } from "vitest";
import { fire, SETTINGS } from "../support/hooks.js";
import { failed, playbookOf, ran } from "../support/runs.js";
import { ACE, PLAYBOOK, Sandbox } from "../support/sandbox.js";

const ERROR = "error: the store is locked by another job";
const SIGNATURE = "shell: deploy: the store is locked by another job";
const LESSON = "Wait for the nightly job before shipping.";
const OPENING = "This project's playbook has a lesson from earlier runs about this failure:";
const line = (marks = "helpful=0 harmful=0", text = LESSON, id = "a-1") =>
  `[${id}] ${marks} :: ${text}`;
const added = (id, signature) => ({
  op: "add",
  id,
  section: "Strategies",
  text: LESSON,
  signature,
});

function learned(signature = SIGNATURE) {
  const box = Sandbox.repo();
  box.commitAsLearned(playbookOf(line()), [added("a-1", signature)]);
  return box;
}

let sessions = 0;
/** What Claude Code is given after a failed call, by default in a session of its own. */
async function given(box, fields = {}, args = []) {
  const event = {
    hook_event_name: "PostToolUseFailure",
    session_id: `session-${sessions++}`,
    cwd: box.dir,
    tool_name: "Bash",
    tool_input: { command: "deploy" },
    error: `Exit code 1\n${ERROR}`,
    ...fields,
  };
  const reply = JSON.parse(await box.ok(["hook", "run", "claude", ...args], event));
  return reply.hookSpecificOutput?.additionalContext.replace(`${OPENING}\n- `, "");
}

test.each([
  ["claude", "PostToolUseFailure", "Bash", { error: `Exit code 1\n${ERROR}` }],
  ["codex", "PostToolUse", "Bash", { tool_response: `${ERROR}\n` }],
  [
    "gemini",
    "AfterTool",
    "run_shell_command",
    { tool_response: { llmContent: `Output: ${ERROR}\nExit Code: 1\nProcess Group PGID: 7` } },
  ],
])("%s is handed a bullet at its failure, once in a session", async (agent, name, tool, result) => {
  const box = learned();
  await box.ok(["hook", "install", agent]);
  const [{ matcher = ".*" }] = JSON.parse(box.read(SETTINGS[agent])).hooks[name];
  expect(tool).toMatch(new RegExp(matcher));
  const call = { tool_name: tool, tool_input: { command: "deploy" }, ...result };
  const reply = {
    hookSpecificOutput: { hookEventName: name, additionalContext: `${OPENING}\n- ${LESSON}` },
    systemMessage: "ace: gave the agent a-1 for this failure.",
  };
  expect(await fire(box, agent, name, call)).toEqual(reply);
  expect(await fire(box, agent, name, call)).toEqual({});
  expect(await fire(box, agent, name, { ...call, session_id: "s2" })).toEqual(reply);
  // A run that had the bullet only because it failed would count against the bullet.
  expect(box.has(".git/ace/given")).toBe(false);
  await box.ok(["hook", "uninstall", agent]);
  expect(box.has(SETTINGS[agent])).toBe(false);
});

test("what was learned with no evidence kept is handed over in a fresh clone and its work trees", async () => {
  const first = Sandbox.repo();
  first.commit({ "ace.config.json": '{"evidence": "none"}' });
  const error = "error: load needs --schema";
  await first.ok(["learn"], { task: "Load", steps: [failed("load", error), ran("load --schema")] });
  const [text] = await first.texts();
  const box = first.clone("mate");
  const call = { tool_input: { command: "load" }, error };
  expect(await given(box, call)).toBe(text);
  expect(await given(box)).toBeUndefined();
  box.git("worktree", "add", "-q", "../tree");
  const tree = box.at("../tree");
  expect(await given(tree, { ...call, session_id: "one" })).toBe(text);
  expect(await given(tree, { ...call, session_id: "one" })).toBeUndefined();
});

test("the bullet is as the work tree has it now, or is not given", async () => {
  const box = learned();
  expect(await given(box)).toBe(LESSON);
  box.write(PLAYBOOK, playbookOf(line(undefined, "Ship after six.")));
  expect(await given(box)).toBe("Ship after six.");
  for (const marks of ["helpful=0 harmful=0 held", "helpful=0 harmful=2"]) {
    box.write(PLAYBOOK, playbookOf(line(marks)));
    expect(await given(box), marks).toBeUndefined();
  }
  box.write("ace.config.json", '{"margin": 3}');
  expect(await given(box)).toBe(LESSON);
  box.write(PLAYBOOK, playbookOf());
  expect(await given(box)).toBeUndefined();
});

test("a lesson on another branch is given only once it is merged", async () => {
  const box = Sandbox.repo();
  box.commit({ [PLAYBOOK]: playbookOf() });
  box.git("switch", "-qc", "proposed");
  box.commitAsLearned(playbookOf(line()), [added("a-1", SIGNATURE)]);
  box.git("switch", "-q", "main");
  expect(await given(box)).toBeUndefined();
  box.git("merge", "--no-ff", "--no-commit", "proposed");
  await given(box);
  box.git("commit", "-qm", "Merge");
  expect(await given(box)).toBe(LESSON);
});

test("a signature follows its bullet through merges", async () => {
  const box = learned();
  for (const [gone, id] of [
    ["a-1", "a-2"],
    ["a-2", "a-3"],
  ]) {
    const bullet = { id: gone, section: "", text: LESSON, helpful: 0, harmful: 0 };
    box.commitAsLearned(playbookOf(line(undefined, `Words of ${id}.`, id)), [
      added(id, undefined),
      { op: "merge", id, from: [gone], bullets: [{ ...bullet, flags: [], tags: [] }] },
    ]);
  }
  expect(await given(box)).toBe("Words of a-3.");
});

test("a bullet that a person wrote is given if it warns of the failure", async () => {
  const box = Sandbox.repo();
  const text = "If `deploy` says the store is locked by another job, try again at night.";
  box.commit({
    "playbooks/ops.md": playbookOf(
      line(undefined, text),
      line(undefined, "Tag each `deploy`.", "a-2"),
    ),
  });
  expect(await given(box, {}, ["-p", "ops"])).toBe(text);
});

test("an error is redacted as the log's was before it is compared", async () => {
  const box = learned("shell: deploy: no quota is left for <value> today");
  box.commit({ "ace.config.json": '{"redact": ["tenant-[a-z]+"]}' });
  for (const value of ["kim@corp.org", "tenant-north"])
    expect(await given(box, { error: `error: no quota is left for ${value} today` })).toBe(LESSON);
  expect(await given(box, { error: "error: no quota is left for builds today" })).toBeUndefined();
});

test("calls that fail side by side give it once, and a sub-agent gets its own", async () => {
  const box = learned();
  const replies = await Promise.all([1, 2, 3].map(() => given(box, { session_id: "one" })));
  expect(replies.filter(Boolean)).toEqual([LESSON]);
  expect(await given(box, { session_id: "one", agent_id: "helper" })).toBe(LESSON);
});

test("a holdout withholds it, unless a block gives it to every session", async () => {
  const box = learned();
  await box.ok(["hook", "install", "claude", "--holdout", "1"]);
  expect(await given(box)).toBeUndefined();
  expect(await given(box)).toBeUndefined();
  await box.ok(["render", "--into", "CLAUDE.md"]);
  expect(await given(box)).toBe(LESSON);
});

test("once a session has started, a failure is answered without git", async () => {
  const box = learned();
  await given(box, { hook_event_name: "SessionStart" });
  expect(await given(box.at(".", { PATH: box.path("nothing") }))).toBe(LESSON);
});

test("an event is read whole if it is long, or comes in parts down a pipe that stays open", async () => {
  const box = learned();
  expect(await given(box, { padding: "é".repeat(400_000) })).toBe(LESSON);
  const event = JSON.stringify({
    hook_event_name: "PostToolUse",
    session_id: "slow",
    tool_name: "Bash",
    tool_input: { command: "deploy" },
    tool_response: ERROR,
  });
  const child = spawn(process.execPath, [ACE, "hook", "run", "codex"], {
    cwd: box.dir,
    env: box.env,
  });
  child.stdin.write(event.slice(0, 20));
  setTimeout(() => child.stdin.write(event.slice(20)), 500);
  expect(await textOf(child.stdout)).toContain(LESSON);
});

test("a fault leaves the call alone, and shows in status", async () => {
  const box = learned();
  box.write("ace.config.json", "{");
  expect(await given(box)).toBeUndefined();
  box.write("ace.config.json", "{}");
  expect((await box.json(["hook", "status"])).lastError.message).toContain("ace.config.json");
});
