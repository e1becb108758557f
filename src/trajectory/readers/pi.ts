import { asName, asObject, asObjects, asString, type JsonObject } from "../../text/json.js";
import { textOf } from "../content.js";
import { isSlashCommand, typedParts } from "../harness.js";
import type { EventReader } from "../reader.js";
import { Transcript } from "../transcript.js";

const FORMAT = "pi";
const NO_STEP =
  /_change$|^(?:session|session_info|compaction|branch_summary|custom|custom_message|label|usage|context_edit)$/;
// `pi --mode json` prints these below the same header.
const LIVE_EVENT = /^(?:agent|turn|message|tool_execution|auto_retry|(?:auto_)?compaction|queue)_/;
// Summaries, extensions' notes, and commands that the user ran and the agent did not.
const OTHER_ROLE = /^(?:system|custom|hookMessage|bashExecution|branchSummary|compactionSummary)$/;
const GIVEN_TO_MODEL = /^(?:user|system|custom|hookMessage)$/;
// OpenClaw answers whoever writes to it in a chat.
const OPENCLAW = /[\\/]\.?(?:openclaw|clawd|moltbot)|\(untrusted metadata\)/;

/** A session of pi, or of an agent built on it, such as OpenClaw. Every branch is read. */
export const pi: EventReader = {
  format: FORMAT,

  claims: (record) =>
    isHeader(record) ||
    (record.type === "message" && typeof asObject(record.message).timestamp === "number"),

  continues: (record) =>
    typeof record.type === "string" && ("timestamp" in record || LIVE_EVENT.test(record.type)),

  startsRun: isHeader,

  read(records) {
    const transcript = new Transcript(FORMAT);
    const first = asObject(records[0]);
    const isLive = records.some(({ type }) => type === "agent_start");
    // The live events of a continued session hold only its new part, under the old id.
    if (isHeader(first) && !isLive) transcript.ownId = [FORMAT, asName(first.id)];
    for (const record of records) {
      transcript.consume(record);
      const type = asName(record.type);
      const { timestamp } = asObject(record.message);
      // An entry's id is only eight digits.
      transcript.origin = asString(record.id) && `${asName(record.id)} ${asName(timestamp)}`;
      transcript.describe({ time: record.timestamp ?? timestamp, cwd: record.cwd });
      if (type === "custom_message") transcript.promptedWithin(record.content);
      if (type === "message" || type === "message_end")
        readMessage(transcript, asObject(record.message));
      else if (!NO_STEP.test(type) && !LIVE_EVENT.test(type)) transcript.skipped++;
    }
    const { task = "" } = transcript.trajectory;
    if (isLive || OPENCLAW.test(`${asName(first.cwd)}\n${task}`))
      transcript.trajectory.headless = true;
    return transcript;
  },
};

function isHeader({ type, id, cwd }: JsonObject): boolean {
  return type === "session" && typeof id === "string" && typeof cwd === "string";
}

function readMessage(transcript: Transcript, message: JsonObject): void {
  const { role, content } = message;
  if (GIVEN_TO_MODEL.test(asName(role))) transcript.promptedWithin(message);
  if (role === "system") transcript.describe({ tools: message.toolsAdded });
  if (role === "user") {
    const text = asString(content) ?? typedParts(content);
    if (!isSlashCommand(text)) transcript.userTurn(text);
  } else if (role === "assistant") readReply(transcript, message);
  else if (role === "toolResult") {
    // OpenClaw's tools report their failures in the details, and leave the flag false.
    const { status, exitCode } = asObject(message.details);
    transcript.result({
      id: message.toolCallId,
      name: message.toolName,
      output: textOf(content),
      failed:
        message.isError === true || status === "error" || status === "failed" || Boolean(exitCode),
    });
  } else if (!OTHER_ROLE.test(asName(role))) transcript.skipped++;
}

function readReply(transcript: Transcript, message: JsonObject): void {
  const { content, model, stopReason } = message;
  // OpenClaw logs what it sends to a chat as if a model of this name had said it.
  if (model === "delivery-mirror") return;
  transcript.say("assistant", asString(content));
  for (const { type, text, id, name, arguments: input } of asObjects(content)) {
    if (type === "text") transcript.say("assistant", text);
    else if (type === "toolCall") transcript.call({ id, name, input });
  }
  transcript.say("system", message.errorMessage);
  const { trajectory } = transcript;
  if (stopReason === "error") trajectory.outcome = { success: false, status: stopReason };
  else trajectory.outcome = stopReason === "aborted" ? { status: stopReason } : undefined;
}
