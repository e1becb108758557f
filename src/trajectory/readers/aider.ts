import type { TextReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { hasSpeakers } from "./plain-text.js";
import { consumeLines, joined, splitBefore, withoutBlanks } from "./text-blocks.js";

const FORMAT = "aider";
const SESSION = /^# aider chat started at \d{4}-/;
const STARTED = /^# aider chat started at ([\d-]{10} [\d:]{8})/;
// Aider prints this only when it is started below the repository's root.
const FOLDER = /^> Cur working dir: (.{1,1000})$/;
const TYPED = /^####(?: |$)/;
const PRINTED = /^>(?: |$)/;
const COMMAND = /^(?:\/[a-z-]{1,30}(?:\s|$)|!)/;
// What follows these commands goes to the model as a request.
const REQUEST = /^\/(?:ask|code|architect|context) +(?=\S)/;

type LineKind = "header" | "request" | "command" | "aider" | "model";

/** `.aider.chat.history.md`. Sessions have no id: several can start in the same second. */
export const aider: TextReader = {
  format: FORMAT,

  opening: SESSION,

  claims(lines) {
    const at = lines.findIndex((line) => SESSION.test(line));
    if (at < 0) return false;
    // The tail of a history starts in the middle of a session.
    const above = withoutBlanks(lines.slice(0, at));
    return above.length === 0 || (!hasSpeakers(above) && PRINTED.test(above.at(-1) ?? ""));
  },

  read(lines) {
    const sessions = splitBefore(withoutBlanks(lines), (line) => SESSION.test(line));
    return sessions.map(readSession).filter(({ trajectory }) => trajectory.task !== undefined);
  },
};

function readSession(lines: readonly string[]): Transcript {
  const transcript = new Transcript(FORMAT);
  transcript.describe({
    time: STARTED.exec(lines[0] ?? "")?.[1],
    cwd: lines.map((line) => FOLDER.exec(line)?.[1]?.trim()).find(Boolean),
  });
  const kinds = kindsOf(lines);
  const opens = (line: string, at: number): boolean =>
    kinds[at] !== kinds[at - 1] || (kinds[at] === "request" && REQUEST.test(typed(line)));
  let at = 0;
  for (const block of splitBefore(lines, opens)) {
    const kind = kinds[at];
    at += block.length;
    consumeLines(transcript, block);
    if (kind === "request") transcript.userTurn(joined(block.map(typed)).replace(REQUEST, ""));
    else if (kind === "command") transcript.say("system", joined(block.map(typed)));
    else if (kind === "aider") transcript.say("system", joined(block.map((line) => line.slice(2))));
    else if (kind === "model") transcript.say("assistant", joined(block));
  }
  return transcript;
}

function typed(line: string): string {
  const text = line.slice("#### ".length).trimEnd();
  return text === "<blank>" ? "" : text;
}

/**
 * The model's headings start with `#### ` too, but lack the two spaces that end aider's lines.
 * Where an editor has trimmed those, a heading is told by standing inside the model's reply.
 */
function kindsOf(lines: readonly string[]): LineKind[] {
  const trimmed = !lines.some(
    (line) => (TYPED.test(line) || PRINTED.test(line)) && line.endsWith("  "),
  );
  const kindOf = (line: string, at: number, previous: LineKind | undefined): LineKind => {
    if (SESSION.test(line)) return "header";
    if (PRINTED.test(line)) return "aider";
    if (!TYPED.test(line)) return "model";
    const text = typed(line);
    if (COMMAND.test(text) && !REQUEST.test(text)) return "command";
    // The last line loses its spaces when only the end of the file is trimmed.
    const byPlace = trimmed || at === lines.length - 1;
    return line.endsWith("  ") || (byPlace && previous !== "model") ? "request" : "model";
  };
  const kinds: LineKind[] = [];
  for (const [at, line] of lines.entries()) kinds.push(kindOf(line, at, kinds.at(-1)));
  return kinds;
}
