import {
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../text/json.js";
import { textOf } from "../content.js";
import { langchainMessage } from "./langchain-messages.js";
import { type Span, spanOf } from "./otel-spans.js";

/** A Langfuse export holds JSON in a string, sometimes twice over. */
export function unpackedJson(value: unknown): unknown {
  const inner = typeof value === "string" && /^["[{]/.test(value) ? parseIfJson(value) : undefined;
  return inner === undefined ? value : unpackedJson(inner);
}

/** Langfuse lists the tools on offer among a model call's messages. */
export function isToolDefinition({ role, content }: JsonObject): boolean {
  return role === "tool" && asObject(content).type === "function";
}

/** Observations are spans under other names. The trace's own input and output make one more. */
export function spansOf(trace: JsonObject, observations: readonly JsonObject[]): Map<string, Span> {
  const whole = { type: "CHAIN", input: trace.input, output: trace.output };
  const all: JsonObject[] =
    trace.input || trace.output ? [whole, ...observations] : [...observations];
  const spans = all.map((observation) =>
    spanOf({
      name: observation.name,
      id: observation.id,
      parentId: observation.parentObservationId,
      startTime: observation.startTime,
      endTime: observation.endTime,
      status: { code: observation.level, message: observation.statusMessage },
      attributes: {
        ...asObject(asObject(unpackedJson(observation.metadata)).attributes),
        ...attributesOf(observation),
      },
    }),
  );
  return new Map(spans.map((span, at) => [span.id || `#${at}`, span]));
}

function attributesOf(observation: JsonObject): JsonObject {
  const { type, parentObservationId } = observation;
  const [input, output] = [observation.input, observation.output].map(unpackedJson);
  if (type !== "GENERATION") {
    // A tool of LangChain's gives back a whole message.
    const result = type === "TOOL" ? langchainMessage(asObject(output))?.fields : undefined;
    const isPlain = type === "SPAN" || type === "EVENT";
    return {
      ...(!isPlain && { "openinference.span.kind": type }),
      ...(isPlain && !parentObservationId && { "traceloop.span.kind": "chain" }),
      "input.value": textOf(input) || undefined,
      "output.value": textOf(result?.content ?? output) || undefined,
      ...(result && { "tool.id": result.tool_call_id }),
      ...(result?.status === "error" && { "error.type": "error" }),
    };
  }
  const request = asObject(input);
  const config = asObject(request.config);
  const sent = messagesIn(request.messages ?? request.contents ?? request.input ?? input, "user");
  const listed = sent.filter(isToolDefinition).map(({ content }) => content);
  return {
    "gen_ai.input.messages": JSON.stringify(sent.filter((message) => !isToolDefinition(message))),
    "gen_ai.output.messages": JSON.stringify(messagesIn(replyIn(output), "assistant")),
    "gen_ai.system_instructions":
      request.system ?? request.instructions ?? config.system_instruction,
    "gen_ai.tool.definitions": JSON.stringify(request.tools ?? config.tools ?? listed),
  };
}

/** The reply may be a message, or the whole response of any provider. */
function replyIn(output: unknown): unknown {
  const response = asObject(output);
  if (response.role) return output;
  const [first] = asObjects(response.choices ?? response.candidates);
  if (first)
    return first.text ?? { role: "assistant", ...asObject(first.message ?? first.content) };
  if (asObject(response.content).role) return response.content;
  if (response.tool_calls || response.toolCalls) {
    const content = response.content ?? response.text;
    return { role: "assistant", content, tool_calls: response.tool_calls ?? response.toolCalls };
  }
  return asObject(response.output).message ?? response.output ?? response.messages ?? output;
}

function messagesIn(value: unknown, role: string): JsonObject[] {
  const messages = asObjects([value].flat()).map(asMessage).filter(isObject);
  return messages.length > 0 || !value ? messages : [{ role, content: value }];
}

function asMessage(item: JsonObject): JsonObject | undefined {
  const message = langchainMessage(item);
  if (message) return { role: message.kind, ...message.fields };
  if (item.role) return item;
  // The Responses API has calls and results as items of their own.
  const type = asString(item.type) ?? "";
  const id = item.call_id ?? item.callId;
  if (type.endsWith("_call"))
    return { role: "assistant", tool_calls: [{ name: type, ...item, id: id ?? item.id }] };
  return id ? { role: "tool", tool_call_id: id, content: item.output } : undefined;
}
