import type { ObservedRun } from "../observe/observation.js";
import { failureLesson } from "./failure-lessons.js";
import { commandLesson, requestLesson } from "./habit-lessons.js";
import type { PatternLesson } from "./pattern-lesson.js";
import { patternsOf } from "./patterns.js";

// Every line of a prompt has a cost, so past the commonest failures one must be frequent.
const MOST_RARE_FAILURES = 10;
const COMMON = 10;

/** What the rules draw from runs that are in time order: failures first, and the commonest first. */
export function lessonsAcross(runs: readonly ObservedRun[]): PatternLesson[] {
  const commonestFirst = (lessons: (PatternLesson | undefined)[]): PatternLesson[] =>
    lessons.filter((each) => each !== undefined).sort((a, b) => b.seen.runs - a.seen.runs);
  const failures = patternsOf(runs, "failure").map((each) => failureLesson(each, runs));
  const isWorthALine = ({ seen }: PatternLesson, rank: number): boolean =>
    rank < MOST_RARE_FAILURES || seen.runs >= COMMON;
  const fromFailures = firstOfEach(commonestFirst(failures), ({ subject }) => subject).filter(
    isWorthALine,
  );
  const requests = commonestFirst(patternsOf(runs, "request").map(requestLesson));
  const commands = commonestFirst(
    patternsOf(runs, "command").map((each) => commandLesson(each, runs)),
  );
  return [
    ...fromFailures,
    // "Small commits" and "separate commits" are one wish.
    ...firstOfEach(requests, ({ advises }) => advises?.split(" ").at(-1)),
    ...commands.filter(({ advises }) => !fromFailures.some((other) => other.advises === advises)),
  ];
}

/** One mistake gives other errors on another machine, by another tool, or behind a wrapper. */
function firstOfEach(
  lessons: readonly PatternLesson[],
  subjectOf: (lesson: PatternLesson) => string | undefined,
): PatternLesson[] {
  const isSame = (a = "", b = ""): boolean =>
    a !== "" && b !== "" && (` ${a}`.endsWith(` ${b}`) || ` ${b}`.endsWith(` ${a}`));
  return lessons.filter(
    (lesson, at) =>
      !lessons.slice(0, at).some((other) => isSame(subjectOf(other), subjectOf(lesson))),
  );
}
