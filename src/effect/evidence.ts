import type { ObservedRun } from "../learn/observe/observation.js";
import { Origins } from "../learn/patterns/origins.js";
import { patternsOf } from "../learn/patterns/patterns.js";
import { indexBy } from "../lists.js";
import type { Bullet } from "../playbook/bullet.js";
import { rewordedIds } from "../playbook/ops.js";
import type { BlockVersion } from "../store/block-history.js";
import type { Change } from "../store/change.js";
import { survivorsIn } from "../store/history.js";
import { type Beginning, beforeAndAfter } from "./before-and-after.js";
import type { BeforeAndAfter, HoldoutResult } from "./bullet-effect.js";
import { coveringAmong } from "./covering.js";
import { Exposure } from "./exposure.js";
import { HoldoutRuns } from "./holdout-runs.js";
import { ownFailure } from "./own-failure.js";

export interface EffectFacts {
  bullets: readonly Bullet[];
  changes: readonly Change[];
  /** Oldest first. */
  runs: readonly ObservedRun[];
  blocks: readonly (readonly BlockVersion[])[];
  /** If given, other bullets than these may be left out of the result. */
  wanted?: ReadonlySet<string>;
}

/** What the runs show of one bullet, before any verdict. */
export interface BulletEvidence {
  bullet: Bullet;
  runs: number;
  failure: BeforeAndAfter | null;
  isCheck: boolean;
  holdouts: HoldoutResult[];
  holdoutShare: number | undefined;
}

interface Past extends Beginning {
  signature?: string;
  /** When its words last changed. */
  reworded?: string;
}

const RUNS_FOR_A_PATTERN = 2;

export function evidenceFor(facts: EffectFacts): BulletEvidence[] {
  const { changes, runs, blocks, wanted } = facts;
  const survivors = survivorsIn(changes);
  const merged = indexBy([...survivors], ([, survivor]) => [survivor]);
  const [exposure, holdout] = [new Exposure(runs, blocks), new HoldoutRuns(runs)];
  const all = facts.bullets.map((bullet) => {
    const gone = (merged.get(bullet.id) ?? []).map(([id]) => id);
    return { bullet, had: exposure.runsWith([bullet.id, ...gone]) };
  });
  // A bullet that no run had is in no test, and so has no bearing on another's verdict.
  const chosen = all.filter(({ bullet, had }) => had.size > 0 || (wanted?.has(bullet.id) ?? true));
  const deltas = changes.flatMap(({ delta, ops }) => (delta ? [{ ...delta, ops }] : []));
  const bullets = chosen.map(({ bullet }) => bullet);
  const covering = coveringAmong(bullets, new Origins(deltas), survivors);
  const covered = indexBy(patternsOf(runs, "failure"), (pattern) =>
    covering(pattern).map(({ id }) => id),
  );
  const failing = indexBy(runs, ({ observations }) =>
    observations.flatMap((each) =>
      each.kind === "failure" && each.cause !== "faults" ? each.call : [],
    ),
  );
  const beginnings = beginningsIn(changes);
  return chosen.map(({ bullet, had }) => {
    const { signature, reworded, ...beginning } = beginnings.get(bullet.id) ?? { taughtBy: [] };
    const patterns = covered.get(bullet.id) ?? [];
    const named = patterns[0]?.key ?? (signature?.startsWith("#") ? null : signature);
    const sightings = patterns.flatMap((pattern) => pattern.sightings);
    const own = named === undefined ? undefined : ownFailure(bullet, named, sightings, failing);
    const hadOldWords = exposure.hadOldWords(bullet, reworded);
    return {
      bullet,
      runs: had.size,
      failure: own ? beforeAndAfter(runs, own, had, beginning, hadOldWords) : null,
      isCheck: own?.isCheck ?? false,
      holdouts: holdout.compare(bullet.id, own),
      holdoutShare: holdout.share,
    };
  });
}

/** A bullet that is added again, as after a revert, keeps its first beginning. */
function beginningsIn(changes: readonly Change[]): Map<string, Past> {
  const entries = changes.flatMap(({ delta, ops, date: landed }) => {
    const sources = delta?.kind === "learn" ? (delta.sources ?? delta.source ?? []) : [];
    const taughtBy = [sources]
      .flat()
      .slice(0, RUNS_FOR_A_PATTERN)
      .map(({ id }) => id);
    return ops.flatMap((op) =>
      op.op === "add" ? [[op.id, { taughtBy, landed, signature: op.signature }] as const] : [],
    );
  });
  const beginnings = new Map<string, Past>(entries.toReversed());
  for (const { ops, date } of changes)
    for (const id of rewordedIds(ops)) Object.assign(beginnings.get(id) ?? {}, { reworded: date });
  return beginnings;
}
