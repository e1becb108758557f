import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { failureIn } from "../../src/integrations/hooks/call-failures.js";
import { observe } from "../../src/learn/observe/observe.js";
import { parseIfJson } from "../../src/text/json.js";
import { textOf } from "../../src/trajectory/content.js";
import { resultOf } from "../../src/trajectory/readers/gemini-cli.js";
import { runOf } from "../support/runs.js";

const signatures = (agent, event, root = "/app") =>
  failureIn({ agent, event, cwd: root, env: {} }, root)?.names.map(({ key }) => key) ?? [];
const bash = (command, result) => ({ tool_name: "Bash", tool_input: { command }, ...result });
const MISSING = "bash: python: command not found";

test("a failure that a pipe hides is found in Claude Code's event for a call that worked", () => {
  const event = bash("python x.py | tail", { tool_response: { stdout: "", stderr: MISSING } });
  expect(signatures("claude", event)).toEqual(["shell: python: command not found"]);
});

test("a home directory in an error is named as the redacted log names it", () => {
  const error = "find: ‘/home/kim/notes’: No such file or directory";
  const event = bash("find /home/kim/notes", { hook_event_name: "PostToolUseFailure", error });
  expect(signatures("claude", event)).toEqual([expect.stringContaining("~/notes")]);
});

test("a call that the user interrupted is no failure", () => {
  const result = { hook_event_name: "PostToolUseFailure", error: MISSING, is_interrupt: true };
  expect(signatures("claude", bash("python x.py", result))).toEqual([]);
});

test.each([
  ["cat notes.md", "zsh: no matches found: *.log"],
  ["git show HEAD", "+zsh: no matches found: *.log"],
  ["bun run test", "AssertionError: provoked\n 12 pass\n 0 fail"],
  ["python x.py", `Exit code: 0\nWall time: 1 seconds\nOutput:\n${MISSING}`],
])("with Codex, `%s` has not failed though it prints an error", (command, output) => {
  expect(signatures("codex", bash(command, { tool_response: output }))).toEqual([]);
});

test("the error of one of Gemini's own tools is a failure", () => {
  const event = {
    tool_name: "read_file",
    tool_input: { file_path: "/app/docs" },
    tool_response: { llmContent: "Could not read.", error: { message: "Path is a directory" } },
  };
  expect(signatures("gemini", event)).toEqual(["read_file: docs is a directory"]);
});

test("what the hook adds to a result in Gemini's log does not hide the failure", () => {
  const added = "\n\n<hook_context>A lesson:\n- One.\n- Two.\n- Three.\n- Four.</hook_context>";
  const response = { output: `Output: ${MISSING}\nExit Code: 127${added}` };
  const call = { name: "run_shell_command", status: "success" };
  expect(resultOf({ ...call, result: { functionResponse: { response } } })).toMatchObject({
    output: `${MISSING}\nExit Code: 127`,
    failed: true,
  });
});

/** The event that Claude Code would have sent after each call in its log. */
function eventsIn(text) {
  const blocks = text.split("\n").flatMap((line) => {
    const { message, toolUseResult } = parseIfJson(line) ?? {};
    return [message?.content ?? []].flat().map((block) => ({ ...block, toolUseResult }));
  });
  const calls = new Map(blocks.flatMap((block) => (block.id ? [[block.id, block]] : [])));
  return blocks.flatMap(({ tool_use_id: id, content, is_error: failed, toolUseResult }) => {
    const [call, output] = [calls.get(id), textOf(content)];
    const fields = failed
      ? { hook_event_name: "PostToolUseFailure", error: output }
      : { hook_event_name: "PostToolUse", tool_response: toolUseResult ?? { stdout: output } };
    return call ? { tool_name: call.name, tool_input: call.input, ...fields } : [];
  });
}

const HISTORIES = join(process.env.ACE_CORPUS ?? "", "histories");

test.skipIf(!process.env.ACE_CORPUS || !existsSync(HISTORIES))(
  "in real sessions, the events give the signatures that the logs do",
  { timeout: 600_000 },
  async () => {
    const [logged, missed] = [[], []];
    for (const file of readdirSync(HISTORIES, { recursive: true })) {
      if (!file.endsWith(".jsonl.gz")) continue;
      const text = gunzipSync(readFileSync(join(HISTORIES, file))).toString();
      const run = await runOf(text);
      if (run?.trajectory.format !== "claude-code-session") continue;
      const { cwd, steps } = run.trajectory;
      const live = eventsIn(text).flatMap((event) => signatures("claude", event, cwd));
      for (const { kind, key, step } of observe(run, { redactPatterns: [] }).observations) {
        if (kind !== "failure" || steps[step - 1].agent) continue;
        logged.push(key);
        if (!live.includes(key)) missed.push(`${file}: ${key}`);
      }
    }
    expect(logged.length).toBeGreaterThan(0);
    expect(missed).toEqual([]);
  },
);
