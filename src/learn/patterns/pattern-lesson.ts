import type { Lesson } from "../lesson.js";
import type { ObservedRun } from "../observe/observation.js";
import { joinedSite } from "../scopes/site.js";
import { runsOf, type Sighting, seenIn } from "./patterns.js";

/** A lesson that rests on several runs. */
export interface PatternLesson extends Lesson {
  seen: NonNullable<Lesson["seen"]>;
  sources: ObservedRun["source"][];
}

export function patternLesson(
  key: string,
  sightings: readonly Sighting[],
  example: Sighting,
  lesson: Omit<PatternLesson, "seen" | "sources">,
): PatternLesson {
  const sources = runsOf(sightings).map(({ source }) => source);
  const site = joinedSite(sightings.map(({ observation }) => observation.site));
  return { ...lesson, ...(site && { site }), seen: seenIn(key, sightings, example), sources };
}
