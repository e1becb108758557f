import type { TextReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { consumeLines, joined, splitBefore, withoutBlanks } from "./text-blocks.js";

const FORMAT = "claude-export-text";
const BANNER = /^ ?[╭│▐▗▝✻*].{0,60}(?:Claude Code v\d|Welcome to Claude Code)/;
const BANNER_LINES = 15;
const FOLDER = /^ ?[│▘▝ ][▘▝ ]{0,200}(?:cwd: )?((?:\/|[A-Z]:\\)[^│…]{1,300}?) {0,200}(?:│|$)/;
const TYPED = /^[>❯] /;
const REPLY = /^[●⏺][\ufe0e\ufe0f]? /;
const RESULT = /^ {1,8}⎿ {0,2}/;
// All that belongs to a turn is indented, so a sign in the margin opens something else.
const OPENING = /^(?:[^\s\p{L}\p{N}]| [▐▗])/u;
const CALL = /^([A-Z][\w-]{0,60}(?: [A-Z]\w{0,30})?|[\w:. -]{1,120} \(MCP\))\(/;
const CALL_END = /\)(?: (?:timeout: [\dhms ]{1,20}|(?:Opus|Sonnet|Haiku) [\d.]{1,9}))?$/;
const FOLDED_CALLS = /^ {2}(?:Read|Ran|Listed|Searched for|Thought for) \d|\(ctrl\+\w to expand\)$/;
const SLASH_COMMAND = /^\/[\w:-]{1,60}(?:\s|$)/;
const HOOK = /^(?:Running )?(?:Pre|Post)ToolUse\b/;
const FAILURE = /^(?:Error\b|File must be read first|File not found|Invalid tool parameters)/;
const STOPPED = /^(?:Interrupted\b|User rejected |Tool use rejected|No \(tell Claude)/;
const RUNNING = /^(?:Running|Waiting)(?:…| in the background)/;
const NARROWEST_SCREEN = 60;

/** What `/export` writes, which is the screen: long commands and output are cut short in it. */
export const claudeExportText: TextReader = {
  format: FORMAT,

  quotesLogs: true,

  claims(lines) {
    const start = withoutBlanks(lines.slice(0, 100));
    const [first = ""] = start;
    const has = (pattern: RegExp): boolean => lines.some((line) => pattern.test(line));
    if (start.slice(0, BANNER_LINES).some((line) => BANNER.test(line))) return has(REPLY);
    return /^(?:[>❯●⏺]|[═=]{3}.{0,200} compacted)/.test(first) && has(REPLY) && has(RESULT);
  },

  // The banner comes again after a compaction, so it opens no other run.
  read(all) {
    const transcript = new Transcript(FORMAT);
    const lines = withoutBlanks(all).map((line) => line.trimEnd());
    const firstTurn = lines.findIndex((line) => TYPED.test(line) || REPLY.test(line));
    for (const line of lines.slice(0, Math.min(firstTurn, BANNER_LINES)))
      transcript.describe({ cwd: FOLDER.exec(line)?.[1] });
    const blocks = splitBefore(lines, (line) => OPENING.test(line));
    for (const [at, block] of blocks.entries()) {
      consumeLines(transcript, block);
      const [first = ""] = block;
      // Between two rules is the box for the next prompt, which shows a suggestion.
      const isUnsent = [at - 1, at + 1].every((beside) => blocks[beside]?.[0]?.startsWith("───"));
      if (REPLY.test(first)) readReply(transcript, block);
      else if (TYPED.test(first) && !isUnsent) readTyped(transcript, block);
    }
    return transcript;
  },
};

function readTyped(transcript: Transcript, block: readonly string[]): void {
  const end = block.findIndex(
    (line, at) =>
      at > 0 && (!line.startsWith("  ") || RESULT.test(line) || FOLDED_CALLS.test(line)),
  );
  const text = unwrapped(block.slice(0, end < 0 ? undefined : end).map((line) => line.slice(2)));
  if (!SLASH_COMMAND.test(text)) transcript.userTurn(text);
}

function readReply(transcript: Transcript, block: readonly string[]): void {
  const [head = [], ...results] = splitBefore(block, (line) => RESULT.test(line));
  const lines = head.map((line, at) => line.replace(at === 0 ? REPLY : /^ {2}/, ""));
  const text = joined(lines.map((line) => line.replace(/^ {4}/, "")));
  const [opening, name] = CALL.exec(text) ?? [];
  const ending = CALL_END.exec(text.slice(-40))?.[0];
  if (!opening || !(ending || results.length > 0)) {
    transcript.say("assistant", joined(lines));
    return;
  }
  const input = text.slice(opening.length, text.length - (ending?.length ?? 0));
  // Results stand with their calls, so a call that has none must not get the next one's.
  const id = transcript.trajectory.steps.length;
  transcript.call({ id, name, input: unwrappedCommand(input) });
  const printed = results
    .map((part) => joined(part.map((line) => line.replace(RESULT, "").replace(/^ {1,5}/, ""))))
    .filter((part) => !HOOK.test(part));
  const [first] = printed;
  if (first === undefined || RUNNING.test(first)) return;
  const isStopped = printed.some((part) => STOPPED.test(part));
  const output = joined(printed)
    .replace(/^Error: (?=Exit code)/, "")
    .replace(/^\(No (?:content|output)\)$/, "");
  const step = transcript.result({
    id,
    output: isStopped ? "Interrupted by user" : output,
    failed: isStopped || FAILURE.test(first),
  });
  // Half a command must not be taught as the one that worked.
  if (!step.failed && input.endsWith("…")) step.unfinished = true;
}

/** Joins the lines that the screen's edge broke, or a rule would end in mid-sentence. */
function unwrapped(lines: readonly string[]): string {
  const width = lines.reduce((most, { length }) => Math.max(most, length), NARROWEST_SCREEN);
  const goesOn = (line: string, next: string): boolean =>
    line.length + 1 + next.trimStart().search(/ |$/) >= width &&
    !/[.:!?]$/.test(line) &&
    !/^(?: {2}|[-*$>#`] |```|\d{1,3}[.)] |\w{1,40}: )/.test(next);
  return lines
    .map((line, at) => {
      if (at === 0) return line;
      return goesOn(lines[at - 1] ?? "", line) ? ` ${line.trimStart()}` : `\n${line}`;
    })
    .join("");
}

function unwrappedCommand(command: string): string {
  const [first = "", ...rest] = command.split("\n");
  const isWrapped = first.length >= NARROWEST_SCREEN && !/\\$|<</.test(first);
  return isWrapped ? [first, ...rest.map((line) => line.trim())].join(" ") : command;
}
