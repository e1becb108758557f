import {
  asName,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
} from "../../text/json.js";
import { idOfSession } from "../given.js";
import { typedParts } from "../harness.js";
import type { EventReader } from "../reader.js";
import { idOfRun } from "../trajectory.js";
import { Transcript } from "../transcript.js";
import { CodeMode } from "./codex-code-mode.js";
import { codexResult, SlowCommands } from "./codex-results.js";
import { withoutEnvelopes } from "./codex-user-turns.js";
import { isResponsesOnly, readResponsesItem } from "./responses-items.js";

const FORMAT = "codex-rollout";
const RECORD_TYPES = [
  "session_meta",
  "response_item",
  "event_msg",
  "turn_context",
  "compacted",
  "world_state",
  "inter_agent_communication_metadata",
];
const NO_STEP = ["token_usage_record", "inter_agent_communication"];

/** Codex's session file. Early ones have bare items below a header, or are one JSON object. */
export const codexRollout: EventReader = {
  format: FORMAT,

  claims: (record) => isWrapped(record) || earlyHeader(record) !== undefined,

  continues: (record, [first]) =>
    isEarlyHeader(asObject(first)) &&
    ("record_type" in record || record.type === "message" || isResponsesOnly(record)),

  startsRun(record, run) {
    if (earlyHeader(record)) return true;
    if (record.type !== "session_meta") return false;
    const { id } = asObject(record.payload);
    const first = asObject(run[0]);
    // A session's record is written again when it changes. The very same one is the file, twice.
    if (id === asObject(first.payload).id) return record.timestamp === first.timestamp;
    // A fork's file goes on with a copy of its ancestors' records, their opening ones included.
    return !run.some(({ payload }) => asObject(payload).forked_from_id === id);
  },

  read(records) {
    const transcript = new Transcript(FORMAT);
    const first = asObject(records[0]);
    const meta = earlyHeader(first) ?? asObject(first.type === "session_meta" && first.payload);
    if (typeof meta.id === "string") transcript.ownId = ["codex", meta.id];
    if (typeof meta.id === "string") transcript.session = idOfSession(meta.id);
    if (meta.parent_thread_id || asObject(meta.source).subagent)
      transcript.trajectory.agent = "sub-agent";
    if (/exec|mcp|sdk/.test(`${asString(meta.source)} ${asString(meta.originator)}`))
      transcript.trajectory.headless = true;
    transcript.describe({ time: meta.timestamp ?? first.timestamp, cwd: meta.cwd });
    transcript.promptedWithin([meta.instructions, meta.base_instructions]);
    const root = rootOf(meta, records);
    if (root) transcript.family = idOfRun(["codex", root]);
    const { readItem, readEvent } = itemReader(transcript, records);
    for (const record of first.session ? [{ id: meta.id }, ...asObjects(first.items)] : records) {
      transcript.consume(record);
      const type = asName(record.type);
      const payload = isWrapped(record) ? asObject(record.payload) : record;
      // A fork gives the records that it copies new times, and most have no id.
      transcript.origin = root && `${root} ${asName(payload.call_id ?? "")}`;
      if (type === "response_item" || (record.type && payload === record)) readItem(payload);
      else if (type === "event_msg") readEvent(payload);
      else if (type === "turn_context" || type === "world_state") {
        transcript.describe({ cwd: payload.cwd });
        transcript.promptedWithin(payload);
      } else if (payload !== record && !RECORD_TYPES.includes(type) && !NO_STEP.includes(type))
        transcript.skipped++;
    }
    return transcript;
  },
};

function isWrapped({ type, payload, timestamp }: JsonObject): boolean {
  if (!isObject(payload) || typeof type !== "string") return false;
  return RECORD_TYPES.includes(type) || timestamp !== undefined;
}

function isEarlyHeader(record: JsonObject): boolean {
  const { id, timestamp, type } = record;
  const hasOwnField = "instructions" in record || "git" in record;
  return typeof id === "string" && typeof timestamp === "string" && !type && hasOwnField;
}

function earlyHeader(record: JsonObject): JsonObject | undefined {
  const header = Array.isArray(record.items) ? asObject(record.session) : record;
  return isEarlyHeader(header) ? header : undefined;
}

/** The thread that a fork's copied records first came from. Any other thread is its own. */
function rootOf(meta: JsonObject, records: readonly JsonObject[]): string | undefined {
  let root = meta.forked_from_id ?? meta.id;
  for (const { type, payload } of records) {
    const { id, forked_from_id: parent } = asObject(payload);
    if (type === "session_meta" && id === root) root = parent ?? root;
  }
  return asString(root);
}

function itemReader(
  transcript: Transcript,
  records: readonly JsonObject[],
): Record<"readItem" | "readEvent", (payload: JsonObject) => void> {
  const commands = new SlowCommands(transcript);
  const codeMode = new CodeMode(transcript, commands);
  const typedContent = withoutEnvelopes(records);
  const readOutput = (id: unknown, raw: string): void => {
    const result = codexResult(raw);
    const step = transcript.result({ id, output: result.output, failed: result.failed });
    if (result.process) step.unfinished = true;
    commands.follow(step, result);
  };
  const readItem = (item: JsonObject): void => {
    const { type, role, content } = item;
    if (role && role !== "assistant") transcript.promptedWithin(content);
    if (type === "additional_tools") transcript.describe({ tools: item.tools });
    // Codex's standing instructions are long, and the same in every run.
    if (role === "developer" || role === "system" || codeMode.readItem(item)) return;
    if (type === "agent_message") transcript.say("system", typedParts(content));
    else if (role === "user") transcript.userTurn(typedParts(typedContent(item)));
    else readResponsesItem(transcript, item, readOutput);
  };
  return { readItem, readEvent: (event) => codeMode.readEvent(event) };
}
