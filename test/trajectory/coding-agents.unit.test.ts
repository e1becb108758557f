import { expect, test } from "vitest";
import { splitRefusal, usersOwnWords } from "../../src/trajectory/harness.js";
import { read, runOf } from "../support/runs.js";

/** The steps that `late` adds to `early`, which must be one of its snapshots. */
function news(early, late) {
  expect(late.digests[early.source.to - 1]).toBe(early.source.digest);
  return late.trajectory.steps.filter((_, at) => late.stepRecords[at] > early.source.to);
}

test("Claude Code stream: only an error is a verdict, and a resumed session is another run", async () => {
  const stream = (uuid, subtype) => [
    { type: "system", subtype: "init", session_id: "s", uuid },
    { type: "novel", session_id: "s", uuid: "n" },
    { type: "result", subtype, session_id: "s", result: "Done" },
  ];
  const { runs, warnings } = await read([
    ...stream("1", "success"),
    ...stream("2", "error_max_turns"),
  ]);
  expect(runs.map(({ trajectory }) => trajectory.outcome)).toEqual([
    { status: "success" },
    { success: false, status: "error_max_turns" },
  ]);
  expect(runs[0].source.id).not.toBe(runs[1].source.id);
  expect(warnings).toEqual([expect.stringContaining("skipped 2 records")]);
});

test("Claude Code session: a queued prompt is the user's, unless another agent sent it", async () => {
  const queued = (prompt, kind) => ({
    type: "attachment",
    sessionId: "s",
    attachment: { type: "queued_command", prompt, origin: { kind } },
  });
  const { trajectory } = await runOf([
    { type: "user", sessionId: "s", message: { content: "Fix it" } },
    queued("Use tabs.", "human"),
    queued("Use spaces.", "peer"),
  ]);
  expect(trajectory.steps).toMatchObject([{ role: "user", text: "Use tabs." }]);
});

test("Codex exec: commands lose their shell quoting, and a failed turn fails the run", async () => {
  const done = (item) => ({ type: "item.completed", item });
  const { trajectory } = await runOf([
    { type: "thread.started", thread_id: "t" },
    done({
      type: "command_execution",
      command: `zsh -lc "echo \\"it's\\" "'$HOME'`,
      status: "declined",
    }),
    done({
      type: "mcp_tool_call",
      server: "db",
      tool: "ask",
      error: { message: "down" },
      status: "failed",
    }),
    { type: "error", message: "Quota" },
    { type: "turn.failed", error: { message: "Quota" } },
  ]);
  expect(trajectory).toMatchObject({
    steps: [
      { input: `echo "it's" $HOME`, failed: true },
      { name: "db.ask", output: "down", failed: true },
      { role: "system", text: "Quota" },
    ],
    outcome: { success: false, status: "turn.failed" },
  });
});

test("Codex rollout: a fork's ancestors and a rewritten header stay in the run", async () => {
  const meta = (timestamp, id, forked_from_id?) => ({
    type: "session_meta",
    timestamp,
    payload: { id, forked_from_id },
  });
  const said = { type: "response_item", payload: { type: "message", role: "user", content: "Go" } };
  const log = [
    meta("1", "c", "b"),
    meta("1", "b", "a"),
    meta("1", "a"),
    said,
    meta("2", "c"),
    said,
  ];
  expect((await read(log)).runs).toHaveLength(1);
  expect((await read([...log, ...log])).runs).toHaveLength(2);
});

test("Responses: built-in tools carry their own verdicts", async () => {
  const { trajectory } = await runOf({
    object: "response",
    status: "completed",
    output: [
      { type: "shell_call", call_id: "a", action: { commands: ["mk"] } },
      {
        type: "shell_call_output",
        call_id: "a",
        output: [{ stderr: "no", outcome: { exit_code: 1 } }],
      },
      { type: "mcp_call", id: "b", name: "ask", arguments: "{}", output: "yes" },
    ],
  });
  expect(trajectory.steps).toMatchObject([
    { input: "mk", output: "no", failed: true },
    { name: "ask", output: "yes", failed: false },
  ]);
  expect(trajectory.outcome).toEqual({ status: "completed" });
});

