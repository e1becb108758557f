import { chunks } from "../lists.js";
import { percent, type Score, scoreOf } from "../measure/statistics.js";
import type { Method, Training } from "../measure/training.js";
import { addUsage, noUsage, type Usage } from "../model/model.js";
import type { Bullet } from "../playbook/bullet.js";
import { timesSeenAgain } from "../playbook/ops.js";
import type { Change } from "../store/history.js";
import type { Rejection } from "../store/rejection-entry.js";
import type { PlaybookFindings } from "./answer.js";

export interface Summary {
  playbook: string;
  findings: PlaybookFindings;
  size: { bullets: number; rendered: number; tokens: number; held: number };
  deltas: number;
  /** The number of bullets after each change, oldest first. A long history is thinned out. */
  growth: { delta: number; date: string; bullets: number }[];
  /** `after` counts the training tasks of all runs so far. */
  accuracy: { training: (Score & { after: number })[]; heldOut: (Score & { after: number })[] };
  /** The latest score of each method, for each set of tasks on which a baseline has been run. */
  comparisons: { tasks: string; scores: (Score & { method: Method })[] }[];
  helpful: Bullet[];
  harmful: Bullet[];
  /** By id, how many of a bullet's helpful votes only say that its lesson came up again. */
  seenAgain: Record<string, number>;
  rejections: Rejection[];
  gateRefusals: number;
  usage: Usage & {
    /** The share of input tokens that the provider read from its cache. */
    cacheHitRate: number;
    /** What the cache saved, as a number of input tokens at the full price. */
    savedTokens: number;
  };
}

interface Facts extends Pick<Summary, "playbook" | "findings" | "size" | "rejections"> {
  bullets: readonly Bullet[];
  changes: readonly Change[];
  runs: readonly { usage: Usage; training?: Training }[];
}

/** Prices differ. This is the usual one, and the report says that it is assumed. */
const CACHED_PRICE = 0.1;
const MOST_BULLETS = 8;
const MOST_POINTS = 200;
const POINTS_PER_RUN = 10;
const LEAST_TASKS_PER_POINT = 4;

export function summarise({ bullets, changes, runs, ...known }: Facts): Summary {
  // A run that was resumed has a record for each sitting, and the last holds all.
  const trainings = [
    ...new Map(
      runs.flatMap(({ training }) => (training ? [[training.id, training] as const] : [])),
    ).values(),
  ];
  const usage = runs.reduce((total, run) => addUsage(total, run.usage), noUsage());
  const seenAgain = timesSeenAgain(changes.flatMap(({ ops }) => ops));
  // That a lesson came up again does not show that it helped.
  const score = ({ id, helpful, harmful }: Bullet): number =>
    Math.max(0, helpful - (seenAgain.get(id) ?? 0)) - harmful;
  const best = (sign: number): Bullet[] =>
    bullets
      .filter((bullet) => (sign > 0 ? score(bullet) > 0 : bullet.harmful > 0 && score(bullet) <= 0))
      .sort((a, b) => sign * (score(b) - score(a)))
      .slice(0, MOST_BULLETS);
  return {
    ...known,
    deltas: changes.length,
    growth: growthOf(changes),
    accuracy: accuracyOf(trainings.filter(({ method }) => method === "playbook")),
    comparisons: comparisonsOf(trainings),
    helpful: best(1),
    harmful: best(-1),
    seenAgain: Object.fromEntries(seenAgain),
    gateRefusals: trainings.reduce((sum, { refusals }) => sum + refusals.length, 0),
    usage: {
      ...usage,
      cacheHitRate: usage.cachedTokens / (usage.inputTokens || 1),
      savedTokens: Math.round(usage.cachedTokens * (1 - CACHED_PRICE)),
    },
  };
}

function growthOf(changes: readonly Change[]): Summary["growth"] {
  const live = new Set<string>();
  const points = changes.map(({ date, ops }, at) => {
    for (const op of ops) {
      if (op.op === "add") live.add(op.id);
      else if (op.op === "remove") live.delete(op.id);
      else if (op.op === "merge") for (const id of op.from) live.delete(id);
    }
    return { delta: at + 1, date, bullets: live.size };
  });
  return chunks(points, Math.ceil(points.length / MOST_POINTS) || 1).flatMap((some) =>
    some.slice(-1),
  );
}

function accuracyOf(trainings: readonly Training[]): Summary["accuracy"] {
  const accuracy: Summary["accuracy"] = { training: [], heldOut: [] };
  // Scores on two sets of tasks make no one line.
  const latestSet = trainings.findLast(({ val }) => val)?.val?.digest;
  let before = 0;
  for (const { verdicts, validations, val } of trainings) {
    const size = Math.max(LEAST_TASKS_PER_POINT, Math.ceil(verdicts.length / POINTS_PER_RUN));
    chunks(verdicts, size).forEach((some, at) => {
      const score = scoreOf(some);
      if (score.total > 0)
        accuracy.training.push({ ...score, after: before + at * size + some.length });
    });
    for (const { commit: _, ...score } of val?.digest === latestSet ? validations : [])
      accuracy.heldOut.push({ ...score, after: before + score.after });
    before += verdicts.length;
  }
  return accuracy;
}

function comparisonsOf(trainings: readonly Training[]): Summary["comparisons"] {
  const sets = new Map<string, { tasks: string; scores: Map<Method, Score> }>();
  const enter = (key: string, tasks: string, method: Method, score: Score): void => {
    const set = sets.get(key) ?? { tasks, scores: new Map() };
    sets.set(key, set);
    set.scores.set(method, score);
  };
  for (const { method, conditions, tasks, val, verdicts, validations } of trainings) {
    if (verdicts.length < tasks.count) continue;
    const {
      after: _,
      commit: __,
      ...held
    } = validations.at(-1) ?? { after: 0, commit: null, ...scoreOf([]) };
    const key = `${conditions} ${val ? `val ${val.digest}` : tasks.digest}`;
    if (val) enter(key, `${val.name}, held out`, method, held);
    // Only the first epoch of the first run meets each task before it has been learned from.
    else if (!sets.get(key)?.scores.has(method))
      enter(key, `${tasks.name}, first attempts`, method, scoreOf(verdicts.slice(0, tasks.count)));
  }
  return [...sets.values()]
    .filter(({ scores }) => [...scores.keys()].some((method) => method !== "playbook"))
    .map(({ tasks, scores }) => ({
      tasks,
      scores: [...scores].map(([method, score]) => ({ method, ...score })),
    }));
}

export function describeSaving({
  cachedTokens,
  cacheHitRate,
  savedTokens,
}: Summary["usage"]): string {
  if (cachedTokens === 0) return "The provider reported no cached input.";
  return `${percent(cacheHitRate)} of the input was cached. If that costs ${percent(CACHED_PRICE)} of the full price, it saved as much as ${savedTokens.toLocaleString("en")} input tokens cost.`;
}
