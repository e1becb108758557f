import {
  asName,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../text/json.js";
import type { EventReader } from "../reader.js";
import type { ToolStep } from "../trajectory.js";
import { Transcript } from "../transcript.js";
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
const HARNESS_FAILURE =
  /^(?:failed to parse function arguments|failed in sandbox|execution error|unsupported call|\w+ (?:verification )?failed\b|(?:exec command|patch) rejected|aborted by user)/;
const HEADER = /^((?:Command|Chunk ID|Wall time|Exit code)[\s\S]*?)\nOutput:\n?/;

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
    if (meta.parent_thread_id || asObject(meta.source).subagent)
      transcript.trajectory.agent = "sub-agent";
    if (/exec|mcp|sdk/.test(`${asString(meta.source)} ${asString(meta.originator)}`))
      transcript.trajectory.headless = true;
    const running = new Map<string, ToolStep>();
    const readItem = (item: JsonObject): void => {
      // Codex's standing instructions are long, and the same in every run.
      if (item.role === "developer" || item.role === "system") return;
      readResponsesItem(transcript, item, (id, raw) => readOutput(transcript, id, raw, running));
    };
    for (const record of first.session ? [{ id: meta.id }, ...asObjects(first.items)] : records) {
      transcript.consume(record);
      // Events only repeat what the response items hold.
      if (record.type === "response_item") readItem(asObject(record.payload));
      else if (!isWrapped(record)) {
        if (record.type) readItem(record);
      } else if (!RECORD_TYPES.includes(asName(record.type))) transcript.skipped++;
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

function readOutput(
  transcript: Transcript,
  id: unknown,
  raw: string,
  running: Map<string, ToolStep>,
): void {
  const json = asObject(raw.startsWith("{") ? parseIfJson(raw) : undefined);
  const [whole = "", header = ""] = HEADER.exec(raw) ?? [];
  const code = Number(
    /^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(header)?.[1] ??
      asName(asObject(json.metadata).exit_code ?? 0),
  );
  const output = (json.metadata ? asString(json.output) : undefined) ?? raw.slice(whole.length);
  const failed = code !== 0 || HARNESS_FAILURE.test(raw);
  const process = /^Process running with session ID (\d+)/m.exec(header)?.[1];
  const step = transcript.result({ id, output, failed });
  const polled =
    step.name === "write_stdin" ? asObject(parseIfJson(step.input)).session_id : undefined;
  const command = header ? running.get(asName(polled)) : undefined;
  if (command) {
    // A slow command's verdict comes in a later poll, and belongs to the command.
    Object.assign(command, {
      output: `${command.output}${step.output}`,
      failed,
      unfinished: process ? true : undefined,
    });
    Object.assign(step, { output: "", failed: false });
    transcript.touch(command);
  } else if (process) {
    step.unfinished = true;
    running.set(process, step);
  }
}
