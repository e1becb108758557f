import { clip, counted, oneLine } from "../text/plain.js";
import {
  isUsersWords,
  type Outcome,
  type Step,
  succeeded,
  type ToolStep,
  type Trajectory,
  worked,
} from "../trajectory/trajectory.js";
import { compareCalls } from "./expected-calls.js";
import { fit, largest, sizeOf } from "./fit-steps.js";
import type { RunToReflect } from "./lesson.js";
import { type Queries, relevantParts } from "./relevant-parts.js";
import { labelled, toShow } from "./step-text.js";
import { ENDING_STEPS, rankSteps, TIERS, type Tier } from "./step-tiers.js";

const LEAST_LINE = 40;
// A run that failed may have broken a rule of its system prompt. In any other, that can wait.
const POLICY_LATER: readonly Tier[] = ["needed", "fix", "useful", "policy", "rest"];
const MOST_QUERIES = 30;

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

function isFailure(step: Step): boolean {
  return step.type === "tool" && step.failed === true;
}
