import { idOfSession } from "../given.js";
import type { TextReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { hasSpeakers } from "./plain-text.js";
import { consumeLines, joined, splitBefore, withoutBlanks } from "./text-blocks.js";

const FORMAT = "plain-text";
// Early versions put the time before each block.
const STAMP = /^\[\d{4}-\d\d-\d\dT[\d:]{8}\] /;
const EXEC_END = / (?:succeeded|exited (-?\d{1,10})|(declined)) in \d[\dms. ]{0,20}:$/;
const PATCH_END = /^(?:apply_patch\(auto_approved=|patch: (?:completed|failed|declined)$)/;
const TOOL_START = /^tool ([\w.-]{1,200})\((.*)\)$/s;
const TOOL_END = /^([\w.-]{1,200})\(.*\) (?:success|(failed)) in \d[\dms. ]{0,20}:$/s;
const SHELL = /^\S{0,100}sh -l?c /;
const WARNING = /^(?:warning|deprecated): /;
const NOISE =
  /^(?:thinking$|tokens used(?:$|: )|hook: [A-Z]\w{1,30}(?: \w{1,20})?$|mcp(?: startup)?: |Plan update$|turn diff:?$|file update:?$|apply patch$)/;

type BlockKind = "user" | "codex" | "exec" | "result" | "tool" | "tool-result" | "patch" | "noise";

/** What `codex exec` prints without `--json`. */
export const codexConsole: TextReader = {
  format: FORMAT,

  opening: /^(?:\[[\dT:-]{19}\] )?OpenAI Codex v\d/,

  claims(all) {
    const lines = withoutBlanks(all.slice(0, 100));
    const at = lines.findIndex((_, index) => opensSession(lines, index));
    return at >= 0 && !hasSpeakers(lines.slice(0, at));
  },

  read(all) {
    const lines = withoutBlanks(all).map((line) => line.trimEnd());
    return splitBefore(lines, (_, at) => opensSession(lines, at)).map(readSession);
  },
};

function opensSession(lines: readonly string[], at: number): boolean {
  const title = lines[at]?.replace(STAMP, "") ?? "";
  return /^OpenAI Codex v\d/.test(title) && lines[at + 1]?.trim() === "--------";
}

/** The " in /some/path" that follows a command, or nothing. */
function directoryIn(command: string): string {
  return / in (?:\/|[A-Z]:\\)[^\n'"]*$/.exec(command.slice(-500))?.[0] ?? "";
}

/** Some versions print how a command ended on the command's own line. */
function withEndApart(line: string): string[] {
  const at = STAMP.test(line) ? -1 : line.search(EXEC_END);
  const command = line.slice(0, Math.max(0, at));
  return directoryIn(command) ? [command, line.slice(at)] : [line];
}

function readSession(printed: readonly string[]): Transcript {
  const transcript = new Transcript(FORMAT);
  const pieces = printed.map(withEndApart);
  const lines = pieces.flat();
  // The digest is of the lines as they were printed, however they are cut for reading.
  const raw = pieces.flatMap((cut, at) => (cut.length > 1 ? ["", printed[at] ?? ""] : cut));
  const kinds = kindsOf(lines);
  let at = 0;
  for (const block of splitBefore(lines, (_, index) => kinds[index] !== undefined)) {
    consumeLines(transcript, raw.slice(at, at + block.length));
    if (at === 0) {
      const id = block.map((line) => /^session id: (\S+)$/.exec(line)?.[1]).find(Boolean);
      if (id) transcript.ownId = ["codex-console", id];
      if (id) transcript.session = idOfSession(id);
      transcript.describe({
        time: STAMP.exec(block[0] ?? "")?.[0].slice(1, -2),
        cwd: block.map((line) => /^workdir: (.+)$/.exec(line)?.[1]).find(Boolean),
      });
    }
    readBlock(transcript, kinds[at], block);
    at += block.length;
  }
  return transcript;
}

/** The kind of block that each line opens, if any. Output is not quoted, so place matters. */
function kindsOf(lines: readonly string[]): (BlockKind | undefined)[] {
  let current: BlockKind | undefined;
  let running = 0;
  const kindOf = (raw: string, next: string): BlockKind | undefined => {
    const line = raw.replace(STAMP, "");
    // There is one prompt, and it follows the settings.
    if (!current) return line === "user" || line === "User instructions:" ? "user" : undefined;
    if (line === "codex") return "codex";
    if (line === "exec" && (SHELL.test(next) || directoryIn(next))) return "exec";
    if (line.startsWith("exec ") && line !== raw) return "exec";
    if (PATCH_END.test(line)) return "patch";
    if (TOOL_START.test(line)) return "tool";
    if (TOOL_END.test(line)) return "tool-result";
    if (running > 0 && EXEC_END.test(line)) return "result";
    // A prompt may quote a warning too, but Codex's own come just before the next block.
    const isWarning =
      current === "user" &&
      WARNING.test(line) &&
      (next === "codex" || NOISE.test(next) || WARNING.test(next));
    return isWarning || NOISE.test(line) ? "noise" : undefined;
  };
  return lines.map((line, at) => {
    const kind = kindOf(line, lines[at + 1] ?? "");
    current = kind ?? current;
    if (kind === "exec") running++;
    else if (kind === "result") running--;
    return kind;
  });
}

function readBlock(
  transcript: Transcript,
  kind: BlockKind | undefined,
  block: readonly string[],
): void {
  const first = block[0]?.replace(STAMP, "") ?? "";
  const output = joined(block.slice(1));
  if (kind === "user") transcript.userTurn(output);
  else if (kind === "codex") transcript.say("assistant", output);
  else if (kind === "exec")
    transcript.call({ name: "shell", input: commandOf(joined([first.slice(5), output])) });
  else if (kind === "result") transcript.result({ output, failed: endedBadly(first) });
  else if (kind === "patch") {
    const failed = endedBadly(first) || /^patch: (?:failed|declined)/.test(first);
    transcript.result({ id: "patch", name: "apply_patch", output, failed });
  } else if (kind === "tool") {
    const [, name, input] = TOOL_START.exec(first) ?? [];
    transcript.call({ id: name, name, input });
  } else if (kind === "tool-result") {
    const [, name, failed] = TOOL_END.exec(first) ?? [];
    transcript.result({ id: name, name, output, failed: failed !== undefined });
  }
}

function endedBadly(line: string): boolean {
  const [, code = "0", refusal] = EXEC_END.exec(line) ?? [];
  return code !== "0" || refusal !== undefined;
}

/** The command as the model wrote it, without the shell and the quoting that Codex adds. */
function commandOf(printed: string): string {
  const line = printed.slice(0, printed.length - directoryIn(printed).length);
  const shell = SHELL.exec(line);
  if (!shell) return line;
  let quote = "";
  return line.slice(shell[0].length).replace(/\\[\\"$`']|['"]/g, (token) => {
    if (quote === "'" && token === "\\'") {
      quote = "";
      return "\\";
    }
    if (token.length === 2) return quote === "'" ? token : token.slice(1);
    if (quote && quote !== token) return token;
    quote = quote ? "" : token;
    return "";
  });
}
