import { asObject, asObjects, asString, type JsonObject, parseIfJson } from "../../text/json.js";
import { textOf } from "../content.js";
import type { Call } from "../transcript.js";
import { type Attributes, firstOf, listAt, type Span } from "./otel-spans.js";

/** A message to or from a model, in whichever convention it was recorded. */
export interface SpanMessage {
  role: string;
  text: string;
  calls: Call[];
  results: { id: unknown; output: string }[];
}

export interface Exchange {
  input: SpanMessage[];
  output: SpanMessage[];
}

const ROLES = new Map([
  ["human", "user"],
  ["tool-response", "user"],
  ["ai", "assistant"],
  ["model", "assistant"],
  ["tool-call", "assistant"],
  ["developer", "system"],
  ["function", "tool"],
]);

export function decoded(value: unknown): unknown {
  return typeof value === "string" && /^\s*[[{]/.test(value)
    ? (parseIfJson(value) ?? value)
    : value;
}

/** What a span says went to a model and came back. The first convention that it uses is read. */
export function exchangeOf({ attributes, events }: Span): Exchange {
  const all = new Map([...events.flatMap((event) => [...event.attributes]), ...attributes]);
  const json = (...keys: string[]): unknown => decoded(firstOf(all, ...keys));
  const fromEvents = (pattern: RegExp): JsonObject[] =>
    events.flatMap(({ name, attributes: fields }) => {
      const match = pattern.exec(name);
      return match ? [eventMessage(match[1], fields)] : [];
    });
  const input = [
    asObjects(json("gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages")),
    listAt(all, "llm.input_messages").map(flattenedMessage),
    listAt(all, "gen_ai.prompt").map(flattenedMessage),
    fromEvents(/^gen_ai\.(system|user|assistant|tool)\.message$/),
    asObjects(asObject(json("gcp.vertex.agent.llm_request")).contents),
  ];
  const output = [
    asObjects(json("gen_ai.output.messages", "gen_ai.completion")),
    listAt(all, "llm.output_messages").map(flattenedMessage),
    listAt(all, "gen_ai.completion").map(flattenedMessage),
    fromEvents(/^gen_ai\.choice$/),
    asObjects([asObject(json("gcp.vertex.agent.llm_response")).content]),
    bareReply(all),
  ];
  const pick = (conventions: JsonObject[][], role: string): SpanMessage[] =>
    (conventions.find(({ length }) => length > 0) ?? []).map((each) => messageOf(each, role));
  return { input: pick(input, "user"), output: pick(output, "assistant") };
}

/** any-agent and the AI SDK record a reply's text and calls, with no message around them. */
function bareReply(attributes: Attributes): JsonObject[] {
  const reply = firstOf(attributes, "gen_ai.output", "ai.response.text");
  const listed = asObjects(decoded(reply)).filter((call) => "tool.name" in call);
  const calls = [
    ...listed.map((call) => ({ name: call["tool.name"], args: call["tool.args"] })),
    ...asObjects(decoded(attributes.get("ai.response.toolCalls"))),
  ];
  if (reply === undefined && calls.length === 0) return [];
  return [{ content: listed.length > 0 ? "" : reply, tool_calls: calls }];
}

function eventMessage(role: string | undefined, fields: Attributes): JsonObject {
  const body = decoded(firstOf(fields, "gen_ai.event.content", "message"));
  const { message = body } = asObject(body);
  return {
    role,
    content: fields.get("content") ?? (Array.isArray(body) ? body : asString(body)),
    tool_calls: decoded(fields.get("tool_calls")),
    id: fields.get("id"),
    ...asObject(message),
  };
}

function flattenedMessage(fields: Attributes): JsonObject {
  const field = (name: string): unknown => firstOf(fields, `message.${name}`, name);
  const blocks = listAt(fields, "message.contents").map((each) => each.get("message_content.text"));
  const calls = [...listAt(fields, "message.tool_calls"), ...listAt(fields, "tool_calls")];
  return {
    role: field("role"),
    content: field("content") ?? blocks.filter(Boolean).map(textOf).join("\n"),
    tool_call_id: field("tool_call_id"),
    tool_calls: calls.map((call) => ({
      id: firstOf(call, "tool_call.id", "id"),
      name: firstOf(call, "tool_call.function.name", "function.name", "name"),
      args: firstOf(call, "tool_call.function.arguments", "function.arguments", "arguments"),
    })),
  };
}

function messageOf(record: JsonObject, usualRole: string): SpanMessage {
  const written = asString(record.role)?.toLowerCase() ?? usualRole;
  const role = ROLES.get(written) ?? written;
  const body = record.parts ?? record.content;
  const message: SpanMessage = {
    role,
    text: "",
    calls: asObjects(record.tool_calls).map(callOf),
    results: [],
  };
  // Blocks are often JSON in a string, and a result that is dressed so must not pass for words.
  const blocks = asObjects(decoded(body)).filter(isPart);
  const texts = blocks.length > 0 ? [] : [textOf(body)];
  for (const part of blocks) {
    const type = asString(part.type) ?? "";
    const call = part.function_call ?? part.toolUse;
    const result = part.function_response ?? part.toolResult;
    if (call || /tool[_-](?:call|use)$/.test(type))
      message.calls.push(callOf(asObject(call ?? part)));
    else if (result || /tool[_-](?:call_response|result)$/.test(type))
      message.results.push(resultOf(asObject(result ?? part)));
    else if (/^(?:\w{0,10}text)?$/.test(type)) texts.push(textOf(part.text ?? part.content));
  }
  message.text = texts.filter(Boolean).join("\n");
  if (role === "tool" && message.results.length === 0)
    message.results.push({
      id: record.tool_call_id ?? record.id,
      output: message.text || textOf(body),
    });
  return message;
}

function isPart(part: JsonObject): boolean {
  const keys = ["text", "function_call", "function_response", "toolUse", "toolResult"];
  return (
    /text|tool|reasoning|thinking|image|blob|file|uri/.test(asString(part.type) ?? "") ||
    keys.some((key) => key in part)
  );
}

function callOf(call: JsonObject): Call {
  const { name, toolName, args, input, arguments: raw } = asObject(call.function ?? call);
  const id = call.id ?? call.toolCallId ?? call.toolUseId;
  return { id, name: name ?? toolName, input: raw ?? args ?? input };
}

function resultOf(part: JsonObject): SpanMessage["results"][number] {
  const value = part.response ?? part.result ?? asObject(part.output).value ?? part.content;
  return {
    id: part.id ?? part.tool_use_id ?? part.toolCallId ?? part.toolUseId,
    output: textOf(value),
  };
}
