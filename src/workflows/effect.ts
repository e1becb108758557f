import type { BulletEffect } from "../effect/bullet-effect.js";
import { readBlockHistory } from "../store/block-history.js";
import type { StoreOptions } from "../store/store.js";
import type { Log } from "../trajectory/read.js";
import { type ObserveLogsOptions, observeLogs, recordedSince } from "./observe-logs.js";
import { readWithPast } from "./rejected.js";
import { resolveSettings } from "./settings.js";

export interface EffectReport {
  /** How many were looked at. */
  runs: number;
  /** In the playbook's order. */
  bullets: BulletEffect[];
}

/** What each bullet has done in these logs or, with none, in the runs on record. */
export async function effect(
  logs: readonly Log[] | null,
  options: StoreOptions & ObserveLogsOptions,
): Promise<EffectReport> {
  const { playbook, config, store, changes } = await readWithPast(options);
  const settings = resolveSettings(config);
  const runs = logs
    ? await observeLogs(logs, store ?? undefined, settings, { ...options, dryRun: true })
    : recordedSince(store ?? undefined, options.since);
  const blocks = store && runs.length > 0 ? await readBlockHistory(store) : [];
  const { effectsOf } = await import("../effect/verdicts.js");
  const facts = { bullets: playbook.bullets, changes, runs, blocks };
  return { runs: runs.length, bullets: effectsOf(facts, settings.margin) };
}
