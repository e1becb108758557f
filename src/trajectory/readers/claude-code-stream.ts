import {
  asName,
  asObject,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../text/json.js";
import { idOfSession } from "../given.js";
import type { EventReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { isHarnessTurn, readAnthropicMessage } from "./anthropic-blocks.js";
import { firstRecord } from "./first-record.js";

const FORMAT = "claude-code-stream";
const NO_STEP =
  /^(?:system|stream_event|rate_limit_event|tool_progress|tool_use_summary|auth_status|prompt_suggestion)$/;
const CONTROL = /^(?:control_\w+|keep_alive)$/;

const firstOwned = firstRecord(({ session_id }) => session_id);

/** What `claude -p` prints as `stream-json` or `json`, and what the Agent SDK yields. */
export const claudeCodeStream: EventReader = {
  format: FORMAT,

  claims: ({ type, session_id, sessionId, uuid, subtype, message }) =>
    typeof type === "string" &&
    typeof session_id === "string" &&
    sessionId === undefined &&
    // Early versions wrote no uuid.
    (typeof uuid === "string" ||
      (/^(?:system|result)$/.test(type) && typeof subtype === "string") ||
      (/^(?:user|assistant)$/.test(type) && isObject(message))),

  continues: ({ type }) => CONTROL.test(asName(type)),

  startsRun(record, run) {
    const first = firstOwned(run);
    if (!first || !record.session_id) return false;
    if (record.session_id !== first.session_id) return true;
    // A start-up hook reports before `init` does.
    if (record.hook_event === "SessionStart") return run.at(-1)?.type === "result";
    return isInit(record) && run.some(isInit);
  },

  read(records) {
    const transcript = new Transcript(FORMAT);
    // `--resume` keeps the session id but prints only what is new, so that id is not enough.
    const { session_id, uuid } = asObject(records[0]);
    if (typeof uuid === "string") transcript.ownId = [FORMAT, asName(session_id), uuid];
    if (typeof session_id === "string") transcript.session = idOfSession(session_id);
    for (const record of records) {
      transcript.consume(record);
      const type = asName(record.type);
      transcript.origin = asString(record.uuid);
      if (isInit(record)) transcript.describe({ cwd: record.cwd, tools: record.tools });
      transcript.describe({ time: record.timestamp });
      if (record.subtype === "hook_response") readHookOutput(transcript, record);
      if (type === "user" || type === "assistant") {
        readAnthropicMessage(
          transcript,
          { role: type, ...asObject(record.message) },
          { agent: asString(record.parent_tool_use_id), fromHarness: isHarnessTurn(record) },
        );
      } else if (type === "result") readResult(transcript, record);
      else if (!NO_STEP.test(type) && !CONTROL.test(type)) transcript.skipped++;
    }
    return transcript;
  },
};

function isInit({ type, subtype }: JsonObject): boolean {
  return type === "system" && subtype === "init";
}

/** A hook gives context as plain text, or in a field of JSON. */
function readHookOutput(transcript: Transcript, { stdout, output }: JsonObject): void {
  const text = asString(stdout) || (asString(output) ?? "");
  const json = parseIfJson(text);
  transcript.promptedWithin(isObject(json) ? json.hookSpecificOutput : text);
}

function readResult(transcript: Transcript, record: JsonObject): void {
  const status = asString(record.subtype);
  const failed = record.is_error === true || status?.startsWith("error") === true;
  // The result repeats the last reply, unless it is all that was printed.
  if (transcript.trajectory.steps.length === 0)
    transcript.say(failed ? "system" : "assistant", record.result);
  transcript.say("system", record.errors);
  transcript.trajectory.outcome = { success: failed ? false : undefined, status };
}
