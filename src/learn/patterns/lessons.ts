import type { ObservedRun } from "../observe/observation.js";
import { failureLesson } from "./failure-lessons.js";
import { commandLesson, requestLesson } from "./habit-lessons.js";
import type { PatternLesson } from "./pattern-lesson.js";
import { patternsOf } from "./patterns.js";

/** What the rules draw from runs that are in time order: failures first, and the commonest first. */
export function lessonsAcross(runs: readonly ObservedRun[]): PatternLesson[] {
  const commonestFirst = (lessons: (PatternLesson | undefined)[]): PatternLesson[] =>
    lessons.filter((each) => each !== undefined).sort((a, b) => b.seen.runs - a.seen.runs);
  const failures = patternsOf(runs, "failure").map((each) => failureLesson(each, runs));
  return [
    ...onePerSubject(commonestFirst(failures)),
    ...commonestFirst(patternsOf(runs, "request").map(requestLesson)),
    ...commonestFirst(patternsOf(runs, "command").map((each) => commandLesson(each, runs))),
  ];
}

/** One mistake gives other errors on another machine, by another tool, or behind a wrapper. */
function onePerSubject(lessons: readonly PatternLesson[]): PatternLesson[] {
  const isSame = (a = "", b = ""): boolean =>
    a !== "" && b !== "" && (` ${a}`.endsWith(` ${b}`) || ` ${b}`.endsWith(` ${a}`));
  return lessons.filter(
    (lesson, at) => !lessons.slice(0, at).some(({ subject }) => isSame(subject, lesson.subject)),
  );
}
