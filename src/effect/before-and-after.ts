import type { ObservedRun } from "../learn/observe/observation.js";
import { chunks, indexBy } from "../lists.js";
import { betweenGroups, chanceOfSoFew } from "../statistics/differences.js";
import type { BeforeAndAfter, FailedRuns, TimelinePart } from "./bullet-effect.js";
import type { OwnFailure } from "./own-failure.js";

/** What is known of how a bullet came to be. */
export interface Beginning {
  /** The source ids of the one or two runs whose failures it took to learn it. */
  taughtBy: readonly string[];
  /** When it was committed, in ISO 8601. */
  landed?: string;
}

const PERIODS = 12;
const LATELY = 10;
// The quiet stretch is chosen after the fact, so it must be far beyond chance.
const SURELY = 0.001;
const MOST_NEEDED = 2000;

/** `runs` are oldest first, and `had` are those that are known to have had the bullet. */
export function beforeAndAfter(
  runs: readonly ObservedRun[],
  failure: OwnFailure,
  had: ReadonlySet<ObservedRun>,
  { taughtBy, landed = "" }: Beginning,
  hadOldWords: (run: ObservedRun) => boolean,
): BeforeAndAfter {
  const able = runs.filter(failure.couldMeet);
  const reached = had.size > 0 ? runs.find((run) => run.time && had.has(run))?.time : undefined;
  // With no time, the order of the files says nothing, so any run without the bullet is earlier.
  const isEarlier = ({ time, withheld }: ObservedRun): boolean =>
    time && reached ? time < reached : had.size === 0 || !withheld;
  const without = able.filter((run) => !had.has(run) && isEarlier(run));
  // The bullet exists because of its first failures, so they would flatter it. So would the first
  // one, for a bullet that a person wrote on seeing it.
  const needed =
    taughtBy.length > 0 ? without.filter(({ source }) => taughtBy.includes(source.id)).length : 1;
  const learnedFrom = without
    .filter((run) => failure.failed.has(run))
    .slice(0, needed)
    .at(-1);
  const baseline = without.slice(learnedFrom ? without.indexOf(learnedFrom) + 1 : 0);
  // New words get a new chance.
  const withIt = able.filter((run) => had.has(run) && !hadOldWords(run));
  const before = tally(baseline, failure);
  const after = tally(withIt, failure);
  const isCompared = before.runs > 0 && after.runs > 0;
  const isLater = ({ time = "" }: ObservedRun): boolean => landed !== "" && time > landed;
  const sides =
    had.size === 0
      ? [able.filter((run) => !isLater(run)), able.filter(isLater)]
      : [without, withIt];
  return {
    signature: failure.signature,
    before,
    after,
    lately: tally(withIt.slice(-LATELY), failure),
    endedEarlier: hadEnded(baseline, failure),
    interval: isCompared ? betweenGroups(scoresOf(after), scoresOf(before)).interval : null,
    chance: isCompared ? chanceOfFall(before, after) : null,
    timeline: timelineOf(sides, failure),
  };
}

/** Whether the baseline ends with so many runs without the failure that it was over by then. */
function hadEnded(baseline: readonly ObservedRun[], failure: OwnFailure): boolean {
  const end = baseline.findLastIndex((run) => failure.failed.has(run)) + 1;
  const [active, quiet] = [baseline.slice(0, end), baseline.slice(end)];
  return end > 0 && chanceOfFall(tally(active, failure), tally(quiet, failure)) < SURELY;
}

/** A session with its forks and sub-agents is one run. */
function tally(runs: readonly ObservedRun[], { failed }: OwnFailure): FailedRuns {
  const families = [...indexBy(runs, ({ source }) => [source.family ?? source.id]).values()];
  return {
    runs: families.length,
    failed: families.filter((family) => family.some((run) => failed.has(run))).length,
  };
}

function scoresOf({ runs, failed }: FailedRuns): number[] {
  return Array.from({ length: runs }, (_, at) => Number(at < failed));
}

/** Doubled, so that it compares with the chances of two-sided tests. */
function chanceOfFall(before: FailedRuns, after: FailedRuns): number {
  const share = ({ runs, failed }: FailedRuns) => ({ count: failed, total: runs });
  return Math.min(1, 2 * chanceOfSoFew(share(before), share(after)));
}

/** How many more runs without the failure would show that it stopped. Undefined if none would do. */
export function runsToShowStop(
  { before, after }: BeforeAndAfter,
  isEnough: (after: FailedRuns, chance: number) => boolean,
): number | undefined {
  for (let more = 1; more <= MOST_NEEDED; more = Math.ceil(more * 1.1)) {
    const later = { ...after, runs: after.runs + more };
    if (isEnough(later, chanceOfFall(before, later))) return more;
  }
  return undefined;
}

function timelineOf(sides: readonly ObservedRun[][], failure: OwnFailure): TimelinePart[] {
  const size = Math.ceil(sides.flat().length / PERIODS) || 1;
  return sides.flatMap((side, place) =>
    chunks(side, size).map((some) => ({
      from: some[0]?.time ?? null,
      ...tally(some, failure),
      isAfter: place > 0,
    })),
  );
}
