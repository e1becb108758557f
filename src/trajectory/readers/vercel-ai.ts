import {
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../text/json.js";
import { isTextBlock, readsAsFailure, textOf } from "../content.js";
import type { DocumentReader, EventReader } from "../reader.js";
import { Transcript } from "../transcript.js";

const FORMAT = "vercel-ai";

/** The AI SDK: a `generateText` result, a span that holds one, or a list of its messages. */
export const vercelAi: DocumentReader = {
  format: FORMAT,

  claims: (document) =>
    resultIn(document) !== undefined ||
    asObjects(document.messages).some((message) => isUiMessage(message) || usesTools(message)),

  read(document) {
    const result = resultIn(document);
    if (!result) return readMessages(asObjects(document.messages));
    const transcript = readMessages([...promptOf(document, result), ...repliesOf(result)]);
    const first = asObjects(result.steps)[0] ?? result;
    transcript.prompted(textOf(requestBodyOf(result).system ?? requestBodyOf(result).instructions));
    const { tools = requestBodyOf(result).tools } = asObject(document.input ?? document);
    transcript.describe({
      time: asObject(first.response).timestamp ?? asObject(result.response).timestamp,
      tools: isObject(tools) ? Object.keys(tools) : tools,
    });
    const reason = asString(result.finishReason ?? asObjects(result.steps).at(-1)?.finishReason);
    if (reason && reason !== "stop") transcript.trajectory.outcome = { status: reason };
    return transcript;
  },
};

/** Bare UI messages. Those of version 4 have `content` too, and arrive as a document. */
export const vercelUiMessages: EventReader = {
  format: FORMAT,
  claims: (record) => isUiMessage(record) && !("content" in record),
  startsRun: () => false,
  read: readMessages,
};

function isUiMessage({ role, parts }: JsonObject): boolean {
  const isOwn = ({ type, text, toolCallId }: JsonObject): boolean =>
    typeof type === "string" &&
    (typeof (text ?? toolCallId) === "string" || /^(?:step-start$|file$|data-)/.test(type));
  return typeof role === "string" && asObjects(parts).some(isOwn);
}

function usesTools({ content, toolInvocations }: JsonObject): boolean {
  return (
    asObjects(toolInvocations).length > 0 ||
    asObjects(content).some(({ type }) => type === "tool-call" || type === "tool-result")
  );
}

function resultIn(document: JsonObject): JsonObject | undefined {
  const isStep = ({ finishReason, content, toolCalls, response }: JsonObject): boolean =>
    finishReason !== undefined &&
    [content, toolCalls, asObject(response).messages].some(Array.isArray);
  return [document, document.output, document.result]
    .filter(isObject)
    .find((result) => isStep(result) || asObjects(result.steps).some(isStep));
}

/** A result does not keep its prompt, except in the request that went to the provider. */
function promptOf(document: JsonObject, result: JsonObject): JsonObject[] {
  const { system, instructions, prompt, messages } = asObject(document.input ?? document);
  const opening = [{ role: "system", content: system ?? instructions }].filter((m) => m.content);
  if (typeof prompt === "string") return [...opening, { role: "user", content: prompt }];
  if (prompt ?? messages) return [...opening, ...asObjects(prompt ?? messages)];
  const sent = requestBodyOf(result);
  return asObjects(sent.messages ?? sent.input).filter(({ role }) => typeof role === "string");
}

function requestBodyOf(result: JsonObject): JsonObject {
  const { body } = asObject((asObjects(result.steps)[0] ?? result).request);
  return asObject(typeof body === "string" ? parseIfJson(body) : body);
}

/** `steps` and `response.messages` tell the same story, so only one is read. */
function repliesOf(result: JsonObject): JsonObject[] {
  const messages = asObjects(asObject(result.response).messages ?? result.responseMessages);
  if (messages.length > 0) return messages;
  return asObjects(result.steps ?? [result]).map(({ content, text, toolCalls, toolResults }) => ({
    role: "assistant",
    content: content ?? [
      { type: "text", text },
      ...asObjects(toolCalls).map((call) => ({ ...call, type: "tool-call" })),
      ...asObjects(toolResults).map((each) => ({ ...each, type: "tool-result" })),
    ],
  }));
}

function readMessages(messages: readonly JsonObject[]): Transcript {
  const transcript = new Transcript(FORMAT);
  for (const message of messages) {
    transcript.consume(message);
    const { role } = message;
    transcript.describe({ time: message.createdAt });
    const parts = partsOf(message);
    const text = parts.flatMap((part) => asString(part.text) ?? []).join("\n");
    if (role === "user") transcript.userTurn(parts.filter(isTextBlock));
    else if (role === "system" || role === "developer") transcript.say("system", text);
    else if (role !== "assistant" && role !== "tool") transcript.skipped++;
    for (const part of parts) {
      if (part.type === "text" && role === "assistant") transcript.say("assistant", part.text);
      else readToolPart(transcript, part);
    }
  }
  return transcript;
}

function partsOf({ parts, content, toolInvocations }: JsonObject): JsonObject[] {
  if (Array.isArray(parts)) return asObjects(parts);
  return [
    ...(typeof content === "string" ? [{ type: "text", text: content }] : asObjects(content)),
    ...asObjects(toolInvocations).map((each) => ({ type: "tool-invocation", ...each })),
  ];
}

function readToolPart(transcript: Transcript, part: JsonObject): void {
  const type = asString(part.type) ?? "";
  const fields = asObject(part.toolInvocation ?? part);
  const { toolCallId: id, state } = fields;
  if (id === undefined || !/^(?:tool-(?!approval-re)|dynamic-tool$)/.test(type)) return;
  const name = fields.toolName ?? type.slice("tool-".length);
  // A UI part has a state, and is the call and its result in one.
  if (state !== undefined || type === "tool-call")
    transcript.call({ id, name, input: fields.input ?? fields.args ?? fields.rawInput });
  const ending = asString(state) ?? type;
  if (!/^(?:output-|result$|tool-(?:result|error|output-denied)$)/.test(ending)) return;
  const { kind, value } = unwrapped(fields.output ?? fields.result);
  const output = textOf(
    value ?? fields.errorText ?? fields.error ?? asObject(fields.approval).reason,
  );
  const failed = fields.isError === true || /error|denied/.test(`${ending} ${kind}`);
  transcript.result({ id, name, output, failed: failed || readsAsFailure(output) });
}

/** A model message tags its output with a type. Steps and UI parts hold it bare. */
function unwrapped(output: unknown): { kind: string; value: unknown } {
  const { type, value, reason } = asObject(output);
  const kind = asString(type) ?? "";
  if (kind === "execution-denied") return { kind, value: reason };
  const isTagged = value !== undefined && /^(?:(?:error-)?(?:text|json)|content)$/.test(kind);
  return isTagged ? { kind, value } : { kind: "", value: output };
}
