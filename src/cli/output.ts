import { isAceError, isExpected, isSystemError, withRemedy } from "../errors.js";
import type { HintOptions } from "../system/hint.js";
import { inertJson, visible } from "../text/plain.js";

const CLEAR_LINE = "\r\x1b[K";
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the codes that it finds
const OWN_COLOURS = /(\x1b\[(?:[12]|22|3[1-69])m)/;
const LINE_UP = "\x1b[A";
const [WRAP_OFF, WRAP_ON] = ["\x1b[?7l", "\x1b[?7h"];

let statusLines = 0;

export function watchOutput(): void {
  // The reader has had enough, as `head` does. That is no failure, and no reason to stop a write.
  const isReaderGone = (error: unknown): boolean => isSystemError(error, "EPIPE", "ECONNRESET");
  process.stdout.on("error", (error) => isReaderGone(error) || reportFailure(error));
  process.stderr.on("error", (error) => {
    if (!isReaderGone(error)) process.exitCode = 1;
  });
}

/** Views clean what they quote. Should one miss a field, the worst it can do is change a colour. */
function onlyColours(text: string): string {
  return text
    .split(OWN_COLOURS)
    .map((part, at) => (at % 2 === 1 ? part : visible(part)))
    .join("");
}

/** Results go to standard output. Give a long list as it is: spread, it would overflow the stack. */
export function print(...parts: (string | readonly string[])[]): void {
  const lines = parts.flat();
  clearStatus();
  if (lines.length > 0) process.stdout.write(`${onlyColours(lines.join("\n"))}\n`);
}

export function printJson(value: unknown): void {
  clearStatus();
  process.stdout.write(`${inertJson(value, 2)}\n`);
}

/** As JSON if that was asked for, and otherwise as `describe` words it, with hints that fit `args`. */
export function printReport<Report>(
  args: HintOptions & { json?: boolean },
  report: Report,
  describe: (report: Report, asked: HintOptions) => string | readonly string[],
): void {
  if (args.json) printJson(report);
  else print(describe(report, args));
}

/** Progress and warnings go to standard error. */
export function note(message: string): void {
  clearStatus();
  process.stderr.write(`${visible(message)}\n`);
}

export function warn(message: string): void {
  note(`warning: ${message}`);
}

/** Reports a failure that the command goes on after. */
export function fail(message: string): void {
  note(`error: ${message}`);
  process.exitCode = 1;
}

/** Lines that the next output replaces. Only a terminal gets them. */
export function status(...lines: string[]): void {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
  clearStatus();
  // With wrapping off, the terminal cuts a long line, and the count of rows stays right.
  process.stderr.write(`${WRAP_OFF}${onlyColours(lines.join("\n"))}${WRAP_ON}`);
  statusLines = lines.length;
}

function clearStatus(): void {
  if (statusLines > 0)
    process.stderr.write(CLEAR_LINE + `${LINE_UP}${CLEAR_LINE}`.repeat(statusLines - 1));
  statusLines = 0;
}

export function reportFailure(error: unknown): void {
  if (isExpected(error)) fail(withRemedy(error));
  else {
    const detail = process.env.ACE_DEBUG && error instanceof Error ? error.stack : String(error);
    fail(`${detail}\nThis is a bug in ace. Set ACE_DEBUG=1 to see where.`);
  }
  if (isAceError(error, "usage")) process.exitCode = 2;
}

/**
 * Waits for a slow reader, so that a long stream does not pile up in memory. False once it is gone.
 */
export function printPaced(line: string): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(`${line}\n`, (error) => resolve(!error)));
}
