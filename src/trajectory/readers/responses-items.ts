import { asObject, asObjects, asString, type JsonObject } from "../../text/json.js";
import { readsAsFailure, textOf } from "../content.js";
import { typedParts } from "../harness.js";
import type { Transcript } from "../transcript.js";

const CALL_OR_OUTPUT = /_call$|_output$/;
const NO_STEP =
  /^(?:reasoning|item_reference|ghost_snapshot|additional_tools|mcp_list_tools|mcp_approval_\w+)$|compaction/;
// The server runs these itself, so one item holds both the call and its result.
const HOSTED = /^(?:mcp|web_search|file_search|code_interpreter|image_generation)_call$/;

/** Whether this is an item that only the Responses API has. Messages have look-alikes. */
export function isResponsesOnly(item: JsonObject): boolean {
  const type = asString(item.type) ?? "";
  if (type === "reasoning") return Array.isArray(item.summary);
  return HOSTED.test(type) || (CALL_OR_OUTPUT.test(type) && "call_id" in item);
}

/** Reads one item of OpenAI's Responses API. `readOutput` is for a function's result. */
export function readResponsesItem(
  transcript: Transcript,
  item: JsonObject,
  readOutput = (id: unknown, output: string): void =>
    void transcript.result({ id, output, failed: readsAsFailure(output) }),
): void {
  const type = asString(item.type) ?? "message";
  const id = item.call_id ?? item.id;
  if (type === "message") readMessage(transcript, item);
  else if (type.endsWith("_call")) {
    const name = item.name ?? type.slice(0, -"_call".length);
    transcript.call({ id, name, input: inputOf(item) });
    if (HOSTED.test(type) && item.status !== "in_progress") {
      const output = textOf(item.error ?? item.output ?? item.outputs ?? item.results);
      transcript.result({ id, output, failed: Boolean(item.error) || item.status === "failed" });
    }
  } else if (type === "shell_call_output") {
    const commands = asObjects(item.output);
    const streams = commands.flatMap(({ stdout, stderr }) => [textOf(stdout), textOf(stderr)]);
    // A command that timed out has no exit code.
    const failed = commands.some(({ outcome }) => asObject(outcome).exit_code !== 0);
    transcript.result({ id, output: streams.filter(Boolean).join("\n"), failed });
  } else if (type === "computer_call_output") transcript.result({ id, output: "[image]" });
  else if (type.endsWith("_output")) {
    const output = textOf(item.output);
    if (item.status === "failed") transcript.result({ id, output, failed: true });
    else readOutput(id, output);
  } else if (!NO_STEP.test(type)) transcript.skipped++;
}

function readMessage(transcript: Transcript, { role, content }: JsonObject): void {
  if (role === "assistant") transcript.say("assistant", content);
  else if (role === "system" || role === "developer") transcript.say("system", content);
  else if (role !== "user") transcript.skipped++;
  else if (typeof content === "string") transcript.userTurn(content);
  else transcript.userTurn(typedParts(content));
}

function inputOf(item: JsonObject): unknown {
  const { commands } = asObject(item.action);
  if (Array.isArray(commands)) return commands.map(textOf).join("\n");
  return item.arguments ?? item.input ?? item.action ?? item.operation ?? item.code ?? item.queries;
}
