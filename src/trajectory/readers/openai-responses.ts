import { asObject, asObjects, asString, type JsonObject } from "../../text/json.js";
import type { DocumentReader } from "../reader.js";
import { rewarded } from "../trajectory.js";
import { Transcript } from "../transcript.js";
import { describeRequest } from "./request-facts.js";
import { isResponsesOnly, readResponsesItem } from "./responses-items.js";

const FORMAT = "openai-responses";
// Proxies and mocks give every response the same short id.
const REAL_ID = /^resp_[0-9a-f]{32,200}$/;

/** Responses API items: bare, or in a request, a response, or a record that holds both. */
export const openaiResponses: DocumentReader = {
  format: FORMAT,

  claims(document) {
    const { request, response, items } = partsOf(document);
    if (response.object === "response" || "responses_create_params" in document) return true;
    if (items.some(({ role, tool_calls }) => role === "tool" || tool_calls)) return false;
    const isRequest = typeof request.model === "string" && Array.isArray(request.input);
    return items.some(
      (item) => isResponsesOnly(item) || hasResponsesText(item) || (isRequest && "role" in item),
    );
  },

  read(document) {
    const transcript = new Transcript(FORMAT);
    const { request, response, items } = partsOf(document);
    const id = asString(response.id) ?? "";
    if (REAL_ID.test(id)) transcript.ownId = [FORMAT, id];
    const instructions = asString(request.instructions) ?? asString(response.instructions);
    const opening = instructions ? [{ role: "system", content: instructions }] : [];
    for (const item of [...opening, ...items]) {
      transcript.consume(item);
      readResponsesItem(transcript, item);
    }
    describeRequest(transcript, document, request);
    const { reward } = document;
    const status = asString(response.status);
    if (typeof reward === "number") {
      transcript.consume({ reward });
      transcript.trajectory.outcome = { ...rewarded(reward), status };
    } else if (status) {
      transcript.say("system", asObject(response.error).message);
      transcript.trajectory.outcome = { success: status === "failed" ? false : undefined, status };
    }
    return transcript;
  },
};

function partsOf(document: JsonObject): {
  request: JsonObject;
  response: JsonObject;
  items: JsonObject[];
} {
  const request = unwrapped(document.responses_create_params ?? document.request ?? document);
  const response = unwrapped(document.response ?? document);
  const input = request.input ?? document.messages ?? (document.object === "list" && document.data);
  const sent = typeof input === "string" ? [{ role: "user", content: input }] : asObjects(input);
  return { request, response, items: [...sent, ...asObjects(response.output)] };
}

/** The Batch API and HTTP logs put each side in a `body`. */
function unwrapped(side: unknown): JsonObject {
  return asObject(asObject(side).body ?? side);
}

function hasResponsesText({ content }: JsonObject): boolean {
  return asObjects(content).some(({ type }) => type === "input_text" || type === "output_text");
}
