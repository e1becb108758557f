import {
  asName,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
} from "../../text/json.js";
import type { DocumentReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { LANGCHAIN, langchainMessage, readLangchainMessages } from "./langchain-messages.js";
import { isToolDefinition, spansOf, unpackedJson } from "./langfuse-spans.js";
import { isTool, readSpans } from "./otel.js";
import { describeSpans } from "./otel-facts.js";

/** A Langfuse trace. Scores are left out: whether a high one is good depends on the evaluator. */
export const langfuse: DocumentReader = {
  format: LANGCHAIN,

  claims(document) {
    const { id } = traceOf(document);
    // An export that was put together by hand may hold observations with another trace's id.
    const isOwn = ({ traceId, type, startTime }: JsonObject): boolean =>
      traceId === id || (isObject(document.trace) && Boolean(type && startTime));
    return typeof id === "string" && observationsOf(document).some(isOwn);
  },

  read(document) {
    const trace = traceOf(document);
    const startOf = ({ startTime }: JsonObject): number =>
      Date.parse(asString(startTime) ?? "") || 0;
    const observations = observationsOf(document).toSorted((a, b) => startOf(a) - startOf(b));
    const spans = spansOf(trace, observations);
    const roots = observations.filter(({ parentObservationId }) => !parentObservationId);
    const state = [trace, ...roots]
      .map(({ output }) => messagesIn(output))
      .find((messages) => messages.length > 1);
    const fromState = state && readLangchainMessages(state);
    // A graph's final state tells the whole run, unless it leaves out the calls.
    const hasCalls = fromState?.trajectory.steps.some(({ type }) => type === "tool");
    const isWhole = hasCalls || (fromState?.trajectory.task && ![...spans.values()].some(isTool));
    const transcript = fromState && isWhole ? fromState : new Transcript(LANGCHAIN);
    transcript.describe({ time: trace.timestamp });
    if (isWhole) {
      describeSpans(transcript, [...spans.values()]);
      return transcript;
    }
    transcript.ownId = fromState ? fromState.ownId : ["langfuse", asName(trace.id)];
    for (const record of state ?? identifyingRecords(trace, observations))
      transcript.consume(record);
    readSpans(transcript, spans);
    return transcript;
  },
};

function traceOf(document: JsonObject): JsonObject {
  return isObject(document.trace) ? document.trace : document;
}

function observationsOf(document: JsonObject): JsonObject[] {
  return asObjects(document.observations ?? traceOf(document).observations);
}

function messagesIn(value: unknown): JsonObject[] {
  const content = unpackedJson(value);
  const messages = asObjects(asObject(content).messages ?? [content].flat());
  return messages.filter((message) => langchainMessage(message) || "role" in message);
}

/** What the digest of a trace with no final state is made of: the model call that saw the most. */
function identifyingRecords(trace: JsonObject, observations: JsonObject[]): JsonObject[] {
  const [fullest] = observations
    .filter(({ type, input }) => type === "GENERATION" && messagesIn(input).length > 0)
    .map(({ input, output }) => [...messagesIn(input), ...turnOf("assistant", output)])
    .sort((a, b) => b.length - a.length);
  const records = fullest?.filter((message) => !isToolDefinition(message)) ?? [
    ...turnOf("user", trace.input),
    ...turnOf("assistant", trace.output),
  ];
  return records.length > 0 ? records : observations.map(({ id, output }) => ({ id, output }));
}

function turnOf(role: string, value: unknown): JsonObject[] {
  const messages = messagesIn(value);
  return messages.length > 0 || !value ? messages : [{ role, content: unpackedJson(value) }];
}
