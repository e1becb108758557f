import { asObject, asObjects, asString, isObject, type JsonObject } from "../../text/json.js";
import { readsAsFailure, textOf, wordsOf } from "../content.js";
import { Transcript } from "../transcript.js";
import { readChatMessage } from "./openai-chat.js";

export const LANGCHAIN = "langchain";
const KIND = /^(human|ai|system|tool|function|chat|remove)(?:Message(?:Chunk)?)?$/i;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const SUMMARY = /^Here is a summary of the conversation to date/;

interface LangChainMessage {
  kind: string;
  fields: JsonObject;
}

/** Takes a message out of `dumpd`, `messages_to_dict` or `model_dump` form. */
export function langchainMessage(record: JsonObject): LangChainMessage | undefined {
  const { lc, id, type, kwargs, data } = record;
  const isConstructor = lc !== undefined && Array.isArray(id) && isObject(kwargs);
  const kind = KIND.exec(asString(isConstructor ? id.at(-1) : type) ?? "")?.[1]?.toLowerCase();
  if (!kind) return undefined;
  if (isConstructor) return { kind, fields: kwargs };
  const fields = isObject(data) ? data : record;
  // Other formats have records of type "system" and "tool".
  const isOwn =
    kind === "human" ||
    kind === "ai" ||
    "additional_kwargs" in fields ||
    ("tool_call_id" in fields && !("role" in fields)) ||
    Object.keys(fields).every((key) => ["type", "content", "id", "name"].includes(key));
  return isOwn && "content" in fields ? { kind, fields } : undefined;
}

export function readLangchainMessages(records: readonly JsonObject[]): Transcript {
  const transcript = new Transcript(LANGCHAIN);
  const messages = records.map(langchainMessage);
  const [human, ai] = ["human", "ai"].map(
    (kind) => messages.find((message) => message?.kind === kind)?.fields,
  );
  // A script may send one message object to many runs, so the first reply is part of the id.
  if (typeof human?.id === "string" && UUID.test(human.id) && typeof ai?.id === "string")
    transcript.ownId = [LANGCHAIN, human.id, ai.id];
  for (const [at, record] of records.entries()) {
    transcript.consume(record);
    const message = messages[at];
    if (!message) readChatMessage(transcript, record);
    else {
      // In a graph of several agents, each signs what it says, even in a human's turn.
      const name = asString(message.fields.name);
      const lead = message.kind === "human" ? human : ai;
      readMessage(transcript, message, name && name !== lead?.name ? name : undefined);
    }
  }
  return transcript;
}

function readMessage(
  transcript: Transcript,
  { kind, fields }: LangChainMessage,
  agent?: string,
): void {
  const text = (kind === "human" ? wordsOf : textOf)(withoutCalls(fields.content));
  const extra = asObject(fields.additional_kwargs);
  if (kind === "human") {
    if (extra.lc_source === "summarization" || SUMMARY.test(text)) transcript.say("system", text);
    else if (agent) transcript.say("assistant", text, agent);
    else transcript.userTurn(text);
  } else if (kind === "ai") {
    transcript.say("assistant", text, agent);
    for (const call of callsOf(fields, extra)) {
      const { name, args, arguments: raw } = asObject(call.function ?? call);
      transcript.call({ id: call.id, name, input: args ?? raw, agent });
    }
  } else if (kind === "tool" || kind === "function") {
    // The status stays "success" when a tool returns its error instead of raising it.
    const output = textOf(fields.content);
    const failed = fields.status === "error" || readsAsFailure(output);
    transcript.result({ id: fields.tool_call_id, name: fields.name, output, failed });
  } else if (kind === "system") transcript.say("system", text);
  else if (kind === "chat") readChatMessage(transcript, fields);
}

/** Some providers' blocks repeat the calls among the text. */
function withoutCalls(content: unknown): unknown {
  if (!Array.isArray(content)) return content;
  return content.filter((block) => !/(?:call|use)$/i.test(asString(asObject(block).type) ?? ""));
}

/** `additional_kwargs` repeats the calls, and in old versions is the only place for them. */
function callsOf(fields: JsonObject, extra: JsonObject): JsonObject[] {
  const calls = [...asObjects(fields.tool_calls), ...asObjects(fields.invalid_tool_calls)];
  return calls.length > 0 ? calls : asObjects(extra.tool_calls ?? [extra.function_call]);
}
