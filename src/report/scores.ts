import { chunks } from "../lists.js";
import { describeScore, type Score, scoreOf } from "../measure/statistics.js";
import type { EvalScore, Method, Stamp, Training } from "../measure/training.js";
import { shortHash } from "../text/hash.js";

/** When a score was measured, and whether it still speaks for the playbook. */
export interface Dating {
  /** ISO 8601. */
  date: string;
  /** Null before the first commit, or if an earlier release did not keep it. */
  commit: string | null;
  /**
   * The playbook renders otherwise now. It is false for a baseline, which does not use the
   * playbook, and null if an earlier release kept too little to tell.
   */
  hasChanged: boolean | null;
  /** The playbook that `eval` scored had edits that were not in that commit. */
  uncommitted?: boolean;
}

export interface LatestScore extends Score, Dating {
  /** The name of the tasks' file. */
  tasks: string;
  /** First attempts were made while the playbook was learning from those same tasks. */
  kind: "eval" | "held-out" | "first-attempts";
  trials: number;
}

/** `after` counts the training tasks of all runs so far. */
export type ScorePoint = Score & Dating & { after: number };

export interface Scores {
  /** The playbook's latest score on each set of tasks, the newest first. */
  scores: LatestScore[];
  accuracy: { training: ScorePoint[]; heldOut: ScorePoint[] };
  /** The latest score of each method, for each set of tasks on which a baseline has been run. */
  comparisons: { tasks: string; scores: (Score & Dating & { method: Method })[] }[];
}

export interface ScoredRun {
  at: string;
  head?: string | null;
  training?: Training;
  score?: EvalScore;
}

type RecordedTraining = Training & Pick<ScoredRun, "at" | "head">;
type DatingOf = (training: RecordedTraining, stamp?: Partial<Stamp>) => Dating;

export const MOST_SCORES = 8;
const POINTS_PER_RUN = 10;
const LEAST_TASKS_PER_POINT = 4;

/** A run that was resumed has a record for each sitting, and the last holds all. */
export function trainingsIn(runs: readonly ScoredRun[]): RecordedTraining[] {
  const entries = runs.flatMap(({ training, at, head }) =>
    training ? [[training.id, { ...training, at, head }] as const] : [],
  );
  return [...new Map(entries).values()];
}

/** `text` is the playbook as it renders now. */
export function scoresOf(runs: readonly ScoredRun[], text: string): Scores {
  const now = shortHash(text);
  const datingOf: DatingOf = ({ method, at, head, ended }, stamp = ended ?? {}) => ({
    date: stamp.date ?? at,
    commit: stamp.commit ?? (method === "playbook" ? null : (head ?? null)),
    hasChanged: method !== "playbook" ? false : stamp.rendered ? stamp.rendered !== now : null,
  });
  const trainings = trainingsIn(runs);
  const ofPlaybook = trainings.filter(({ method }) => method === "playbook");
  const measured = [
    ...ofPlaybook.flatMap((training) => scoresInTraining(training, datingOf)),
    ...runs.flatMap(({ score }) => (score ? [scoreInEval(score, now)] : [])),
  ].sort(([, a], [, b]) => a.date.localeCompare(b.date));
  return {
    scores: [...new Map(measured).values()].sort((a, b) => b.date.localeCompare(a.date)),
    accuracy: accuracyOf(ofPlaybook, datingOf),
    comparisons: comparisonsOf(trainings, datingOf),
  };
}

function figuresOf({ correct, total, accuracy, interval }: Score): Score {
  return { correct, total, accuracy, interval };
}

type ByTasks = [digest: string, score: LatestScore];

function scoreInEval({ tasks, rendered, ...score }: EvalScore, now: string): ByTasks {
  return [
    tasks.digest,
    { tasks: tasks.name, kind: "eval", ...score, hasChanged: rendered !== now },
  ];
}

function scoresInTraining(training: RecordedTraining, datingOf: DatingOf): ByTasks[] {
  const { tasks, verdicts, val, validations } = training;
  const entry = (
    { name, digest }: EvalScore["tasks"],
    kind: LatestScore["kind"],
    score: Score,
    stamp?: Partial<Stamp>,
  ): ByTasks => [
    digest,
    { tasks: name, kind, ...figuresOf(score), trials: 1, ...datingOf(training, stamp) },
  ];
  const epoch = scoreOf(
    chunks(verdicts, tasks.count).findLast(({ length }) => length === tasks.count) ?? [],
  );
  const held = validations.at(-1);
  const heldOut = val && held ? [entry(val, "held-out", held, held)] : [];
  // Where one file is both, the held-out pass scored the playbook as it ended.
  const hasEpoch = epoch.total > 0 && val?.digest !== tasks.digest;
  return [...heldOut, ...(hasEpoch ? [entry(tasks, "first-attempts", epoch)] : [])];
}

