import { isDeepStrictEqual } from "node:util";
import {
  asName,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../text/json.js";
import type { DocumentReader, EventReader } from "../reader.js";
import type { Transcript } from "../transcript.js";
import { LANGCHAIN, langchainMessage, readLangchainMessages } from "./langchain-messages.js";

/** A LangGraph state: alone, in a snapshot or a checkpoint, or as the output of a trace. */
export const langchain: DocumentReader = {
  format: LANGCHAIN,
  claims: (document) => isLangfuse(document) || stateOf(document).some(langchainMessage),
  read: (document) =>
    isLangfuse(document) ? readLangfuse(document) : readLangchainMessages(stateOf(document)),
};

/** Messages that stand bare, in an array or one to a line. */
export const langchainList: EventReader = {
  format: LANGCHAIN,
  claims: (record) => langchainMessage(record) !== undefined,
  startsRun: (record, [first = {}]) =>
    langchainMessage(record)?.kind === "system" && isDeepStrictEqual(record, first),
  read: readLangchainMessages,
};

function stateOf(document: JsonObject): JsonObject[] {
  const { values, channel_values, checkpoint, outputs } = document;
  const state = values ?? channel_values ?? asObject(checkpoint).channel_values ?? outputs;
  return asObjects(document.messages ?? asObject(state).messages);
}

function traceOf(document: JsonObject): JsonObject {
  return isObject(document.trace) ? document.trace : document;
}

function observationsOf(document: JsonObject): JsonObject[] {
  return asObjects(document.observations ?? traceOf(document).observations);
}

function isLangfuse(document: JsonObject): boolean {
  const { id } = traceOf(document);
  return typeof id === "string" && observationsOf(document).some(({ traceId }) => traceId === id);
}

/** A Langfuse export holds JSON in a string, sometimes twice over. */
function decoded(value: unknown): unknown {
  const inner = typeof value === "string" && /^["[{]/.test(value) ? parseIfJson(value) : undefined;
  return inner === undefined ? value : decoded(inner);
}

function messagesIn(value: unknown): JsonObject[] {
  const content = decoded(value);
  const messages = asObjects(asObject(content).messages ?? [content].flat());
  return messages.filter((message) => langchainMessage(message) || "role" in message);
}

/** Scores are left out: whether a high one is good depends on the evaluator. */
function readLangfuse(document: JsonObject): Transcript {
  const trace = traceOf(document);
  const startOf = ({ startTime }: JsonObject): number => Date.parse(asString(startTime) ?? "") || 0;
  const observations = observationsOf(document).toSorted((a, b) => startOf(a) - startOf(b));
  const roots = observations.filter(({ parentObservationId }) => !parentObservationId);
  const state = [trace, ...roots]
    .map(({ output }) => messagesIn(output))
    .find((messages) => messages.length > 1);
  if (state) return readLangchainMessages(state);

  // With no final state, the model call that saw the most has the conversation.
  const [fullest] = observations
    .filter(({ type, input }) => type === "GENERATION" && messagesIn(input).length > 0)
    .map(({ input, output }) => [...messagesIn(input), ...turnOf("assistant", output)])
    .sort((a, b) => b.length - a.length);
  const transcript = readLangchainMessages(
    fullest?.filter((message) => !isToolDefinition(message)) ?? [
      ...turnOf("user", trace.input),
      ...turnOf("assistant", trace.output),
    ],
  );
  transcript.ownId = ["langfuse", asName(trace.id)];
  return transcript;
}

function turnOf(role: string, value: unknown): JsonObject[] {
  const messages = messagesIn(value);
  return messages.length > 0 || !value ? messages : [{ role, content: decoded(value) }];
}

/** Langfuse lists the tools on offer among a model call's messages. */
function isToolDefinition({ role, content }: JsonObject): boolean {
  return role === "tool" && asObject(content).type === "function";
}
