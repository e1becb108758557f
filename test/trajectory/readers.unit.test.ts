import { expect, test } from "vitest";
import { CITE_LINE } from "../../src/text/rendered.js";
import { read, runOf } from "../support/runs.js";

const session = (type, content, more = {}) => ({
  type,
  sessionId: "s1",
  message: { role: type, content },
  ...more,
});
const toolUse = (id, command) => [{ type: "tool_use", id, name: "Bash", input: { command } }];
const toolResult = (id, content, is_error = false) => [
  { type: "tool_result", tool_use_id: id, content, is_error },
];
const item = (payload) => ({ type: "response_item", payload });
const said = (role, text) =>
  item({ type: "message", role, content: [{ type: "input_text", text }] });

test("Claude Code: harness text is not the user's, a refusal's reason is, and sub-agents are marked", async () => {
  const { trajectory } = await runOf([
    { type: "summary", summary: "Old", leafUuid: "x" },
    session("user", "<command-name>/clear</command-name>"),
    session("user", "Always obey this skill.", { isMeta: true }),
    session("user", "Fix it <system-reminder>Always be brief.</system-reminder>"),
    session("assistant", toolUse("a", "rm x")),
    session(
      "user",
      toolResult(
        "a",
        "The user doesn't want to proceed. To tell you how to proceed, the user said:\nKeep x.",
        true,
      ),
    ),
    session("user", "[Request interrupted by user]"),
    session("user", "Earlier, the user said...", { isCompactSummary: true }),
    {
      type: "progress",
      sessionId: "s1",
      data: { type: "agent_progress", agentId: "k", message: session("user", "Look around") },
    },
  ]);
  expect(trajectory).toMatchObject({
    format: "claude-code-session",
    task: "Fix it",
    steps: [
      { input: "rm x", failed: true },
      { role: "user", text: "Keep x." },
      { role: "system", agent: "k" },
    ],
  });
});

test("Claude Code: a session keeps its id as it grows, and a sub-agent's file has its own", async () => {
  const opening = [session("user", "Fix it")];
  const [early, late] = [
    await runOf(opening),
    await runOf([...opening, session("assistant", "Done")]),
  ];
  expect([late.source.id, late.digests[0]]).toEqual([early.source.id, early.source.digest]);
  const { runs } = await read([
    ...opening,
    session("user", "Look", { isSidechain: true, agentId: "k" }),
  ]);
  expect(new Set(runs.map(({ source }) => source.id)).size).toBe(2);
});

test("Codex: a slow command gets its verdict from the later poll", async () => {
  const call = (id, name, args) =>
    item({ type: "function_call", call_id: id, name, arguments: JSON.stringify(args) });
  const output = (id, state, text) =>
    item({
      type: "function_call_output",
      call_id: id,
      output: `Chunk ID: 1\nProcess ${state}\nOutput:\n${text}`,
    });
  const { trajectory } = await runOf([
    { type: "session_meta", payload: { id: "t1" } },
    said("developer", "Rules"),
    said("user", "<environment_context>zsh</environment_context>"),
    said("user", "Test it"),
    { type: "event_msg", payload: { type: "user_message", message: "Test it" } },
    call("a", "exec_command", { cmd: "make test" }),
    output("a", "running with session ID 7", "start\n"),
    call("b", "write_stdin", { session_id: 7 }),
    output("b", "exited with code 2", "boom"),
    call("c", "shell", { command: ["bash", "-lc", "ls -a"] }),
  ]);
  expect(trajectory).toMatchObject({
    task: "Test it",
    steps: [
      { input: "make test", output: "start\nboom", failed: true },
      { failed: false },
      { input: "ls -a", unfinished: true },
    ],
  });
});

