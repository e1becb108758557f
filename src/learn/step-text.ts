import { clip, clipMiddle, counted } from "../text/plain.js";
import { isShellTool } from "../trajectory/content.js";
import { isDelegation, type Step, type ToolStep } from "../trajectory/trajectory.js";
import { type Queries, relevantParts } from "./relevant-parts.js";
import type { RankedStep, Tier } from "./step-tiers.js";

export const LEAST_CHARS = 160;
// A scrap of a file teaches nothing. With less room than this, only its length is given.
const LEAST_FOR_DUMP = 600;

/** A step, and its text within a limit. */
export interface ShownStep {
  step: Step;
  tier: Tier;
  within(limit: number): string;
}

export function toShow(ranked: RankedStep, queries: () => Queries): ShownStep {
  const { step, tier } = ranked;
  const rules =
    step.type === "message" && step.role === "system" && relevantParts(step.text, queries, 0.1);
  let last = { limit: 0, text: "" };
  const within = (limit: number): string => {
    // Most steps keep their limit while that of another tier is sought.
    if (limit !== last.limit) {
      const shown = rules ? { ...ranked, step: { ...step, text: rules(limit) } } : ranked;
      last = { limit, text: describe(shown, limit) };
    }
    return last.text;
  };
  return { step, tier, within };
}

function describe(ranked: RankedStep, limit: number): string {
  const { step, error } = ranked;
  const who = step.agent ? "SUB-AGENT " : "";
  if (step.type === "message") return labelled(who + step.role.toUpperCase(), step.text, limit);
  const output = worthShowing(step, ranked, limit);
  const inputLimit = Math.max(limit / 2, limit - output.length);
  const call = labelled(`${who}CALL ${step.name.slice(0, 80)}`, step.input, inputLimit);
  if (step.unfinished && !output) return call;
  const outputLimit = limit - Math.min(step.input.length, inputLimit);
  const label = step.failed ? "FAILED" : isDelegation(step) ? "FEEDBACK" : "RESULT";
  return `${call}\n${labelled(label, aroundError(output, error, outputLimit), outputLimit)}`;
}

/** What a command or an edit prints when it works matters less than the call, and a file's content least. */
function worthShowing(
  step: ToolStep,
  { error, isDump, isEdit, isDiff }: RankedStep,
  limit: number,
): string {
  const { output = "" } = step;
  if (step.failed || error || isDiff || output.length <= LEAST_CHARS / 2) return output;
  if (isDump && limit < LEAST_FOR_DUMP)
    return `(${counted(output.trim().split("\n").length, "line")})`;
  if (!isDump && !isEdit && !isShellTool(step.name)) return output;
  return clipMiddle(output, Math.max(LEAST_CHARS, Math.min(limit / 2, LEAST_FOR_DUMP)));
}

/** Starts at the error if clipping would otherwise lose it. */
function aroundError(output: string, error: string | undefined, limit: number): string {
  const start = error?.slice(0, 100);
  if (!start || clipMiddle(output, limit).includes(start)) return output;
  const rest = output.slice(Math.max(0, output.indexOf(start)));
  // With little room, the error matters more than the end of the output.
  return `[…] ${limit < 2 * start.length + 20 ? clip(rest, Math.floor(limit) - 4) : rest}`;
}

/** Later lines are indented, so that no text in a log can pass for a label. */
export function labelled(label: string, text: string, limit: number): string {
  return `${label}: ${clipMiddle(text, Math.floor(limit))
    .trim()
    .replace(/[\r\n]+/g, "\n ")}`;
}
