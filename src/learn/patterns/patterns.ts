import type { Support } from "../../playbook/delta.js";
import type { Observation, ObservedRun } from "../observe/observation.js";

export interface Sighting<Kind extends Observation = Observation> {
  run: ObservedRun;
  observation: Kind;
}

/** One observation, in every run that has it as its own. */
export interface Pattern<Kind extends Observation = Observation> {
  key: string;
  /** Oldest first. */
  sightings: Sighting<Kind>[];
}

/** Oldest first. Runs with no time keep the order in which they were recorded. */
export function inTimeOrder(runs: Iterable<ObservedRun>): ObservedRun[] {
  const timeOf = ({ time }: ObservedRun): number => Date.parse(time ?? "") || 0;
  return [...runs].sort((a, b) => timeOf(a) - timeOf(b));
}

/** Groups the observations of one kind. A call counts once, whichever log repeats it. */
export function patternsOf<Kind extends Observation["kind"]>(
  runs: readonly ObservedRun[],
  kind: Kind,
): Pattern<Extract<Observation, { kind: Kind }>>[] {
  type Wanted = Extract<Observation, { kind: Kind }>;
  const groups = new Map<string, Sighting<Wanted>[]>();
  const counted = new Map<string, ObservedRun>();
  for (const run of runs) {
    for (const observation of run.observations.filter(
      (each): each is Wanted => each.kind === kind,
    )) {
      const { key, mark } = observation;
      if (mark && (counted.get(mark) ?? run) !== run) continue;
      if (mark) counted.set(mark, run);
      if (!groups.get(key)?.push({ run, observation })) groups.set(key, [{ run, observation }]);
    }
  }
  return [...groups].map(([key, sightings]) => ({ key, sightings }));
}

export function runsOf(sightings: readonly Sighting[]): ObservedRun[] {
  return [...new Set(sightings.map(({ run }) => run))];
}

/** A session with its forks and sub-agents is one, and so are the trials of a task. */
export function independent(runs: readonly ObservedRun[]): number {
  return new Set(runs.map(({ source, taskId }) => taskId ?? source.family ?? source.id)).size;
}

/** The sightings by what `valueOf` gives for them, with the value of the most runs first. */
export function byValue<Kind extends Observation>(
  sightings: readonly Sighting<Kind>[],
  valuesOf: (observation: Kind) => string | readonly string[],
): [value: string, sightings: Sighting<Kind>[]][] {
  const groups = new Map<string, Sighting<Kind>[]>();
  for (const sighting of sightings)
    for (const value of new Set([valuesOf(sighting.observation)].flat()))
      if (!groups.get(value)?.push(sighting)) groups.set(value, [sighting]);
  const sizes = new Map([...groups].map(([value, each]) => [value, runsOf(each).length]));
  // Ties go by the text, so that the order of the logs does not change a lesson's words.
  return [...groups].sort(
    ([a], [b]) => (sizes.get(b) ?? 0) - (sizes.get(a) ?? 0) || a.localeCompare(b, "en"),
  );
}

/** In how many runs, from when to when, and where `example` is. */
export function seenIn(key: string, sightings: readonly Sighting[], example: Sighting): Support {
  const runs = runsOf(sightings);
  const times = runs.flatMap(({ time }) => time ?? []);
  const { source, taskId } = example.run;
  return {
    key,
    runs: runs.length,
    first: times[0],
    last: times.at(-1),
    at: { name: source.name, source: source.id, taskId, step: example.observation.step },
  };
}
