import { expect, test } from "vitest";
import { usersOwnWords } from "../../src/trajectory/harness.js";
import { runOf } from "../support/runs.js";
import { claude } from "../support/sessions.js";

const { call, result } = claude;
const stepsOf = async (log) => (await runOf(log)).trajectory.steps;
const pairsOf = async (...records) =>
  (await stepsOf(claude.session("s", records))).map(({ input, output }) => `${input}>${output}`);

test.each([
  [
    "a result before its call",
    [result("b", "2"), call("a", "x"), call("b", "y"), result("a", "1")],
  ],
  [
    "a call twice",
    [call("a", "x"), call("a", "x"), call("b", "y"), result("a", "1"), result("b", "2")],
  ],
  [
    "a call again after its result",
    [call("a", "x"), result("a", "1"), call("a", "x"), call("b", "y"), result("b", "2")],
  ],
  [
    "a call and its result twice",
    [
      call("a", "x", "m"),
      result("a", "1"),
      call("a", "x", "m"),
      result("a", "1"),
      call("b", "y"),
      result("b", "2"),
    ],
  ],
  ["an id used again", [call("a", "x"), result("a", "1"), call("a", "y"), result("a", "2")]],
  [
    "an id used again, below a result with no call",
    [result("a", "0"), call("a", "x"), result("a", "1"), call("a", "y"), result("a", "2")],
  ],
])("two calls are read from %s", async (_, records) => {
  expect(await pairsOf(...records)).toEqual(["x>1", "y>2"]);
});

test("a retry under the same id is a call of its own", async () => {
  const retry = [call("a", "x", "m"), result("a", "1"), call("a", "x", "n"), result("a", "1")];
  expect(await pairsOf(...retry)).toEqual(["x>1", "x>1"]);
});

test("chat messages are paired in the same way", async () => {
  const made = { role: "assistant", tool_calls: [{ id: "a", function: { name: "find" } }] };
  const messages = [{ role: "tool", tool_call_id: "a", content: "Error: no" }, made, made];
  expect(await stepsOf({ messages })).toMatchObject([{ name: "find", failed: true }]);
});

test.each(["Sibling tool call errored", "Cancelled: parallel tool call Bash(ls) errored"])(
  "a call that got %j neither worked nor failed",
  async (words) => {
    const log = [call("a", "x"), result("a", `<tool_use_error>${words}</tool_use_error>`, true)];
    expect(await stepsOf(claude.session("s", log))).toMatchObject([
      { failed: false, unfinished: true },
    ]);
  },
);

test.each([
  ["Tool loaded.", ""],
  ["Tool loaded. Now use it.", "Tool loaded. Now use it."],
  ["<task-notification>x</task-notification>\nFull transcript available at: /tmp/a", ""],
  [
    "<task-notification>x</task-notification>\nRead the output file to retrieve the result: /a\nGo",
    "Go",
  ],
])("of %j, the user typed %j", (turn, typed) => {
  expect(usersOwnWords(turn)).toBe(typed);
});

const geminiCall = (status, response) => ({
  sessionId: "s",
  projectHash: "p",
  messages: [
    {
      type: "gemini",
      toolCalls: [
        { name: "run_shell_command", status, result: [{ functionResponse: { response } }] },
      ],
    },
  ],
});

test("Gemini CLI: output loses its wrapper, and a cancelled call fails only if it was denied", async () => {
  const output =
    "<untrusted_context>\nOutput: no\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>";
  expect(await stepsOf(geminiCall("success", { output }))).toMatchObject([
    { output: "no\nExit Code: 2", failed: true },
  ]);
  const cancelled = (why) =>
    stepsOf(geminiCall("cancelled", { error: `[Operation Cancelled] ${why}` }));
  expect(await cancelled("Reason: Aborted")).toMatchObject([{ failed: false, unfinished: true }]);
  expect(await cancelled("Reason: User denied execution.")).toMatchObject([{ failed: true }]);
});

test.each([
  ["The parent directory /my repo/a does not exist. Please create it first.", true],
  ["The path /a is a directory and only the `view` command can be used", true],
  ["Here's the file:\nThe parent directory /a does not exist.", false],
])("SWE-agent: an edit that gives %j has failed: %s", async (observation, failed) => {
  const trajectory = [{ action: "str_replace_editor create /a/b", observation }];
  expect(await stepsOf({ trajectory, info: {} })).toMatchObject([{ failed }]);
});
