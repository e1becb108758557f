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
  /** When its words last changed. */
  reworded?: string;
}

const PERIODS = 12;
const MOST_NEEDED = 2000;

/** `runs` are oldest first, and `had` are those that are known to have had the bullet. */
export function beforeAndAfter(
  runs: readonly ObservedRun[],
  failure: OwnFailure,
  had: ReadonlySet<ObservedRun>,
  { taughtBy, landed = "", reworded = "" }: Beginning,
): BeforeAndAfter {
  const able = runs.filter(failure.couldMeet);
  const reached = had.size > 0 ? runs.findIndex((run) => had.has(run)) : -1;
  const without = reached < 0 ? able : runs.slice(0, reached).filter(failure.couldMeet);
  // The bullet exists because of those failures, so they would flatter it. So would the first
  // failure, for a bullet that a person wrote on seeing it.
  const learnedAt =
    taughtBy.length > 0
      ? without.findLastIndex(({ source }) => taughtBy.includes(source.id))
      : without.findIndex((run) => failure.failed.has(run));
  // New words get a new chance.
  const withIt = able.filter(
    (run) => had.has(run) && !(Date.parse(run.time ?? "") < Date.parse(reworded)),
  );
  const before = tally(without.slice(learnedAt + 1), failure);
  const after = tally(withIt, failure);
  const isCompared = before.runs > 0 && after.runs > 0;
  const isLater = ({ time = "" }: ObservedRun): boolean => landed !== "" && time > landed;
  const sides =
    reached < 0 ? [able.filter((run) => !isLater(run)), able.filter(isLater)] : [without, withIt];
  return {
    signature: failure.signature,
    before,
    after,
    interval: isCompared ? betweenGroups(scoresOf(after), scoresOf(before)).interval : null,
    chance: isCompared ? chanceOfFall(before, after) : null,
    timeline: timelineOf(sides, failure),
  };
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
