import { asObjects, asString } from "../text/json.js";
import { anyOf } from "../text/plain.js";
import { withoutRendered } from "../text/rendered.js";
import { isTextBlock } from "./content.js";

// Agents put these in the user's turn, around text that the user never typed.
const HARNESS_TAG =
  /<(system[-_]reminder|command-(?:name|message|args)|local-command-\w+|bash-(?:input|stdout|stderr)|ide_\w+|task-notification|[\w-]{1,30}-hook|environment_(?:context|details)|user_(?:instructions|shell_command|action)|turn_aborted|subagent_notification|subagents|hook_(?:context|prompt)|session_context|state_snapshot|(?:teammate|cross-session)-message|skill|recommended_plugins|goal_context|codex_\w{1,40}|realtime_delegation|heartbeat|in-app-browser-context|fork-boilerplate|INSTRUCTIONS|EXTRA_INFO)(?: [^>\n]{0,200})?>/g;

const HARNESS_TURN = anyOf(
  /\[Request interrupted/,
  /Caveat: The messages below were generated/,
  /This session is being continued from a previous conversation/,
  /Another language model started to solve this problem/,
  /# AGENTS\.md instructions/,
  /^\w+ hook feedback:/,
  /<\/?image(?: name=[^>\n]*)?>$/,
  /Warning: (?:apply_patch was requested via|The maximum number of unified exec|Your account was flagged)/,
  /Tool loaded\.(?![\s\S])/,
  /This is the Gemini CLI\. We are setting up/,
  /System: Please continue\.$/,
  /A new session was started via \/new/,
  /###STOP###$/,
);

// Claude Code adds one of these lines below the tag that says a background task has ended.
const AFTER_NOTIFICATION =
  /(?<=<\/task-notification>)\s{0,20}(?:Read the output file to retrieve the result|Full transcript available at): .{0,1000}/g;

// What stands in the place of a result, marked as an error, when a call was never started.
const CANCELLATION =
  /^(?:<tool_use_error>)?(?:Error: )?(?:Sibling tool call errored|Cancelled: parallel tool call |Streaming fallback - tool execution discarded|Skipped due to queued user message)/;

// Codex's editor and desktop clients list open files above what was typed.
const EDITOR_CONTEXT = /^# (?:Context from my IDE setup|Files mentioned by the user):/;
const REQUEST_HEADING = /^## My request(?: for Codex)?:/m;

// A call that the user turned down is logged as an error, with their reason inside it.
const REFUSAL = /^(?:Error: )?The user (?:doesn't want to|rejected permission) /;
const REASON = /To tell you how to proceed, the user said:|with the following feedback:/;

/** Takes out the blocks that the harness added to a turn or a result. */
export function withoutHarnessBlocks(text: string): string {
  if (!text.includes("</")) return text;
  const unclosed = new Set<string>();
  let kept = "";
  let at = 0;
  for (const { 1: tag = "", index } of text.matchAll(HARNESS_TAG)) {
    if (index < at || unclosed.has(tag)) continue;
    const closing = text.indexOf(`</${tag}>`, index);
    if (closing < 0) unclosed.add(tag);
    else {
      kept += text.slice(at, index);
      at = closing + tag.length + 3;
    }
  }
  return kept + text.slice(at);
}

/** What a person typed in a turn that the log gives to the user. Empty if they typed none of it. */
export function usersOwnWords(turn: string): string {
  const unwrapped = withoutHarnessBlocks(turn.replace(AFTER_NOTIFICATION, ""));
  const text = withoutEditorContext(withoutRendered(unwrapped).trim());
  return HARNESS_TURN.exec(text.slice(0, 200))?.index === 0 || isDressedResult(text) ? "" : text;
}

/** Models with no tool role are handed each result as a user turn. */
export function isDressedResult(turn: string): boolean {
  return /^(?:<(?:tool_(?:response|result|output)s?|function_(?:results?|response)|observation)\b|(?:observation|tool (?:result|response|output)|execution result)(?: \d+| of [^:\n]{1,60})?:)/i.test(
    turn.trimStart(),
  );
}

function withoutEditorContext(text: string): string {
  const heading = EDITOR_CONTEXT.test(text) ? REQUEST_HEADING.exec(text) : null;
  return heading ? text.slice(heading.index + heading[0].length).trim() : text;
}

/** What a person typed in a turn of several parts, any of which may be the harness's. */
export function typedParts(parts: unknown): string {
  return asObjects(parts)
    .filter(isTextBlock)
    .map(({ text }) => usersOwnWords(asString(text) ?? ""))
    .filter(Boolean)
    .join("\n");
}

/** A command such as `/clear`, which speaks to the harness and not to the agent. */
export function isSlashCommand(turn: string): boolean {
  return /^\/[\w:-]{1,60}$/.test(turn.trim());
}

export function isCancellation(error: string): boolean {
  return CANCELLATION.test(error);
}

/** A failed call's error, and the user's reason if it was they who turned the call down. */
export function splitRefusal(error: string): [error: string, reason?: string] {
  const marker = REFUSAL.test(error) ? REASON.exec(error) : null;
  if (!marker) return [error];
  return [error.slice(0, marker.index).trim(), error.slice(marker.index + marker[0].length)];
}