function accuracyOf(
  trainings: readonly RecordedTraining[],
  datingOf: DatingOf,
): Scores["accuracy"] {
  const accuracy: Scores["accuracy"] = { training: [], heldOut: [] };
  // Scores on two sets of tasks make no one line.
  const latestSet = trainings.findLast(({ val }) => val)?.val?.digest;
  let before = 0;
  for (const training of trainings) {
    const { verdicts, validations, val } = training;
    const size = Math.max(LEAST_TASKS_PER_POINT, Math.ceil(verdicts.length / POINTS_PER_RUN));
    chunks(verdicts, size).forEach((some, at) => {
      const score = scoreOf(some);
      const after = before + at * size + some.length;
      if (score.total > 0) accuracy.training.push({ ...score, ...datingOf(training), after });
    });
    for (const held of val?.digest === latestSet ? validations : [])
      accuracy.heldOut.push({
        ...figuresOf(held),
        ...datingOf(training, held),
        after: before + held.after,
      });
    before += verdicts.length;
  }
  return accuracy;
}

function comparisonsOf(
  trainings: readonly RecordedTraining[],
  datingOf: DatingOf,
): Scores["comparisons"] {
  const sets = new Map<string, { tasks: string; scores: Map<Method, Score & Dating> }>();
  for (const training of trainings) {
    const { method, conditions, tasks, val, verdicts, validations } = training;
    if (verdicts.length < tasks.count) continue;
    const key = `${conditions} ${val ? `val ${val.digest}` : tasks.digest}`;
    const name = val ? `${val.name}, held out` : `${tasks.name}, first attempts`;
    const set = sets.get(key) ?? { tasks: name, scores: new Map() };
    sets.set(key, set);
    const held = validations.at(-1);
    if (held) set.scores.set(method, { ...figuresOf(held), ...datingOf(training, held) });
    // Only the first epoch of the first run meets each task before it has been learned from.
    else if (!val && !set.scores.has(method))
      set.scores.set(method, { ...scoreOf(verdicts.slice(0, tasks.count)), ...datingOf(training) });
  }
  return [...sets.values()]
    .filter(({ scores }) => [...scores.keys()].some((method) => method !== "playbook"))
    .map(({ tasks, scores }) => ({
      tasks,
      scores: [...scores].map(([method, score]) => ({ method, ...score })),
    }));
}

export function describeDating({ date, commit, hasChanged, uncommitted }: Dating): string {
  const place = commit ? ` at ${commit.slice(0, 7)}` : ", at no recorded commit";
  const measured = `Measured on ${date.slice(0, 10)}${place}${uncommitted ? ", with uncommitted edits" : ""}.`;
  if (hasChanged === false) return measured;
  return `${measured} The playbook ${hasChanged ? "has" : "may have"} changed since.`;
}

export function describeLatest(score: LatestScore): string {
  const how = {
    eval: score.trials > 1 ? `, with ${score.trials} trials of each` : "",
    "held-out": ", held out in training",
    "first-attempts": ", on first attempts while it was learning",
  }[score.kind];
  return describeScore(score) + how;
}

export function notMeasured({ evalCommand }: { evalCommand: string }): string {
  return `Not measured yet. \`${evalCommand}\` scores the playbook on a file of tasks.`;
}

/** What follows a list of the first `MOST_SCORES` scores. */
export function describeScoreNotes(summary: Scores & { evalCommand: string }): string[] {
  const { scores, evalCommand } = summary;
  const more = scores.length - MOST_SCORES;
  const isCurrent = ({ hasChanged, kind }: LatestScore): boolean =>
    hasChanged === false && kind !== "first-attempts";
  return [
    ...(more > 0 ? [`And ${more} older, which \`ace report --json\` lists.`] : []),
    ...(scores.some(isCurrent) ? [] : [`\`${evalCommand}\` scores the playbook as it is now.`]),
  ];
}
