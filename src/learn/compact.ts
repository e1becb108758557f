import { clip, clipMiddle, counted, oneLine } from "../text/plain.js";
import { isShellTool } from "../trajectory/content.js";
import {
  isDelegation,
  isUsersWords,
  type Outcome,
  type Step,
  succeeded,
  type ToolStep,
  type Trajectory,
  worked,
} from "../trajectory/trajectory.js";
import { compareCalls } from "./expected-calls.js";
import type { RunToReflect } from "./lesson.js";
import { type Queries, relevantParts } from "./relevant-parts.js";
import { ENDING_STEPS, type RankedStep, rankSteps, TIERS, type Tier } from "./step-tiers.js";

const LEAST_CHARS = 160;
const LEAST_LINE = 40;
/** The most that one step gets, at first and then out of the room that is left. */
const MOST_CHARS: Record<Tier, [number, number]> = {
  policy: [6500, 12_000],
  needed: [3000, 6000],
  fix: [2500, 6000],
  useful: [1500, 4000],
  rest: [400, 1500],
};
/** Of the room that earlier tiers have left, how much a tier may grow into at first. */
const SHARE: Record<Tier, number> = { policy: 0.45, needed: 0.5, fix: 0.7, useful: 0.6, rest: 1 };
// A run that failed may have broken a rule of its system prompt. In any other, that can wait.
const POLICY_LATER: readonly Tier[] = ["needed", "fix", "useful", "policy", "rest"];
// A scrap of a file teaches nothing. With less room than this, only its length is given.
const LEAST_FOR_DUMP = 600;
const MOST_QUERIES = 30;

/** A step, and its text within a limit. */
interface ShownStep {
  step: Step;
  tier: Tier;
  within(limit: number): string;
}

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
  const { task, tools, outcome, steps } = run.trajectory;
  const skipped = firstShown(run);
  const queries = (): Queries => queriesOf(run.trajectory);
  // What a task asks for stands at its start or its end.
  const taskWithin = relevantParts(task ?? "", queries, 0.6);
  const taskLines = (limit: number): string[] =>
    task ? [labelled("TASK", taskWithin(Math.floor(limit)), limit)] : [];
  const opening = [
    ...(tools ? [`TOOLS: ${toolNames(tools, run.trajectory, budget / 16)}`] : []),
    ...(skipped > 0
      ? [`(${counted(skipped, "earlier step")} taught already. Learn only from what follows.)`]
      : []),
  ];
  const comparison = compareCalls(run.trajectory);
  const closing = outcomeLines(outcome, budget / 12, comparison?.unmet);
  const taskLimit = budget / 5;
  const room = budget - sizeOf([...taskLines(taskLimit), ...opening, ...closing]);
  const shown = rankSteps(steps.slice(skipped), comparison?.strays).map((each) =>
    toShow(each, queries),
  );
  const body = fit(shown, room, succeeded(outcome) === false ? TIERS : POLICY_LATER);
  const others = [...opening, ...body, ...closing];
  const fits = (limit: number): boolean => sizeOf([...taskLines(limit), ...others]) <= budget;
  return [...taskLines(largest(taskLimit, budget / 2, fits)), ...others].join("\n");
}

function sizeOf(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + line.length + 1, 0);
}

/** What a rule that was broken may speak of: what was expected and what failed, and then the rest. */
function queriesOf({ task = "", steps, outcome }: Trajectory): Queries {
  const calls = steps.filter((step) => step.type === "tool");
  const lastOfEach = (some: readonly ToolStep[]): string[] =>
    [...new Map(some.map((call) => [call.name, call])).values()]
      .reverse()
      .map(
        ({ name, input, failed, output }) =>
          `${name} ${input.slice(0, 300)} ${failed ? output : ""}`,
      );
  const expected = outcome?.expected?.split("\n") ?? [];
  const asked = [task, ...steps.flatMap((step) => (isUsersWords(step) ? step.text : []))];
  // A tool's name in camel case is words too.
  const asWords = (queries: string[]): string[] =>
    queries
      .slice(0, MOST_QUERIES)
      .map((query) => query.slice(0, 2000).replace(/([a-z])([A-Z])/g, "$1 $2"));
  return {
    main: asWords([
      outcome?.feedback ?? "",
      // A tool's arguments match every rule that lists them, so its name is sought alone too.
      ...new Set(expected.map((line) => line.split(" {", 1)[0] ?? "")),
      ...lastOfEach(calls.filter(({ failed }) => failed)),
      ...lastOfEach(calls.slice(-1)),
      ...expected,
    ]),
    others: asWords([asked.map((text) => text.slice(0, 300)).join(" "), ...lastOfEach(calls)]),
  };
}

