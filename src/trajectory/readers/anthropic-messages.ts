import {
  asName,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
} from "../../text/json.js";
import type { DocumentReader } from "../reader.js";
import { rewarded } from "../trajectory.js";
import { Transcript } from "../transcript.js";
import { readAnthropicMessage } from "./anthropic-blocks.js";
import { describeRequest } from "./request-facts.js";

const FORMAT = "anthropic-messages";
const ROLES = ["user", "assistant", "system"];

/** Messages API turns: bare, or in a request, with or without its response. */
export const anthropicMessages: DocumentReader = {
  format: FORMAT,

  claims(document) {
    const request = requestIn(document);
    const messages = messagesIn(document);
    if (messages.length === 0 || document.choices || asObject(document.response).choices)
      return false;
    if (messages.some(({ role, tool_calls }) => tool_calls || !ROLES.includes(asName(role))))
      return false;
    const hasOwnField = Boolean(request.system ?? request.anthropic_version);
    return messages.some(
      (message) =>
        "stop_reason" in message ||
        (hasOwnField && typeof message.content === "string") ||
        asObjects(message.content).some(
          (block) => isOwnBlock(block) || (hasOwnField && block.type === "text"),
        ),
    );
  },

  read(document) {
    const transcript = new Transcript(FORMAT);
    const { system } = requestIn(document);
    const opening = system ? [{ role: "system", content: system }] : [];
    for (const message of [...opening, ...messagesIn(document)]) {
      transcript.consume(asResent(message));
      if (message.role === "system") transcript.say("system", message.content);
      else readAnthropicMessage(transcript, message);
    }
    describeRequest(transcript, document, requestIn(document));
    const { reward } = document;
    if (typeof reward === "number") {
      transcript.consume({ reward });
      transcript.trajectory.outcome = rewarded(reward);
    }
    return transcript;
  },
};

function requestIn(document: JsonObject): JsonObject {
  const request = asObject(document.request ?? document.params ?? document);
  return asObject(request.body ?? request);
}

function messagesIn(document: JsonObject): JsonObject[] {
  const response = asObject(document.response);
  const reply = asObject(response.body ?? response);
  const sent = asObjects(requestIn(document).messages);
  return Array.isArray(reply.content) ? [...sent, { role: "assistant", ...reply }] : sent;
}

function isOwnBlock(block: JsonObject): boolean {
  const type = asString(block.type) ?? "";
  return (
    /tool_(?:use|result)$|^redacted_thinking$/.test(type) ||
    (type === "thinking" && "signature" in block) ||
    isObject(block.source)
  );
}

/** What the next request repeats of a message: it drops the usage, and moves the cache marks. */
function asResent({ role, content }: JsonObject): JsonObject {
  if (!Array.isArray(content)) return { role, content };
  return { role, content: asObjects(content).map(({ cache_control: _, ...block }) => block) };
}
