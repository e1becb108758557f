import { clip, clipMiddle, counted, oneLine } from "../text/plain.js";
import {
  isDelegation,
  isUsersWords,
  type Outcome,
  type Step,
  succeeded,
  worked,
} from "../trajectory/trajectory.js";
import { errorLine } from "./failures.js";
import type { RunToReflect } from "./lesson.js";

/** Steps are given room in this order. */
const TIERS = ["needed", "useful", "rest"] as const;
type Tier = (typeof TIERS)[number];

const ENDING_STEPS = 3;
const LEAST_CHARS = 160;
const LEAST_LINE = 40;
// Past this, a routine step is mostly a file's content, which teaches little.
const MOST_CHARS: Record<Tier, number> = { needed: 6000, useful: 6500, rest: 700 };
const SHARE: Record<Tier, number> = { needed: 0.7, useful: 0.6, rest: 1 };

/**
 * Where the steps that may teach begin. A failure just before the new steps may be mended in them.
 */
export function firstShown({ trajectory, firstNew, followsCopy }: RunToReflect): number {
  // What was mended in the copied steps must not teach again, since a fork has a vote of its own.
  const mended = followsCopy
    ? trajectory.steps
        .slice(0, firstNew)
        .findLastIndex((step) => step.type === "tool" && worked(step))
    : -1;
  const from = Math.max(mended + 1, firstNew - ENDING_STEPS);
  const failure = trajectory.steps.slice(from, firstNew).findIndex(isFailure);
  return failure < 0 ? firstNew : from + failure;
}

/** The log as the Reflector reads it, in at most `budget` characters. */
export function compact(run: RunToReflect, budget: number): string {
  const { task, tools, outcome } = run.trajectory;
  const skipped = firstShown(run);
  const opening = [
    ...(task ? [labelled("TASK", task, budget / 5)] : []),
    ...(tools ? [labelled("TOOLS", tools.join(", "), budget / 30)] : []),
    ...(skipped > 0
      ? [`(${counted(skipped, "earlier step")} taught already. Learn only from what follows.)`]
      : []),
  ];
  const closing = outcomeLines(outcome, budget / 12);
  const room = budget - [...opening, ...closing].join("\n").length - 2;
  return [...opening, ...fit(run.trajectory.steps.slice(skipped), room), ...closing].join("\n");
}

export function verdictOf(outcome: Outcome | undefined): string {
  const success = succeeded(outcome);
  const verdict = success === undefined ? "not recorded" : success ? "success" : "failure";
  const details = [
    ...(outcome?.reward === undefined ? [] : [`reward ${outcome.reward}`]),
    ...(outcome?.status ? [`ended as ${clip(oneLine(outcome.status), 60)}`] : []),
  ];
  return details.length > 0 ? `${verdict} (${details.join(", ")})` : verdict;
}

function outcomeLines(outcome: Outcome | undefined, limit: number): string[] {
  return [
    `OUTCOME: ${verdictOf(outcome)}`,
    ...(outcome?.feedback ? [labelled("FEEDBACK", outcome.feedback, limit)] : []),
    ...(outcome?.expected ? [labelled("EXPECTED", everyLine(outcome.expected, limit), limit)] : []),
  ];
}

/** Expected actions stand one to a line. Each keeps its start, which names the tool. */
function everyLine(text: string, limit: number): string {
  const lines = text.split("\n");
  if (text.length <= limit || lines.length === 1 || lines.length > limit / LEAST_LINE) return text;
  const cut = (most: number): string => lines.map((line) => clip(line, most)).join("\n");
  return cut(largest(LEAST_LINE - 1, Math.floor(limit), (most) => cut(most).length <= limit));
}

function fit(steps: readonly Step[], room: number): string[] {
  const tiers = tiersOf(steps);
  const limits = new Map<number, number>();
  const size = (): number => layOut(steps, limits).reduce((sum, line) => sum + line.length + 1, 0);
  for (const tier of TIERS) {
    const members = steps.flatMap((_, at) => (tiers[at] === tier ? [at] : []));
    const spent = size();
    const fits = (count: number, limit: number, share: number): boolean => {
      // The first and last members stay longest, as they hold how it began and how it ended.
      members.forEach((at, place) => {
        if (place < Math.floor(count / 2) || place >= members.length - Math.ceil(count / 2))
          limits.set(at, limit);
        else limits.delete(at);
      });
      return size() <= spent + (room - spent) * share;
    };
    const affordable = Math.min(members.length, Math.floor(room / 10));
    const count = largest(0, affordable, (some) => fits(some, LEAST_CHARS, 1));
    const share = tiers.some((other) => TIERS.indexOf(other) > TIERS.indexOf(tier))
      ? SHARE[tier]
      : 1;
    fits(
      count,
      largest(LEAST_CHARS, MOST_CHARS[tier], (limit) => fits(count, limit, share)),
      1,
    );
  }
  return layOut(steps, limits);
}

