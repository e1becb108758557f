import { chunks } from "../lists.js";
import { percent } from "../measure/statistics.js";
import { addUsage, noUsage, type Usage } from "../model/model.js";
import type { Bullet } from "../playbook/bullet.js";
import { timesSeenAgain } from "../playbook/ops.js";
import type { Change } from "../store/history.js";
import type { Rejection } from "../store/rejection-entry.js";
import type { PlaybookFindings } from "./answer.js";
import { type ScoredRun, type Scores, scoresOf, trainingsIn } from "./scores.js";

export interface Summary extends Scores {
  playbook: string;
  findings: PlaybookFindings;
  size: { bullets: number; rendered: number; tokens: number; held: number };
  deltas: number;
  /** The number of bullets after each change, oldest first. A long history is thinned out. */
  growth: { delta: number; date: string; bullets: number }[];
  /** The command that would measure this playbook, with placeholders in capitals. */
  evalCommand: string;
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

interface Facts
  extends Pick<Summary, "playbook" | "findings" | "size" | "rejections" | "evalCommand"> {
  bullets: readonly Bullet[];
  changes: readonly Change[];
  runs: readonly (ScoredRun & { usage: Usage })[];
  /** The playbook as it renders now. */
  text: string;
}

/** Prices differ. This is the usual one, and the report says that it is assumed. */
const CACHED_PRICE = 0.1;
const MOST_BULLETS = 8;
const MOST_POINTS = 200;

export function summarise({ bullets, changes, runs, text, ...known }: Facts): Summary {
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
    ...scoresOf(runs, text),
    helpful: best(1),
    harmful: best(-1),
    seenAgain: Object.fromEntries(seenAgain),
    gateRefusals: trainingsIn(runs).reduce((sum, { refusals }) => sum + refusals.length, 0),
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

export function describeSaving({
  cachedTokens,
  cacheHitRate,
  savedTokens,
}: Summary["usage"]): string {
  if (cachedTokens === 0) return "The provider reported no cached input.";
  return `${percent(cacheHitRate)} of the input was cached. If that costs ${percent(CACHED_PRICE)} of the full price, it saved as much as ${savedTokens.toLocaleString("en")} input tokens cost.`;
}