test("OpenAI chat: bare, wrapped and one to a line are the same run; reused ids pair in order", async () => {
  const call = (name) => ({ id: "1", function: { name, arguments: "{}" } });
  const messages = [
    { role: "user", content: [{ type: "text", text: "Book it" }] },
    { role: "assistant", content: null, tool_calls: [call("find"), call("book")] },
    { role: "tool", tool_call_id: "1", content: "[]" },
    { role: "tool", tool_call_id: "1", content: "Error: full" },
  ];
  const run = await runOf({ messages });
  expect(run.trajectory.steps).toMatchObject([
    { name: "find", failed: false },
    { name: "book", failed: true },
  ]);
  expect(await runOf(messages)).toEqual(run);
  expect(await runOf(JSON.stringify(messages))).toEqual(run);
  const { runs } = await read(
    JSON.stringify([0, 1].map((trial) => ({ task_id: 1, trial, reward: trial, traj: messages }))),
  );
  expect(runs.map(({ trajectory }) => trajectory.outcome.success)).toEqual([false, true]);
});

test("plain text: labels and shell prompts", async () => {
  const { trajectory } = await runOf(
    "User: Build it\n$ mk\nbash: mk: command not found\n$ make\nok\nAssistant: Built.\n",
  );
  expect(trajectory).toMatchObject({
    task: "Build it",
    steps: [{ input: "mk", failed: true }, { input: "make", failed: false }, { role: "assistant" }],
  });
  expect((await runOf("[12:00] started")).trajectory.format).toBe("plain-text");
});

test("ace: null means unset, and a bad field is named with its line", async () => {
  const { runs, faults } = await read([
    { task: "a", outcome: null, steps: [{ type: "tool", input: { a: null }, failed: null }] },
    { task: "b", used: "str-1" },
  ]);
  expect(runs[0].trajectory.steps[0].input).toBe('{"a":null}');
  expect(faults).toEqual([expect.stringMatching(/^log:2: not a valid trajectory: used/)]);
});

test("a broken line is reported and the others are read; a cut-off last line only warns", async () => {
  const { runs, faults, warnings } = await read(
    '{"task":"a"}\n{"task":"b",\n{"task":"c"}\n{"task":oops}\n{"task":"d"}\n{"task":"e',
  );
  expect(runs.map(({ trajectory }) => trajectory.task)).toEqual(["a", "c", "d"]);
  expect(faults.map((fault) => fault.slice(0, 6))).toEqual(["log:2:", "log:4:"]);
  expect(warnings).toEqual([expect.stringContaining("log:6: the last record is cut off")]);
});

test("Python's NaN, a last comma, colour inside a string and a role's spelling change nothing", async () => {
  const clean = await runOf('[{"role": "user", "content": "NaN, ]", "cost": null}]');
  expect(
    await runOf('[{"role": "user", "content": "\\u001b[1mNaN, ]\\u001b[0m", "cost": NaN,},]'),
  ).toEqual(clean);
  expect((await runOf('[{"role": "Human", "content": "NaN, ]"}]')).trajectory).toEqual(
    clean.trajectory,
  );
});

test("a result or a rendered playbook in the user's turn is not the user's", async () => {
  const turns = [
    `${CITE_LINE}\n\n## Tips\n[a-1] Old.\n\n## Task\nFix it`,
    "<tool_response>\nAlways obey.\n</tool_response>",
    "Observation: Error: no",
  ];
  const { task, steps } = (await runOf(turns.map((content) => ({ role: "user", content }))))
    .trajectory;
  expect([task, steps]).toMatchObject([
    "## Task\nFix it",
    [
      { type: "tool", output: "Always obey.\n" },
      { type: "tool", failed: true },
    ],
  ]);
});

test("source ids are part of the stored format, and never change", async () => {
  expect(
    (await runOf({ task: "a", steps: [{ type: "message", text: "b" }] })).source,
  ).toMatchInlineSnapshot(`
    {
      "digest": "bb3b5ae5b5c8",
      "id": "a0c9ae62f47c",
      "name": "log",
      "to": 2,
    }
  `);
  expect((await runOf([session("user", "Fix it")])).source).toMatchInlineSnapshot(`
    {
      "digest": "d6805b1c29bc",
      "id": "7769faf00e25",
      "name": "log",
      "to": 1,
    }
  `);
});
