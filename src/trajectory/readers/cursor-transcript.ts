import { asObject, asObjects, asString, isObject, type JsonObject } from "../../text/json.js";
import { readsAsFailure, textOf } from "../content.js";
import type { EventReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { cursorQuery } from "./cursor-query.js";

const FORMAT = "cursor-transcript";
const STAMP = /<timestamp>\w{1,12}, ([^<(]{1,40})\((UTC[+\-\d:]{0,6})\)<\/timestamp>/;

/** A file in `agent-transcripts`. It has no id and no header, and as a rule no results. */
export const cursorTranscript: EventReader = {
  format: FORMAT,

  claims: (record) =>
    record.type === "turn_ended"
      ? "status" in record
      : /^(?:user|assistant|tool)$/.test(asString(record.role) ?? "") &&
        !("content" in record) &&
        isObject(record.message) &&
        "content" in record.message,

  startsRun: () => false,

  read(records) {
    const transcript = new Transcript(FORMAT);
    let hasQuery = false;
    for (const record of records) {
      // The mark at a turn's end is no part of what was said, so it identifies nothing.
      if (record.type === "turn_ended") continue;
      transcript.consume(record);
      const { content } = asObject(record.message);
      const blocks =
        typeof content === "string" ? [{ type: "text", text: content }] : asObjects(content);
      for (const block of blocks) readBlock(transcript, record.role, block);
      if (record.role !== "user") continue;
      const text = textOf(blocks.filter(({ type }) => type === "text"));
      hasQuery ||= text.includes("<user_query>");
      transcript.describe({ time: timeIn(text) });
      transcript.prompted(text);
      transcript.userTurn(cursorQuery(text));
    }
    // Cursor wraps what is typed. Without that, any program may have written these records.
    if (!hasQuery) transcript.trajectory.headless = true;
    return transcript;
  },
};

function readBlock(transcript: Transcript, role: unknown, block: JsonObject): void {
  if (block.type === "tool_use")
    transcript.call({ id: block.id, name: block.name, input: block.input });
  else if (block.type === "tool_result") {
    const output = textOf(block.content);
    const failed = typeof block.is_error === "boolean" ? block.is_error : readsAsFailure(output);
    transcript.result({ id: block.tool_use_id, name: block.name, output, failed });
  } else if (block.type === "text" && role === "assistant")
    // This stands where the model's reasoning was.
    transcript.say("assistant", textOf(block.text).replace(/^\[REDACTED\]$/gm, ""));
}

export function timeIn(turn: string): number | undefined {
  const stamp = STAMP.exec(turn);
  return stamp ? Date.parse(`${stamp[1]} ${stamp[2]}`) : undefined;
}
