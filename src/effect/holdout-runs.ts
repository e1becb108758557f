import { type ObservedRun, scoreOfRun } from "../learn/observe/observation.js";
import { indexBy } from "../lists.js";
import { betweenGroups, meanOf } from "../statistics/differences.js";
import type { HoldoutResult, HoldoutSide } from "./bullet-effect.js";
import type { OwnFailure } from "./own-failure.js";

// So many times more runs than chance would give the same ids withheld must have shared a key.
const TOO_ALIKE = 4;

/** Compares the runs that had a bullet with those from which it was withheld at random. */
export class HoldoutRuns {
  /** Of all that could have been shown, the share that was withheld. Undefined with no holdout. */
  readonly share: number | undefined;
  private readonly shown: Map<string, ObservedRun[]>;
  private readonly withheld: Map<string, ObservedRun[]>;
  private readonly keys = new Map<ObservedRun, string>();

  constructor(all: readonly ObservedRun[]) {
    const runs = all.filter(({ withheld }) => withheld);
    this.shown = indexBy(runs, ({ shown = [] }) => shown);
    this.withheld = indexBy(runs, ({ withheld = [] }) => withheld);
    const countIn = (lists: Map<string, ObservedRun[]>): number =>
      [...lists.values()].reduce((sum, { length }) => sum + length, 0);
    const kept = countIn(this.withheld);
    this.share = kept > 0 ? kept / (kept + countIn(this.shown)) : undefined;
    this.findKeys(runs.filter(({ holdoutKey }) => !holdoutKey));
  }

  /** By the outcome and then by the bullet's own failure, where both sides have runs. */
  compare(id: string, failure?: OwnFailure): HoldoutResult[] {
    const metFailure = (run: ObservedRun): number | undefined =>
      failure?.couldMeet(run) ? Number(failure.failed.has(run)) : undefined;
    const measures = [
      ["outcome", scoreOfRun],
      ["failure", metFailure],
    ] as const;
    return measures.flatMap(([measure, scoreOf]) => {
      const had = this.sideOf(this.shown.get(id), scoreOf);
      const lacked = this.sideOf(this.withheld.get(id), scoreOf);
      if (had.side.keys === 0 || lacked.side.keys === 0) return [];
      const difference = betweenGroups(had.scores, lacked.scores);
      return [{ measure, with: had.side, without: lacked.side, ...difference }];
    });
  }

  private sideOf(
    all: readonly ObservedRun[] = [],
    scoreOf: (run: ObservedRun) => number | undefined,
  ): { side: HoldoutSide; scores: number[] } {
    const runs = all.filter((run) => scoreOf(run) !== undefined);
    const byKey = indexBy(runs, (run) => [
      run.holdoutKey ?? this.keys.get(run) ?? run.source.family ?? run.source.id,
    ]);
    const scores = [...byKey.values()].map((some) => meanOf(some.map((run) => scoreOf(run) ?? 0)));
    return { side: { runs: runs.length, keys: scores.length, mean: meanOf(scores) }, scores };
  }

  /** A program may have noted both lists and not the key. One key always loses the same ids. */
  private findKeys(runs: readonly ObservedRun[]): void {
    const { share = 0 } = this;
    const listsOf = ({ shown = [], withheld = [] }: ObservedRun): string[] => [
      `${shown.toSorted()} ${withheld.toSorted()}`,
    ];
    for (const [key, alike] of indexBy(runs, listsOf)) {
      const { shown = [], withheld = [] } = alike[0] ?? {};
      const drawn = shown.filter((id) => this.withheld.has(id)).length;
      const expected = runs.length * share ** withheld.length * (1 - share) ** drawn;
      if (alike.length > Math.max(1, TOO_ALIKE * expected))
        for (const run of alike) this.keys.set(run, key);
    }
  }
}
