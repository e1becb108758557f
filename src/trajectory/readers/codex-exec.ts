import { asName, asObject, asString, isObject, type JsonObject } from "../../text/json.js";
import { textOf } from "../content.js";
import { idOfSession } from "../given.js";
import type { EventReader } from "../reader.js";
import { type Call, Transcript } from "../transcript.js";

const FORMAT = "codex-exec";
const ITEM_EVENT = /^item\.(?:started|updated|completed)$/;
const SHELL_WRAPPER = /^(?:\S{0,200}\/)?(?:ba|z|da)?sh -l?c /;

/** What `codex exec --json` prints. */
export const codexExec: EventReader = {
  format: FORMAT,

  claims: (record) =>
    opensThread(record) || (ITEM_EVENT.test(asName(record.type)) && isObject(record.item)),

  continues: ({ type }) => /^(?:thread|turn|item)\.|^error$/.test(asName(type)),

  startsRun: opensThread,

  // `resume` prints the same thread id above other turns, so a run is known by its content.
  read(records) {
    const transcript = new Transcript(FORMAT);
    const { trajectory } = transcript;
    const open = new Set<unknown>();
    const opening = records.find(opensThread);
    if (opening) transcript.session = idOfSession(asName(opening.thread_id ?? opening.session_id));
    for (const record of records) {
      transcript.consume(record);
      const type = asName(record.type);
      if (ITEM_EVENT.test(type))
        readItem(transcript, asObject(record.item), type === "item.completed", open);
      else if (type === "turn.started") trajectory.outcome = undefined;
      else if (type === "turn.completed") trajectory.outcome = { status: type };
      else if (type === "turn.failed") {
        transcript.say("system", asObject(record.error).message);
        trajectory.outcome = { success: false, status: type };
      }
      // An `error` may be only a retry. One that ends the turn comes again as `turn.failed`.
      else if (type !== "error" && !opensThread(record)) transcript.skipped++;
    }
    return transcript;
  },
};

function opensThread({ type, thread_id, session_id }: JsonObject): boolean {
  if (type === "session.created") return typeof session_id === "string";
  return type === "thread.started" && typeof thread_id === "string";
}

function readItem(
  transcript: Transcript,
  item: JsonObject,
  completed: boolean,
  open: Set<unknown>,
): void {
  const { id, status, exit_code, error } = item;
  const kind = asName(item.type ?? item.item_type);
  const call = callIn(kind, item);
  if (!call) {
    if (!completed) return;
    if (/^(?:agent_message|assistant_message|plan)$/.test(kind))
      transcript.say("assistant", item.text);
    else if (!/^(?:reasoning|todo_list|error)$/.test(kind)) transcript.skipped++;
    return;
  }
  // A search's query is empty until it has run.
  if (kind === "web_search" && !completed) return;
  if (!open.has(id)) transcript.call({ id, ...call });
  open.add(id);
  if (!completed || status === "in_progress") return;
  open.delete(id);
  const output =
    item.aggregated_output ??
    asObject(error).message ??
    asObject(item.result).content ??
    item.agents_states;
  const failed = status === "failed" || status === "declined" || Boolean(exit_code);
  transcript.result({ id, output: textOf(output), failed });
}

function callIn(kind: string, item: JsonObject): Call | undefined {
  switch (kind) {
    case "command_execution":
      return { name: kind, input: withoutShell(asString(item.command) ?? "") };
    case "file_change":
      return { name: kind, input: item.changes };
    case "web_search":
      return { name: kind, input: item.query };
    case "mcp_tool_call":
      return { name: `${textOf(item.server)}.${textOf(item.tool)}`, input: item.arguments };
    case "collab_tool_call":
      return { name: item.tool, input: item.prompt ?? "" };
    default:
      return undefined;
  }
}

/** The command as the model wrote it, before Codex quoted it for `bash -lc`. */
function withoutShell(line: string): string {
  const start = SHELL_WRAPPER.exec(line)?.[0].length;
  if (start === undefined) return line;
  const command: string[] = [];
  let quote = "";
  for (let at = start; at < line.length; at++) {
    const char = line.charAt(at);
    if (char === quote) quote = "";
    else if (!quote && char === " ") return line;
    else if (!quote && (char === "'" || char === '"')) quote = char;
    else if (char === "\\" && (!quote || (quote === '"' && /["$`\\]/.test(line.charAt(at + 1)))))
      command.push(line.charAt(++at));
    else command.push(char);
  }
  return quote ? line : command.join("");
}
