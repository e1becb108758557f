import { expect, test } from "vitest";
import { classifyAgentError } from "../../src/model/agent-faults.js";
import { AGENT_PROGRAMS } from "../../src/model/agents.js";

const { claude, codex } = AGENT_PROGRAMS;

test.each([
  ["Login expired · Please run /login", "key"],
  ["Failed to authenticate: OAuth token revoked", "key"],
  ["Your refresh token has already been used. Please try signing in again.", "key"],
  ["exceeded retry limit, last status: 401 Unauthorized", "key"],
  ["You've hit your weekly limit · resets Mon", "quota"],
  ["You've hit your org's monthly spend limit", "quota"],
  ["Credit balance is too low", "quota"],
  ["Your workspace is out of credits. Add credits to continue.", "quota"],
  ["error: unknown option '--safe-mode'", "request"],
  ["error: unexpected argument '--ephemeral' found", "request"],
])("%s stops every call", (said, kind) => {
  expect(classifyAgentError("claude", said)).toMatchObject({ kind, general: true });
});

test.each([
  "Prompt is too long",
  "Codex ran out of room in the model's context window.",
  "API Error: Repeated 529 Overloaded errors",
])("%s fails only that call", (said) => {
  expect(classifyAgentError("codex", said).general).toBe(undefined);
});

test("a rate limit is not called a used-up allowance", () => {
  const said = "Server is temporarily limiting requests (not your usage limit)";
  expect(classifyAgentError("claude", said, 429).kind).toBe("rate-limit");
});

test("an error is redacted", () => {
  const key = `sk-ant-api03-${"aB3x".repeat(23)}AA`;
  expect(classifyAgentError("claude", `Invalid API key ${key}`).says).not.toContain(key);
});

test("a reply that speaks of a login is a reply", () => {
  const events = [{ subtype: "init" }, { subtype: "success", result: "Not logged in" }];
  expect(claude.read(JSON.stringify(events)).reply).toBe("Not logged in");
});

test("Claude Code's errors are read when it gives no result", () => {
  const event = { subtype: "error_during_execution", errors: ["It broke."] };
  expect(claude.read(`A notice\n${JSON.stringify(event)}`).error).toBe("It broke.");
});

test("a message in a turn of Codex that did not complete is no reply", () => {
  const events = [
    { type: "item.completed", item: { type: "agent_message", text: "{}" } },
    { type: "error", message: "unexpected status 401: no" },
  ];
  expect(codex.read(events.map((event) => JSON.stringify(event)).join("\n"))).toEqual({
    error: "unexpected status 401: no",
    status: 401,
  });
});

test("a system prompt that is too long for a command line goes to standard input", () => {
  const system = "A bullet. ".repeat(20_000);
  const { args, input } = claude.call({ system, user: "Go.", schema: {} }, { modelArgs: [] });
  expect(args.join(" ").length).toBeLessThan(1000);
  expect(input).toBe(`${system}\n\nGo.`);
});
