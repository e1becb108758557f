import { readsAsFailure } from "../content.js";
import type { TextReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { hasSpeakers } from "./plain-text.js";
import { isEditorRefusal } from "./swe-agent-editor.js";
import { consumeLines, joined, splitBefore, withoutBlanks } from "./text-blocks.js";

const FORMAT = "plain-text";
// A log file stamps each entry. The terminal shows only its level, and indents the lines below.
const STAMPED =
  /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} (?:- )?[A-Z]{4,8} (?:- (?:[\w.-]{1,80} - )?)?/;
const LEVELLED = /^(?:[^\s\w]{1,4} {1,2})?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL) {1,8}/;
const MARKER = /^(?:🤖 (MODEL INPUT)|💭 (THOUGHT)|🎬 (ACTION))(?: \([\w -]{1,60}\))?$/u;
const RUN_START =
  /^(?:📙 Arguments:|\S{0,3} {0,2}Beginning task \d|Setting up agent for instance)/u;
const PROMPT_LINE = /^(?:\(Open file: |\(Current directory: |bash-\$$)/;

/** What SWE-agent prints as it runs, or writes to its log file. */
export const sweAgentConsole: TextReader = {
  format: FORMAT,

  opening: /^[\d ,:-]{0,30}INFO {1,8}📙 Arguments:/u,

  claims(lines) {
    const at = lines.findIndex(
      (line) => entryPattern(line).test(line) && markerOf(line, entryPattern(line)),
    );
    return at >= 0 && !hasSpeakers(lines.slice(0, at));
  },

  read(all) {
    const lines = withoutBlanks(all);
    const entry = entryPattern(lines.find((line) => markerOf(line, entryPattern(line))) ?? "");
    const opens = (line: string): boolean =>
      entry.test(line) && RUN_START.test(line.replace(entry, ""));
    return splitBefore(lines, opens).map((run) => readRun(run, entry));
  },
};

function entryPattern(line: string): RegExp {
  return STAMPED.test(line) ? STAMPED : LEVELLED;
}

/** Since version 1, a thought and its action share one entry, so a marker may stand alone. */
function markerOf(line: string, entry: RegExp): string | undefined {
  return MARKER.exec(line.replace(entry, "").trim())?.slice(1).find(Boolean);
}

function readRun(lines: readonly string[], entry: RegExp): Transcript {
  const transcript = new Transcript(FORMAT);
  transcript.describe({ time: lines.find((line) => STAMPED.test(line))?.slice(0, 19) });
  let waiting: number | undefined;
  const blocks = splitBefore(lines, (line) => markerOf(line, entry) !== undefined);
  for (const [at, block] of blocks.entries()) {
    consumeLines(transcript, block);
    const marker = markerOf(block[0] ?? "", entry);
    const text = bodyOf(block.slice(1), entry);
    for (const line of block)
      if (/^\s{0,80}\(Current directory: /.test(line))
        transcript.describe({ cwd: line.trim().slice("(Current directory: ".length, -1) });
    if (marker === "THOUGHT") transcript.say("assistant", text);
    else if (marker === "ACTION") {
      transcript.call({ id: at, name: "bash", input: text });
      waiting = at;
    } else if (marker && waiting !== undefined) {
      const output = text.replace(/^OBSERVATION:\s*/i, "");
      const failed = readsAsFailure(output) || isEditorRefusal(output);
      transcript.result({ id: waiting, output, failed });
      waiting = undefined;
    } else if (marker) {
      const issue = transcript.trajectory.task === undefined ? issueIn(text) : undefined;
      transcript.prompted(text);
      if (issue) transcript.userTurn(issue);
      else transcript.say("system", text);
    }
  }
  return transcript;
}

/** Up to the next entry. A program's own log lines look the same, but come above the prompt. */
function bodyOf(lines: readonly string[], entry: RegExp): string {
  const prompt = lines.findIndex((line) => line.trim() === "bash-$");
  const end = prompt >= 0 ? prompt : lines.findIndex((line) => entry.test(line));
  const body = end < 0 ? lines : lines.slice(0, end);
  const indent = body.reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  const flush = entry === LEVELLED ? body.map((line) => line.slice(indent)) : body;
  return joined(flush.filter((line) => !PROMPT_LINE.test(line)));
}

/** The task, without the template around it. */
function issueIn(prompt: string): string | undefined {
  const opening = /^(?:ISSUE:|<pr_description>)$/m.exec(prompt);
  if (!opening) return undefined;
  const rest = prompt.slice(opening.index + opening[0].length);
  const end = rest.lastIndexOf(opening[0] === "ISSUE:" ? "\nINSTRUCTIONS:" : "</pr_description>");
  return end < 0 ? rest : rest.slice(0, end);
}
