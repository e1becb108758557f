import { asObject, parseIfJson } from "../../text/json.js";
import { clip, clipMiddle, oneLine, stripEscapeCodes } from "../../text/plain.js";
import { isShellTool } from "../../trajectory/content.js";
import { isUsersWords, type Step, type ToolStep } from "../../trajectory/trajectory.js";
import { bareCommandsOf, isReader, isShellWord } from "../observe/commands.js";
import { diagnose } from "../observe/failed-call.js";
import type { BatchRun, FailedStep } from "./batch-run.js";

// Each excerpt is one line behind its label, so that no text in a log can pass for a label.

const CHARS = { call: 180, error: 320, next: 140 };
const RULED_LINE = /([^\w\s])\1{9,}/g;
const STEPS_TO_FOLLOW = 8;
const MOST_NEXT = 2;

/** At most `limit` characters of a text, which include `wanted` if it is there. */
export function around(text: string, wanted: string, limit: number): string {
  const whole = oneLine(text);
  const at = whole.indexOf(oneLine(wanted));
  if (whole.length <= limit || at < limit / 2) return clip(whole, limit);
  const start = whole.indexOf(" ", at - limit / 4) + 1;
  return `… ${clip(whole.slice(start > 0 && start <= at ? start : at), limit)}`;
}

export function callLine(step: ToolStep, limit: number, wanted = ""): string {
  const { command, cmd } = asObject(isShellTool(step.name) && parseIfJson(step.input));
  const input = [command, cmd].find((each) => typeof each === "string") ?? step.input;
  return `${clip(oneLine(step.name), 60)}: ${around(input, wanted, limit)}`;
}

/** What the agent said or did, without the result. */
export function stepLine(step: Step, limit: number): string {
  if (step.type === "message") return clipMiddle(oneLine(step.text), limit);
  return `${callLine(step, limit)}${diagnose(step) ? " (failed)" : ""}`;
}

/** The call, its error, and what the agent tried next. */
export function failureLines({ trajectory }: BatchRun, { step, at }: FailedStep): string[] {
  const { line = "", command } = diagnose(step) ?? {};
  const output = stripEscapeCodes(step.output ?? "");
  const from = Math.max(0, output.indexOf(line) - CHARS.error);
  const said = output.slice(from, from + 10 * CHARS.error).replace(RULED_LINE, "…");
  const after = trajectory.steps.slice(at + 1, at + 1 + STEPS_TO_FOLLOW);
  const turn = after.findIndex(isUsersWords);
  const calls = after
    .slice(0, turn < 0 ? undefined : turn)
    .filter((each): each is ToolStep => each.type === "tool" && !each.unfinished);
  const tries = calls.filter((each) => mayMend(each, step));
  return [
    `CALL ${callLine(step, CHARS.call, command?.words.slice(0, 2).join(" "))}`,
    `FAILED: ${around(said, line, CHARS.error)}`,
    ...(tries.length > 0 ? tries.slice(0, MOST_NEXT) : calls.slice(0, 1)).map(
      (each) => `NEXT ${stepLine(each, CHARS.next)}`,
    ),
  ];
}

/** Looking at files mends nothing, unless that is what failed. */
function mayMend(next: ToolStep, failed: ToolStep): boolean {
  const doesSomething = (step: ToolStep): boolean =>
    bareCommandsOf(step).some((each) => !isReader(each) && !isShellWord(each));
  return !doesSomething(failed) || doesSomething(next);
}

export function indented(lines: readonly string[]): string {
  return lines.map((line) => `  ${line}`).join("\n");
}
