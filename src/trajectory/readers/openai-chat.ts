import { asObject, asObjects, isObject, type JsonObject } from "../../text/json.js";
import { readsAsFailure, roleOf, textOf, wordsOf } from "../content.js";
import { isDressedResult } from "../harness.js";
import type { DocumentReader } from "../reader.js";
import { isToolBlock } from "../tool-blocks.js";
import { rewarded } from "../trajectory.js";
import { Transcript } from "../transcript.js";
import { readExpectedActions } from "./expected-actions.js";
import { describeRequest } from "./request-facts.js";

const FORMAT = "openai-chat";

/** Chat messages: bare, in a request or a fine-tuning line, or as a tau-bench record's `traj`. */
export const openaiChat: DocumentReader = {
  format: FORMAT,

  claims: (document) => messagesIn(document).some(({ role }) => typeof role === "string"),

  read: (document) => readChat(FORMAT, document, readChatMessage),
};

/**
 * Reads a document with a list of messages, in any dialect. Every dialect counts the same records,
 * so a log keeps its source id whichever of them it is read as.
 */
export function readChat(
  format: string,
  document: JsonObject,
  readMessage: (transcript: Transcript, message: JsonObject) => void,
): Transcript {
  const transcript = new Transcript(format);
  // tau-bench's ids repeat from file to file, so they only add to the content.
  const { task_id, trial, reward } = document;
  if (task_id !== undefined) transcript.consume({ task_id, trial });
  for (const message of messagesIn(document)) {
    transcript.consume(message);
    readMessage(transcript, message);
  }
  if (typeof reward === "number") {
    transcript.consume({ reward });
    transcript.trajectory.outcome = rewarded(reward);
  }
  describeRequest(transcript, document, asObject(document.request ?? document));
  const { task, reward_info } = asObject(document.info);
  const { actions, outputs } = asObject(task ?? reward_info);
  readExpectedActions(transcript, actions, outputs);
  return transcript;
}

export function messagesIn(document: JsonObject): JsonObject[] {
  const { messages, traj, request, response } = document;
  // A request log keeps the last reply apart from the messages that led to it.
  const [choice] = asObjects(asObject(response).choices ?? document.choices);
  const reply = isObject(choice?.message) ? [choice.message] : [];
  return [...asObjects(messages ?? traj ?? asObject(request).messages), ...reply];
}

export function readChatMessage(transcript: Transcript, message: JsonObject): void {
  const { content, name } = message;
  const role = roleOf(message);
  if (role === "user" && isDressedResult(wordsOf(content))) {
    const output = wordsOf(content).replace(/^\s*(?:<\w+>|[\w ]{1,20}:)\s*|<\/\w+>\s{0,9}$/g, "");
    transcript.result({ output, failed: readsAsFailure(output) });
  } else if (role === "user") {
    // A program may give its task as fields.
    const isFields = isObject(content) && !("type" in content) && !isToolBlock(content);
    if (!isFields || wordsOf(content)) transcript.userTurn(content);
    else if (transcript.trajectory.task === undefined) transcript.userTurn(textOf(content));
    else transcript.say("system", content);
  } else if (role === "system" || role === "developer") transcript.say("system", content);
  else if (role === "assistant") {
    transcript.say("assistant", content ?? message.refusal);
    const legacy = isObject(message.function_call) ? [message.function_call] : [];
    for (const call of [...asObjects(message.tool_calls), ...legacy]) {
      const details = asObject(call.function ?? call.custom ?? call);
      transcript.call({
        id: call.id,
        name: details.name,
        input: details.arguments ?? details.input,
      });
    }
  } else if (role === "tool" || role === "function") {
    const output = textOf(content);
    transcript.result({ id: message.tool_call_id, name, output, failed: readsAsFailure(output) });
  } else transcript.skipped++;
}