/** Whole names. If not all fit, the first to stay are those that were expected, and then those that were called. */
function toolNames(
  tools: readonly string[],
  { steps, outcome }: Trajectory,
  limit: number,
): string {
  const all = oneLine(tools.join(", "));
  if (all.length <= limit) return all;
  const called = new Set(steps.map((step) => step.type === "tool" && step.name));
  const expected = new Set(outcome?.expected?.split(/[^\w.-]+/));
  const ordered = new Set([
    ...tools.filter((name) => expected.has(name)),
    ...tools.filter((name) => called.has(name)),
    ...tools,
  ]);
  return clip(oneLine([...ordered].join(", ")), Math.floor(limit));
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

function outcomeLines(outcome: Outcome | undefined, limit: number, unmet?: string[]): string[] {
  const all = outcome?.expected ?? "";
  const met = unmet ? all.split("\n").length - unmet.length : 0;
  // Where room is short, it goes to what the run did not do.
  const expected =
    unmet && met > 0 && all.length > 2 * limit
      ? [...unmet, `(${counted(met, "call")} that the run made exactly)`].join("\n")
      : all;
  return [
    `OUTCOME: ${verdictOf(outcome)}`,
    ...(outcome?.feedback ? [labelled("FEEDBACK", outcome.feedback, limit)] : []),
    ...(expected ? [labelled("EXPECTED", everyLine(expected, 2 * limit), 2 * limit)] : []),
  ];
}

/** Expected actions stand one to a line. Each tool that they name stays in sight. */
function everyLine(text: string, limit: number): string {
  const all = text.split("\n");
  if (text.length <= limit || all.length === 1) return text;
  const fewer = new Map(all.map((line) => [line.split(" {", 1)[0], line]));
  const lines = all.length > limit / LEAST_LINE ? [...fewer.values()] : all;
  if (lines.length > limit / LEAST_LINE) return text;
  const note = lines.length < all.length ? [`(and ${all.length - lines.length} more)`] : [];
  const cut = (most: number): string =>
    [...lines.map((line) => clip(line, most)), ...note].join("\n");
  return cut(largest(LEAST_LINE - 1, Math.floor(limit), (most) => cut(most).length <= limit));
}

function fit(steps: readonly ShownStep[], room: number, order: readonly Tier[]): string[] {
  const limits = new Map<number, number>();
  const size = (): number => sizeOf(layOut(steps, limits));
  const tiers = order.map((tier) => {
    const members = steps.flatMap((step, at) => (step.tier === tier ? [at] : []));
    const fits = (count: number, limit: number, most: number): boolean => {
      // The first and last members stay longest, as they hold how it began and how it ended.
      members.forEach((at, place) => {
        if (place < Math.floor(count / 2) || place >= members.length - Math.ceil(count / 2))
          limits.set(at, limit);
        else limits.delete(at);
      });
      return size() <= most;
    };
    const spent = size();
    const share = spent + (room - spent) * SHARE[tier];
    const affordable = Math.min(members.length, Math.floor(room / 10));
    const count = largest(0, affordable, (some) =>
      fits(some, LEAST_CHARS, tier === "policy" ? share : room),
    );
    let limit = LEAST_CHARS;
    const grow = (upTo: number, most: number): void => {
      if (count > 0) limit = largest(limit, upTo, (tried) => fits(count, tried, most));
      fits(count, limit, most);
    };
    grow(MOST_CHARS[tier][0], share);
    return () => grow(MOST_CHARS[tier][1], room);
  });
  // A share keeps room for later tiers. What those have not taken is given out again.
  for (const growAgain of tiers) growAgain();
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

function layOut(steps: readonly ShownStep[], limits: ReadonlyMap<number, number>): string[] {
  const lines: string[] = [];
  let next = 0;
  for (const at of [...[...limits.keys()].sort((a, b) => a - b), steps.length]) {
    if (at > next) lines.push(summarise(steps.slice(next, at).map(({ step }) => step)));
    const shown = steps[at];
    if (shown) lines.push(shown.within(limits.get(at) ?? LEAST_CHARS));
    next = at + 1;
  }
  return lines;
}

function summarise(steps: readonly Step[]): string {
  const counts = new Map<string, number>();
  for (const step of steps) {
    const name =
      step.type === "tool"
        ? `${step.name.slice(0, 60)}${step.failed ? " (failed)" : ""}`
        : "message";
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 5);
  return `(left out: ${commonest.map(([name, count]) => `${count} ${name}`).join(", ")})`;
}

function toShow(ranked: RankedStep, queries: () => Queries): ShownStep {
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
function labelled(label: string, text: string, limit: number): string {
  return `${label}: ${clipMiddle(text, Math.floor(limit))
    .trim()
    .replace(/[\r\n]+/g, "\n ")}`;
}
