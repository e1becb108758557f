import {
  asName,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
} from "../../text/json.js";
import { textOf } from "../content.js";
import { splitRefusal, typedParts } from "../harness.js";
import type { EventReader } from "../reader.js";
import { Transcript } from "../transcript.js";

const FORMAT = "opencode";
const NO_STEP =
  /^(?:text|reasoning|file|step-start|step-finish|snapshot|patch|agent|retry|compaction|subtask)$/;

/** `opencode export`, the server's list of messages, or the events of `run --format json`. */
export const opencode: EventReader = {
  format: FORMAT,

  claims: (record) => isEvent(record) || isMessage(record) || isExport(record),

  startsRun(record, [first]) {
    if (!first || isExport(record) || isExport(first) || isEvent(record) !== isEvent(first))
      return true;
    const [session, id, created] = identityOf(record);
    const opening = identityOf(first);
    const repeats = !isEvent(record) && id === opening[1] && created === opening[2];
    return session !== opening[0] || repeats;
  },

  read(records) {
    const transcript = new Transcript(FORMAT);
    const first = asObject(records[0]);
    const messages = isExport(first) ? asObjects(first.messages) : records;
    if (isExport(first) && asObject(first.info).parentID) transcript.trajectory.agent = "sub-agent";
    if (isEvent(first)) transcript.trajectory.headless = true;
    // `run --continue` prints only the new part of a session, so the start is part of the id.
    const [session, , created] = identityOf(asObject(messages[0]));
    if (typeof session === "string") transcript.ownId = [FORMAT, session, asName(created)];
    transcript.consume({ session });
    const { directory, time } = asObject(isExport(first) && first.info);
    transcript.describe({ time: asObject(time).created ?? created, cwd: directory });
    for (const message of messages) {
      if (!isEvent(message))
        readMessage(transcript, asObject(message.info), asObjects(message.parts));
      else readMessage(transcript, { error: message.error }, asObjects([message.part]));
    }
    return transcript;
  },
};

function isMessage({ info, parts }: JsonObject): boolean {
  return Array.isArray(parts) && typeof asObject(info).role === "string";
}

function isExport({ messages }: JsonObject): boolean {
  return asObjects(messages).some(isMessage);
}

function isEvent({ type, sessionID, part, error }: JsonObject): boolean {
  return typeof type === "string" && typeof sessionID === "string" && isObject(part ?? error);
}

function identityOf(record: JsonObject): unknown[] {
  const { sessionID, id, time } = asObject(record.info ?? record);
  return [sessionID, id, asObject(time).created ?? record.timestamp];
}

// A message's summary and cost change later, and old results get pruned, so the digest takes
// only the lasting fields of each finished part.
function readMessage(transcript: Transcript, info: JsonObject, parts: JsonObject[]): void {
  const { role, error } = info;
  // A fork gives the messages that it copies new ids, and keeps their times.
  const { created } = asObject(info.time);
  transcript.origin = typeof created === "number" ? `${FORMAT} ${created}` : undefined;
  transcript.describe({ cwd: asObject(info.path).cwd });
  transcript.promptedWithin(info.system);
  if (role === "user") {
    transcript.promptedWithin(parts.map(({ text, ignored }) => !ignored && text));
    const typed = parts.filter(({ type, synthetic }) => type === "text" && !synthetic);
    transcript.consume({ id: info.id, texts: typed.map(({ text }) => text) });
    transcript.userTurn(typedParts(typed.filter(({ ignored }) => !ignored)));
  }
  for (const part of parts) {
    const { id, type, text } = part;
    const { start, end } = asObject(part.time);
    if (type === "tool") readTool(transcript, part);
    else if (type === "text" && role !== "user" && (start === undefined || end !== undefined)) {
      transcript.consume({ id, text });
      // A compaction summary only retells the steps above it.
      if (info.summary !== true) transcript.say("assistant", text);
    } else if (!NO_STEP.test(asName(type))) transcript.skipped++;
  }
  transcript.trajectory.outcome = undefined;
  if (!isObject(error)) return;
  transcript.consume({ error });
  transcript.say("system", asObject(error.data).message);
  const status = asString(error.name);
  const success = status === "MessageAbortedError" ? undefined : false;
  transcript.trajectory.outcome = { success, status };
}

function readTool(transcript: Transcript, { callID, tool, state }: JsonObject): void {
  const { status, input, output, error, metadata } = asObject(state);
  if (status !== "completed" && status !== "error") {
    transcript.call({ id: `unfinished ${textOf(callID)}`, name: tool, input });
    return;
  }
  transcript.consume({ callID, tool, input, status });
  transcript.call({ id: callID, name: tool, input });
  const [refusal, reason] = splitRefusal(textOf(error));
  // A command that exits non-zero is still "completed". One that was killed has a null code.
  const { exit = 0 } = asObject(metadata);
  // A call with bad arguments is handed to a tool named "invalid", which completes.
  const failed = status === "error" || exit !== 0 || tool === "invalid";
  transcript.result({ id: callID, output: refusal || textOf(output), failed });
  transcript.say("user", reason);
}
