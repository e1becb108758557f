import {
  asName,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
} from "../../text/json.js";
import { isSlashCommand } from "../harness.js";
import type { EventReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { ATTACHED_FILES, resultOf, textOfParts } from "./gemini-cli.js";

const FORMAT = "qwen-code";
const MID_TURN = /^\s{0,9}\[User message received during tool execution\]:/;

/** A chat file. It has the envelope of Claude Code's records, around Gemini's messages. */
export const qwenCode: EventReader = {
  format: FORMAT,

  claims: (record) =>
    typeof record.sessionId === "string" &&
    (Array.isArray(asObject(record.message).parts) ||
      (record.type === "system" && ("systemPayload" in record || "provenance" in record))),

  startsRun: (record, [first]) =>
    record.sessionId !== first?.sessionId ||
    agentOf(record) !== agentOf(asObject(first)) ||
    (record.uuid !== undefined && record.uuid === first?.uuid),

  read(records) {
    const transcript = new Transcript(FORMAT);
    const first = asObject(records[0]);
    const agent = agentOf(first);
    transcript.trajectory.agent = agent;
    transcript.ownId = [FORMAT, asName(first.sessionId), ...(agent ? [agent] : [])];
    if (records.some(showsNoPerson)) transcript.trajectory.headless = true;
    const standing = notRewound(records);
    for (const record of records) {
      const parts = asObjects(asObject(record.message).parts);
      if (record.type === "user") transcript.prompted(textOfParts(parts));
      // A branch opens with a copy of its parent, which teaches from its own file.
      if (record.forkedFrom) continue;
      transcript.consume(record);
      transcript.describe({ time: record.timestamp, cwd: record.cwd });
      // What the user took back was not said, but the calls did run.
      if (standing.has(record)) readWords(transcript, record, textOfParts(parts));
      for (const part of parts) readTool(transcript, part, asObject(record.toolCallResult));
    }
    return transcript;
  },
};

function agentOf({ isSidechain, agentId }: JsonObject): string | undefined {
  return isSidechain ? (asString(agentId) ?? "sub-agent") : undefined;
}

/** Another session or an integration, such as a chat channel, opened this one. */
function showsNoPerson({ subtype, systemPayload }: JsonObject): boolean {
  return (
    subtype === "parent_session" ||
    (subtype === "session_source" && asObject(systemPayload).sourceType !== "default")
  );
}

/** A rewind's parent is the last record that still stands. */
function notRewound(records: readonly JsonObject[]): Set<JsonObject> {
  const standing: JsonObject[] = [];
  const places = new Map<unknown, number>([[null, 0]]);
  for (const record of records) {
    if (record.subtype === "rewind")
      standing.splice(places.get(record.parentUuid) ?? standing.length);
    places.set(record.uuid, standing.push(record));
  }
  return new Set(standing);
}

function readWords(transcript: Transcript, record: JsonObject, text: string): void {
  if (record.type === "assistant") transcript.say("assistant", text);
  if (!isTyped(record)) return;
  const typed =
    asString(asObject(record.systemPayload).displayText) ??
    text.replace(MID_TURN, "").split(ATTACHED_FILES, 1)[0] ??
    "";
  // Hooks add their context at the end of the turn.
  const [own = ""] = typed.split("<qwen:", 1);
  if (!isSlashCommand(own)) transcript.userTurn(own);
}

/** Notifications, timers, goals and other agents write in the user's turn too. */
function isTyped(record: JsonObject): boolean {
  const { type, subtype = "mid_turn_user_message", provenance = "real_user" } = record;
  return type === "user" && subtype === "mid_turn_user_message" && provenance === "real_user";
}

function readTool(transcript: Transcript, part: JsonObject, ending: JsonObject): void {
  const { functionCall: call, functionResponse: response } = part;
  if (isObject(call))
    transcript.call({ id: call.id ?? call.name, name: call.name, input: call.args });
  if (!isObject(response)) return;
  const { name } = response;
  const { status = ending.error ? "error" : "success", resultDisplay } = ending;
  const result = resultOf({ name, status, resultDisplay, result: part });
  transcript.result({ id: response.id ?? name, name, ...result });
}
