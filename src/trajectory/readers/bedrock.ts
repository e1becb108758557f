import { asObject, asObjects, asString, isObject, type JsonObject } from "../../text/json.js";
import { isTextBlock, readsAsFailure, roleOf, textOf } from "../content.js";
import type { DocumentReader, EventReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { messagesIn, readChat, readChatMessage } from "./openai-chat.js";

const FORMAT = "bedrock";
const OWN_BLOCKS = ["toolUse", "toolResult", "reasoningContent", "guardContent", "cachePoint"];
// Strands writes these in the user's turn.
const HARNESS_TEXT =
  /^(?:## Conversation Summary|You must format the previous response as structured output|agent\.tool\.[\w-]{1,100} direct tool call)/;

/** Converse messages: bare, in a request, in an invocation log, or in a Strands snapshot. */
export const bedrock: DocumentReader = {
  format: FORMAT,

  claims(document) {
    const { request, reply } = partsOf(document);
    const sent = messagesIn(request).filter(({ role }) => typeof role === "string");
    const isUntyped = ({ content, tool_calls }: JsonObject): boolean =>
      !tool_calls &&
      Array.isArray(content) &&
      content.every((block) => isObject(block) && !block.type);
    return sent.length > 0 && ([...sent, reply].some(hasOwnBlock) || sent.every(isUntyped));
  },

  read(document) {
    const { request, reply } = partsOf(document);
    const { system, system_prompt, systemPrompt, toolConfig } = asObject(
      request.request ?? request,
    );
    let opening = system ?? system_prompt ?? systemPrompt;
    const transcript = readChat(FORMAT, request, (into, message) => {
      into.say("system", Array.isArray(opening) ? asObjects(opening).filter(hasText) : opening);
      opening = undefined;
      readMessage(into, message);
    });
    if (reply.role === "assistant") readMessage(transcript, reply);
    transcript.describe({
      time: document.timestamp ?? document.created_at ?? document.createdAt,
      tools: asObject(toolConfig).tools,
    });
    return transcript;
  },
};

/** The `message_N.json` files of a Strands session, one after another. */
export const strandsSession: EventReader = {
  format: FORMAT,

  claims: ({ message, message_id }) =>
    typeof message_id === "number" && Array.isArray(asObject(message).content),

  startsRun: ({ message_id }, run) => Number(message_id) <= Number(run.at(-1)?.message_id),

  read(records) {
    const transcript = new Transcript(FORMAT);
    for (const { message, redact_message, created_at } of records) {
      // A guardrail's replacement is what the model saw.
      const seen = asObject(redact_message ?? message);
      transcript.consume({ role: seen.role, content: seen.content, created_at });
      transcript.describe({ time: created_at });
      readMessage(transcript, seen);
    }
    return transcript;
  },
};

function partsOf(document: JsonObject): Record<"request" | "reply", JsonObject> {
  const wrapped = asObject(asObject(document.input).inputBodyJson ?? document.data);
  const response = asObject(document.output).outputBodyJson ?? document.response ?? document;
  return {
    request: messagesIn(document).length > 0 ? document : wrapped,
    reply: asObject(asObject(asObject(response).output).message),
  };
}

function hasOwnBlock({ content }: JsonObject): boolean {
  return asObjects(content).some(
    (block) => "toolUseId" in block || OWN_BLOCKS.some((key) => isObject(block[key])),
  );
}

function hasText({ text }: JsonObject): boolean {
  return typeof text === "string";
}

function readMessage(transcript: Transcript, message: JsonObject): void {
  const role = roleOf(message);
  if (!Array.isArray(message.content) || (role !== "user" && role !== "assistant")) {
    readChatMessage(transcript, message);
    return;
  }
  const words: string[] = [];
  for (const block of asObjects(message.content)) {
    // Strands for TypeScript tags a block with its type, where Converse nests it.
    const call = block.type === "toolUseBlock" ? block : block.toolUse;
    const result = block.type === "toolResultBlock" ? block : block.toolResult;
    if (isObject(call)) transcript.call({ id: call.toolUseId, name: call.name, input: call.input });
    else if (isObject(result)) {
      const output = outputOf(result.content);
      // A tool that returns its error instead of raising it has the status "success".
      const failed = result.status === "error" || readsAsFailure(output);
      transcript.result({ id: result.toolUseId, output, failed });
    } else if (role === "assistant")
      transcript.say(role, block.text ?? asObject(block.citationsContent).content);
    else {
      const text = textIn(block);
      transcript.say("system", asObject(block.injected ?? block.summary).text);
      if (HARNESS_TEXT.test(text.trimStart())) transcript.say("system", text);
      else if (text) words.push(text);
    }
  }
  transcript.userTurn(words);
}

/** Text for a guardrail to check is the user's too, unless it is a source to check against. */
function textIn(block: JsonObject): string {
  const { text, qualifiers } = asObject(asObject(block.guardContent).text);
  if (Array.isArray(qualifiers) && qualifiers.includes("grounding_source")) return "";
  return asString(text ?? (isTextBlock(block) && block.text)) ?? "";
}

function outputOf(content: unknown): string {
  if (!Array.isArray(content)) return textOf(content);
  return content
    .map((block) => {
      if (!isObject(block)) return textOf(block);
      const media = ["image", "document", "video"].find((key) => key in block);
      return media ? `[${media}]` : textOf(block.text ?? block.json ?? block);
    })
    .join("\n");
}
