import { setImmediate } from "node:timers/promises";
import {
  type CuratedLesson,
  type CurateOptions,
  type Curation,
  curateEach,
  type Taught,
} from "./curate.js";
import type { RunToReflect } from "./lesson.js";

// One call that hangs must not keep the lessons before it from being committed.
const PATIENCE_MS = 10_000;

/**
 * Gathers the lessons of runs that are reflected on side by side, so that alike ones can share a
 * Curator call. The first to come waits for the reflections that have begun by then, and for no
 * later one, so a pipe that stays open holds nothing up.
 */
export class LessonGatherer {
  private readonly underWay = new Set<Promise<unknown>>();
  private readonly places = new WeakMap<RunToReflect, number>();
  private begun = 0;
  private readonly recent: CuratedLesson[] = [];
  private turn: { taught: Taught[]; curated: Promise<Map<Taught, Curation | Error>> } | undefined;

  constructor(private readonly options: CurateOptions) {}

  /** Notes a reflection that may bring lessons. */
  expect(run: RunToReflect, reflection: Promise<unknown>): void {
    this.places.set(run, this.begun++);
    const ended: Promise<unknown> = Promise.allSettled([reflection]).then(() =>
      this.underWay.delete(ended),
    );
    this.underWay.add(ended);
  }

  async curate(taught: readonly Taught[]): Promise<(Curation | Error)[]> {
    if (!this.options.model) return curateEach(taught, this.options, []);
    this.turn ??= { taught: [], curated: this.curateGathered() };
    for (const each of taught) this.turn.taught.push(each);
    const curated = await this.turn.curated;
    return taught.map((each) => curated.get(each) as Curation | Error);
  }

  private async curateGathered(): Promise<Map<Taught, Curation | Error>> {
    await endOrSilence([...this.underWay]);
    // The last reflections hand in their lessons a moment after they end.
    await setImmediate();
    // The order of the input, and not that of the replies, decides what each call is sent.
    const placeOf = ({ run }: Taught): number => this.places.get(run) ?? this.begun;
    const taught = this.turn?.taught.toSorted((a, b) => placeOf(a) - placeOf(b)) ?? [];
    this.turn = undefined;
    const curations = await curateEach(taught, this.options, this.recent);
    return new Map(taught.map((each, at) => [each, curations[at] as Curation | Error]));
  }
}

/** Waits until all have ended, or none has for some time. */
function endOrSilence(underWay: readonly Promise<unknown>[]): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS);
    void Promise.all(underWay.map((each) => each.then(() => timer.refresh()))).then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}
