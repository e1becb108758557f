import {
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../text/json.js";
import { isTextBlock, textOf, wordsOf } from "../content.js";
import { countToolBlocks, isToolBlock } from "../tool-blocks.js";
import type { Call } from "../transcript.js";
import { langchainMessage } from "./langchain-messages.js";
import { type Attributes, firstOf, listAt, type Span } from "./otel-spans.js";

/** A message to or from a model, in whichever convention it was recorded. */
export interface SpanMessage {
  role: string;
  text: string;
  calls: Call[];
  results: { id: unknown; output: string; failed?: boolean }[];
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

const PROMPT_KEYS = ["messages", "new_message", "prompt", "task", "input", "query", "question"];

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

/** What an agent's span was asked: plain text, messages, or the arguments of the function that ran. */
export function promptIn({ attributes }: Span): SpanMessage[] {
  const value = attributes.get("input.value");
  const fields = asObject(decoded(value));
  const given = PROMPT_KEYS.map((key) => fields[key]).find(Boolean) ?? decoded(value);
  const messages = messagesIn(given);
  if (messages.length > 0) return messages;
  const isData = isObject(given) && countToolBlocks(given) === 0;
  const text = isData ? textOf(value) : wordsOf(given);
  return text ? [messageOf({ content: text }, "user")] : [];
}

/** What an agent's span gave back. A graph gives back its whole conversation. */
export function answerIn({ attributes }: Span): string {
  const value = decoded(attributes.get("output.value"));
  const { messages, content } = asObject(value);
  const turns = [value, messages, content].flatMap(messagesIn);
  if (turns.length === 0) return textOf(attributes.get("output.value"));
  return turns.findLast(({ role }) => role === "assistant")?.text ?? "";
}

/** LangChain gives a message's role as its type, and may wrap its fields. */
function messagesIn(value: unknown): SpanMessage[] {
  return asObjects([value].flat()).flatMap((each) => {
    const message = langchainMessage(each);
    if (message) return messageOf({ role: message.kind, ...message.fields }, "user");
    return each.role ? messageOf(each, "user") : [];
  });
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
  const blocks = listAt(fields, "message.contents")
    .filter((each) => isTextBlock({ type: each.get("message_content.type") }))
    .map((each) => each.get("message_content.text"));
  const numbered = [...fields].filter(([key]) => /^message\.content\.\d{1,9}$/.test(key));
  const texts = blocks.length > 0 ? blocks : numbered.map(([, text]) => text);
  const calls = [...listAt(fields, "message.tool_calls"), ...listAt(fields, "tool_calls")];
  return {
    role: field("role"),
    content: field("content") ?? texts.filter(Boolean).map(textOf).join("\n"),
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
  const texts = blocks.length > 0 ? [] : [role === "user" ? wordsOf(body) : textOf(body)];
  for (const part of blocks) {
    const type = asString(part.type) ?? "";
    const call = part.function_call ?? part.functionCall ?? part.toolUse;
    const result = part.function_response ?? part.functionResponse ?? part.toolResult;
    if (call || /tool[_-](?:call|use)$/.test(type))
      message.calls.push(callOf(asObject(call ?? part)));
    else if (result || /tool[_-](?:call_response|result)$/.test(type))
      message.results.push(resultOf(asObject(result ?? part)));
    else if (isTextBlock(part)) texts.push(textOf(part.text ?? part.content));
  }
  message.text = texts.filter(Boolean).join("\n");
  if (role === "tool" && message.results.length === 0)
    message.results.push({
      id: record.tool_call_id ?? record.id,
      output: message.text || textOf(body),
      failed: record.status === "error",
    });
  return message;
}

function isPart(part: JsonObject): boolean {
  return (
    /text|tool|reasoning|thinking|image|blob|file|uri/.test(asString(part.type) ?? "") ||
    "text" in part ||
    isToolBlock(part)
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
    failed: part.is_error === true || part.status === "error",
  };
}
