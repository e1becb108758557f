import type { ObservedRun } from "../learn/observe/observation.js";
import { DEFAULT_MARGIN } from "../playbook/bullet.js";
import type { Op } from "../playbook/delta.js";
import { readBlockHistory } from "../store/block-history.js";
import { snapshotAt } from "../store/snapshot.js";
import type { Store } from "../store/store.js";
import type { BulletEffect } from "./bullet-effect.js";
import { isMeasured } from "./describe.js";
import type { EffectFacts } from "./evidence.js";
import { RunRecord } from "./run-record.js";

export function runsOnRecord(store: Store): ObservedRun[] {
  return new RunRecord(store, { isPrivate: true }).all();
}

/** What this clone's run record shows of these bullets. It is empty if there is no run on record. */
export async function effectsOnRecord(
  store: Store,
  playbook: Pick<EffectFacts, "bullets" | "changes" | "wanted">,
  runs: readonly ObservedRun[] = runsOnRecord(store),
): Promise<BulletEffect[]> {
  if (runs.length === 0) return [];
  const [{ effectsOf }, blocks] = await Promise.all([
    import("./verdicts.js"),
    readBlockHistory(store),
  ]);
  return effectsOf({ ...playbook, runs, blocks }, store.config.margin ?? DEFAULT_MARGIN);
}

/** For a table of changes: by id, a line on each bullet at `tip`, or removed by `ops`, that runs say something of. */
export async function effectsOfChanged(
  store: Store,
  tip: string,
  ops: readonly Op[],
): Promise<Map<string, string>> {
  const runs = runsOnRecord(store);
  if (runs.length === 0) return new Map();
  const { playbook, history } = await snapshotAt(store, tip);
  const removed = ops.flatMap((op) => (op.op === "remove" ? op.bullet : []));
  const bullets = [...playbook.bullets, ...removed];
  const wanted = new Set(ops.map(({ id }) => id));
  const effects = await effectsOnRecord(store, { bullets, changes: history.changes, wanted }, runs);
  return new Map(
    effects
      .filter(isMeasured)
      .map(({ id, verdict, summary }) => [id, `Effect: ${verdict}, ${summary}.`]),
  );
}
