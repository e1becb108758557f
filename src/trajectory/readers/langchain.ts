import { isDeepStrictEqual } from "node:util";
import { asObject, asObjects, type JsonObject } from "../../text/json.js";
import type { DocumentReader, EventReader } from "../reader.js";
import { LANGCHAIN, langchainMessage, readLangchainMessages } from "./langchain-messages.js";
import { describeRequest } from "./request-facts.js";

/** A LangGraph state: alone, in a snapshot or a checkpoint, or as the output of a trace. */
export const langchain: DocumentReader = {
  format: LANGCHAIN,
  claims: (document) => stateOf(document).some(langchainMessage),

  read(document) {
    const transcript = readLangchainMessages(stateOf(document));
    transcript.describe({ time: asObject(document.checkpoint).ts ?? document.ts });
    describeRequest(transcript, document, document);
    return transcript;
  },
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
