import { asObjects, asString, type JsonObject } from "../../text/json.js";
import { stripEscapeCodes } from "../../text/plain.js";
import { textOf } from "../content.js";
import { withoutHarnessBlocks } from "../harness.js";
import type { DocumentReader } from "../reader.js";
import type { ToolStep } from "../trajectory.js";
import { Transcript } from "../transcript.js";
import { bareResult, environmentIn, splitWords, xmlCalls } from "./roo-cline-text.js";

const FORMAT = "roo-cline";
// A log's own results name its other tools.
const COMMON_TOOLS =
  `execute_command read_file write_to_file replace_in_file apply_diff search_files
  list_files use_mcp_tool browser_action ask_followup_question attempt_completion plan_mode_respond
  new_task switch_mode update_todo_list`.split(/\s+/);
const ANSWERED_BY_USER = /^(?:ask_followup_question|attempt_completion|plan_mode_respon(?:d|se))$/;
const OPENS_WITH_WORDS = /^<(?:task|user_message)>/;
const RESULT_HEADING = /^\[([a-z]\w{0,60})(?: [\s\S]*?)?\] Result:/;

interface WaitingCall {
  id: string;
  step: ToolStep;
}

/** `api_conversation_history.json`, as Cline and Roo Code keep it for each task. */
export const rooCline: DocumentReader = {
  format: FORMAT,

  claims(document) {
    const messages = asObjects(document.messages);
    const turns = messages.filter(({ role }) => role === "user");
    // With these, it is a request that was translated for another provider.
    if (!turns[0] || messages.some(({ role }) => role === "tool")) return false;
    const hasBlock = (turn: JsonObject, pattern: RegExp): boolean =>
      textsOf(turn).some((text) => pattern.test(text));
    const signs = [
      hasBlock(turns[0], OPENS_WITH_WORDS),
      typeof turns[0].ts === "number",
      turns.some((turn) => hasBlock(turn, /^<environment_details>/m)),
      turns.some((turn) => hasBlock(turn, RESULT_HEADING)),
    ];
    return signs.filter(Boolean).length >= 2;
  },

  read(document) {
    const transcript = new Transcript(FORMAT);
    const messages = asObjects(document.messages);
    const headings = messages.flatMap(textsOf).map((text) => RESULT_HEADING.exec(text)?.[1] ?? "");
    const tools = new Set([...COMMON_TOOLS, ...headings]);
    // Condensing rewrites the file but keeps its first message, timed to the millisecond.
    const [first] = messages;
    if (typeof first?.ts === "number")
      transcript.ownId = [FORMAT, String(first.ts), textsOf(first)[0] ?? ""];
    let calls = new Map<unknown, WaitingCall>();
    for (const [turn, message] of messages.entries()) {
      const { role, content, ts } = message;
      // Condensing also adds marks to old messages.
      transcript.consume({ role, content, ts });
      transcript.describe({ time: ts });
      if (role === "user" || role === "system") readContext(transcript, message);
      if (message.isSummary || message.isTruncationMarker) continue;
      if (role === "assistant") calls = readReply(transcript, message, turn, tools);
      else if (role === "user") readUserTurn(transcript, message, calls);
      else if (role !== "system" && message.type !== "reasoning") transcript.skipped++;
    }
    return transcript;
  },
};

function blocksOf({ content }: JsonObject): JsonObject[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : asObjects(content);
}

function textsOf(message: JsonObject): string[] {
  return blocksOf(message).map(({ text }) => asString(text) ?? "");
}

function readContext(transcript: Transcript, message: JsonObject): void {
  for (const text of textsOf(message)) {
    const details = text.search(/^<environment_details>/m);
    if (details >= 0) transcript.describe(environmentIn(text.slice(details)));
    if (message.role === "system" || OPENS_WITH_WORDS.test(text)) transcript.prompted(text);
  }
}

/** Returns the calls under what their results go by: an id if native, else the tool's name. */
function readReply(
  transcript: Transcript,
  message: JsonObject,
  turn: number,
  tools: ReadonlySet<string>,
): Map<unknown, WaitingCall> {
  const calls = new Map<unknown, WaitingCall>();
  let count = 0;
  const add = (name: unknown, input: unknown, nativeId?: unknown): void => {
    const id = `${turn}.${count++}`;
    const call = { id, step: transcript.call({ id, name, input }) };
    if (nativeId) calls.set(nativeId, call);
    // Of several XML calls in one reply, only the first is run.
    if (!calls.has(name)) calls.set(name, call);
  };
  const blocks = blocksOf(message);
  const isNative = blocks.some(({ type }) => type === "tool_use");
  for (const block of blocks) {
    if (block.type === "tool_use") add(block.name, block.input, block.id);
    else if (block.type === "text") {
      const reply = xmlCalls(textOf(block.text), isNative ? new Set() : tools);
      transcript.say("assistant", reply.prose);
      for (const { name, input } of reply.calls) add(name, input);
    }
  }
  return calls;
}

function readUserTurn(
  transcript: Transcript,
  turn: JsonObject,
  calls: Map<unknown, WaitingCall>,
): void {
  /** The tool whose heading stood alone in the block before. */
  let announced: string | undefined;
  for (const block of blocksOf(turn)) {
    const isNative = block.type === "tool_result";
    if (!isNative && block.type !== "text") continue;
    const raw = textOf(isNative ? block.content : block.text).trim();
    const [heading = "", named] = (!announced && RESULT_HEADING.exec(raw)) || [];
    const text = raw.slice(heading.length).trim();
    const tool = announced ?? named;
    announced = isNative || text ? undefined : named;
    if (announced) continue;
    if (isNative || tool) {
      const call = calls.get(isNative ? block.tool_use_id : tool);
      readResult(transcript, call, call?.step.name ?? tool ?? "", text, block.is_error === true);
    } else transcript.userTurn(splitWords(text, true).words);
  }
}

function readResult(
  transcript: Transcript,
  call: WaitingCall | undefined,
  tool: string,
  text: string,
  isError: boolean,
): void {
  // An MCP server's reply is passed on as it is, and could pose as the user's approval.
  const { words, rest } =
    /mcp/.test(tool) && !/^(?:The user |\{"status":")denied/.test(text)
      ? { words: undefined, rest: text }
      : splitWords(text, ANSWERED_BY_USER.test(tool));
  const { output, failed, running } = bareResult(tool, withoutHarnessBlocks(rest).trim());
  // Its call went into a summary.
  if (!call) transcript.say("system", output);
  else if (call.step.output === undefined)
    transcript.result({ id: call.id, output, failed: failed || isError });
  else {
    // An approval, an error or a subtask's summary can be a second result.
    const more = stripEscapeCodes(output).trim();
    call.step.output =
      call.step.output && more ? `${call.step.output}\n${more}` : call.step.output || more;
    call.step.failed ||= failed || isError;
    transcript.touch(call.step);
  }
  if (call && running) call.step.unfinished = true;
  transcript.userTurn(words);
}