test("Anthropic: plain chat is left alone, and the next request continues the last", async () => {
  const text = (role, text, more = {}) => ({ role, content: [{ type: "text", text, ...more }] });
  expect((await runOf({ messages: [text("user", "Hi")] })).trajectory.format).toBe("openai-chat");
  const early = await runOf({
    request: { system: "Be brief", messages: [text("user", "Hi", { cache_control: {} })] },
    response: { ...text("assistant", "Hello"), stop_reason: "end_turn" },
  });
  const late = await runOf({
    system: "Be brief",
    messages: [text("user", "Hi"), text("assistant", "Hello"), text("user", "Bye")],
  });
  expect(news(early, late)).toMatchObject([{ text: "Bye" }]);
});

const chat = { sessionId: "s", projectHash: "p", startTime: "t" };
const gemini = (id, type, content, toolCalls?) => ({
  id,
  timestamp: "t",
  type,
  content,
  toolCalls,
});
const look = (status) => [{ id: "a", name: "read_file", args: {}, status }];

test("Gemini CLI: a call that an old message gains is the only news, in either kind of file", async () => {
  const opening = [
    gemini("1", "user", "Fix it"),
    gemini("2", "gemini", "Looking", look("executing")),
  ];
  const grown = gemini("2", "gemini", "Looking", look("error"));
  const early = await runOf({ ...chat, messages: opening });
  for (const log of [{ ...chat, messages: [opening[0], grown] }, [chat, ...opening, grown, grown]])
    expect(news(early, await runOf(log))).toMatchObject([{ name: "read_file", failed: true }]);
});

test("Gemini CLI: a rewind takes back words, but not calls", async () => {
  const { trajectory } = await runOf([
    chat,
    gemini("1", "user", "Delete it"),
    gemini("2", "gemini", "Looking", look("success")),
    { $rewindTo: "1" },
    gemini("3", "user", "Keep it"),
  ]);
  expect(trajectory).toMatchObject({ task: "Keep it", steps: [{ name: "read_file" }] });
});

test("opencode: a running call becomes news when it ends, and a refusal's reason is the user's", async () => {
  const log = (state) => ({
    messages: [
      {
        info: { sessionID: "s", role: "assistant" },
        parts: [{ type: "tool", tool: "bash", callID: "a", state }],
      },
    ],
  });
  const error = "The user rejected permission to run it with the following feedback: Use rg.";
  const [early, late] = [
    await runOf(log({ status: "running" })),
    await runOf(log({ status: "error", error })),
  ];
  expect(news(early, late)).toMatchObject([{ failed: true }, { role: "user", text: "Use rg." }]);
});

test("pi: details can fail a call, and an error counts only if the run ends on it", async () => {
  const entry = (message) => ({ type: "message", message: { timestamp: 1, ...message } });
  const log = [
    entry({ role: "toolResult", isError: false, details: { status: "error" } }),
    entry({ role: "assistant", stopReason: "error" }),
  ];
  expect((await runOf(log)).trajectory).toMatchObject({
    steps: [{ failed: true }],
    outcome: { success: false },
  });
  const retried = await runOf([...log, entry({ role: "assistant", stopReason: "stop" })]);
  expect(retried.trajectory.outcome).toBeUndefined();
});

test("an editor's context is not the user's", () => {
  expect(
    usersOwnWords("# Context from my IDE setup:\na.ts\n## My request for Codex:\nFix it"),
  ).toBe("Fix it");
});

test("a very long refusal is read in linear time", () => {
  expect(splitRefusal(`The user doesn't want to ${" ".repeat(10_000_000)}.`)).toHaveLength(1);
});
