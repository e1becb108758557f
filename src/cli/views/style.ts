import chalk, { Chalk } from "chalk";
import { visible, wrapLine } from "../../text/plain.js";

export const paint = process.env.NO_COLOR ? new Chalk({ level: 0 }) : chalk;

/** Text from a log or a playbook, under a line that it belongs to. It cannot drive the terminal. */
export function indented(text: string, spaces: number): string {
  const margin = " ".repeat(spaces);
  const width = process.stdout.isTTY
    ? Math.max(30, (process.stdout.columns || 100) - spaces - 1)
    : 0;
  const wrap = (line: string): string[] =>
    width && line.length > width ? wrapLine(line, width) : [line];
  return visible(text)
    .split("\n")
    .flatMap(wrap)
    .map((line) => line && margin + line)
    .join("\n");
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

/** Leaves out each line whose condition did not hold. */
export function lines(...parts: (string | false | null | undefined)[]): string[] {
  return parts.filter((part) => typeof part === "string");
}
