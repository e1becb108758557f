import { runsOnRecord } from "../effect/on-record.js";
import { RunRecord } from "../effect/run-record.js";
import { AceError } from "../errors.js";
import type { ObservedRun } from "../learn/observe/observation.js";
import { observe } from "../learn/observe/observe.js";
import { isOwnCall } from "../learn/own-calls.js";
import { redactName, redactRun } from "../learn/redact-run.js";
import type { Store } from "../store/store.js";
import type { Log, ReadOptions } from "../trajectory/read.js";
import { type Selection, select } from "../trajectory/select.js";
import { runsIn } from "./logs.js";
import type { Settings } from "./settings.js";
import { unlessUnchanged } from "./unchanged-logs.js";

export interface ObserveLogsOptions extends ReadOptions, Selection {
  cwd: string;
  redactCommand?: string;
  /** The record is read, and not written. */
  dryRun?: boolean;
}

/** The runs on record, oldest first. Those that give no time are kept. */
export function recordedSince(store: Store | undefined, since?: Date): ObservedRun[] {
  if (!store)
    throw new AceError(
      "no-repository",
      "This is no Git repository, so it has no run record. Name a log.",
    );
  return runsOnRecord(store).filter(
    ({ time }) => !time || !since || Date.parse(time) >= since.getTime(),
  );
}

/**
 * What plain code sees in these logs, oldest first. The user's own sessions go into the run record,
 * so that one which has not changed is not read again. Other logs leave no trace.
 */
export async function observeLogs(
  logs: readonly Log[],
  store: Store | undefined,
  settings: Settings,
  options: ObserveLogsOptions,
): Promise<ObservedRun[]> {
  const { cwd, format, only, shard, sample, sessions, redactCommand: command } = options;
  const isPlain = sessions && ![format, only, shard, sample, command].some(Boolean);
  const lasting = new RunRecord(isPlain ? store : undefined, {
    isPrivate: true,
    dryRun: options.dryRun,
  });
  const found = new RunRecord(undefined, { mostRuns: Number.POSITIVE_INFINITY });
  let faults = 0;
  const through = unlessUnchanged({
    record: lasting,
    haveTaught: async () => true,
    onKnown: (run) => found.add(run),
    faults: () => faults,
  });
  const fault = (message: string): void => {
    faults++;
    options.fault(message);
  };
  const patterns = settings.redactPatterns;
  for await (const raw of select(runsIn(logs, { ...options, fault, through }), options)) {
    if (isOwnCall(raw.trajectory)) continue;
    const run = command ? await redactRun(raw, { patterns, command, cwd }) : raw;
    const source = { ...run.source, name: redactName(run.source.name, patterns) };
    const seen = observe({ ...run, source }, { ...settings, isRedacted: command !== undefined });
    found.add(seen, run);
    if (isPlain && !lasting.get(source)) lasting.add(seen, run);
  }
  lasting.save();
  return found.all();
}