/** The largest number in the range that passes, or its lowest if none does. */
function largest(low: number, high: number, passes: (value: number) => boolean): number {
  if (passes(high)) return high;
  let [best, tooLarge] = [low, high];
  while (tooLarge - best > Math.max(1, best / 20)) {
    const middle = Math.floor((best + tooLarge) / 2);
    if (passes(middle)) best = middle;
    else tooLarge = middle;
  }
  return best;
}

function isFailure(step: Step): boolean {
  return step.type === "tool" && step.failed === true;
}

function tiersOf(steps: readonly Step[]): Tier[] {
  const kinds = new Set<string>();
  let following: Tier | undefined;
  return steps.map((step, at) => {
    let tier = following ?? "rest";
    if (step.type === "tool") following = undefined;
    if (step.type === "tool" && step.failed) {
      const kind = `${step.name} ${errorLine(step.output)?.replace(/(?<!\S)\S*[\d/]\S*/g, "")}`;
      following = kinds.has(kind) ? "useful" : "needed";
      kinds.add(kind);
      if (tier !== "needed") tier = following;
    }

    if (isUsersWords(step) || isDelegation(step) || at >= steps.length - ENDING_STEPS)
      return "needed";
    if (tier !== "rest" || step.type === "tool") return tier;
    return step.role === "system" || /\berror\b|exception|traceback|failed/i.test(step.text)
      ? "useful"
      : "rest";
  });
}

function layOut(steps: readonly Step[], limits: ReadonlyMap<number, number>): string[] {
  const lines: string[] = [];
  let next = 0;
  for (const at of [...[...limits.keys()].sort((a, b) => a - b), steps.length]) {
    if (at > next) lines.push(summarise(steps.slice(next, at)));
    const step = steps[at];
    if (step) lines.push(describe(step, limits.get(at) ?? LEAST_CHARS));
    next = at + 1;
  }
  return lines;
}

function summarise(steps: readonly Step[]): string {
  const counts = new Map<string, number>();
  for (const step of steps) {
    const name =
      step.type === "tool"
        ? `${step.name.slice(0, 30)}${step.failed ? " (failed)" : ""}`
        : "message";
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 5);
  return `(left out: ${commonest.map(([name, count]) => `${count} ${name}`).join(", ")})`;
}

function describe(step: Step, limit: number): string {
  const who = step.agent ? "SUB-AGENT " : "";
  if (step.type === "message") return labelled(who + step.role.toUpperCase(), step.text, limit);
  const output = step.output ?? "";
  const inputLimit = Math.max(limit / 2, limit - output.length);
  const call = labelled(`${who}CALL ${step.name.slice(0, 80)}`, step.input, inputLimit);
  if (step.unfinished && !output) return call;
  const outputLimit = limit - Math.min(step.input.length, inputLimit);
  return `${call}\n${step.failed ? labelled("FAILED", aroundError(output, outputLimit), outputLimit) : labelled(isDelegation(step) ? "FEEDBACK" : "RESULT", output, outputLimit)}`;
}

/** Starts at the error if clipping would otherwise lose it. */
function aroundError(output: string, limit: number): string {
  if (output.length <= limit) return output;
  const error = (
    errorLine(output) ?? /^.{0,80}\b(?:error|fatal|exception)\b.*/im.exec(output)?.[0]
  )?.slice(0, 100);
  return !error || clipMiddle(output, limit).includes(error)
    ? output
    : `[…] ${output.slice(output.indexOf(error))}`;
}

/** Later lines are indented, so that no text in a log can pass for a label. */
function labelled(label: string, text: string, limit: number): string {
  return `${label}: ${clipMiddle(text, Math.floor(limit))
    .trim()
    .replace(/[\r\n]+/g, "\n ")}`;
}
