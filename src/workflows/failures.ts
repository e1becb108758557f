import { reviewBranchName } from "../branches/review-branch.js";
import { loadConfig } from "../config/load.js";
import { coveringAmong } from "../effect/covering.js";
import type { Cause, ObservedRun, SeenFailure } from "../learn/observe/observation.js";
import { agreedFix, describeFix } from "../learn/patterns/agreed-fix.js";
import { Origins } from "../learn/patterns/origins.js";
import { byValue, type Pattern, patternsOf, seenIn } from "../learn/patterns/patterns.js";
import { type Bullet, hasFlag, whyHidden } from "../playbook/bullet.js";
import type { Support } from "../playbook/delta.js";
import { deltasIn, survivorsIn } from "../store/history.js";
import { locatePlaybook } from "../store/location.js";
import { snapshotAt } from "../store/snapshot.js";
import { openStore, type Store, type StoreOptions } from "../store/store.js";
import type { Log } from "../trajectory/read.js";
import { type ObserveLogsOptions, observeLogs, recordedSince } from "./observe-logs.js";
import { resolveSettings } from "./settings.js";

export interface RecurringFailure {
  signature: string;
  cause: Cause;
  runs: number;
  calls: number;
  /** When the first and the last of those runs began, if their logs say. */
  first: string | null;
  last: string | null;
  example: string;
  /** Where the example is. */
  at: Support["at"];
  fix: string | null;
  /** The id of the bullet in the prompt that covers it. */
  bullet: string | null;
  /** That of one which would, and waits for review. */
  pending: string | null;
}

export interface FailureReport {
  /** How many were looked at. */
  runs: number;
  /** The most frequent first. */
  failures: RecurringFailure[];
}

/** What keeps going wrong in these logs or, with none, in the runs on record. */
export async function failures(
  logs: readonly Log[] | null,
  options: StoreOptions & ObserveLogsOptions,
): Promise<FailureReport> {
  const { root, inRepository } = locatePlaybook(options.cwd, options.playbook);
  const store = inRepository ? await openStore(options) : undefined;
  const settings = resolveSettings(store?.config ?? (await loadConfig(root)));
  const runs = logs
    ? await observeLogs(logs, store, settings, options)
    : recordedSince(store, options.since);
  return { runs: runs.length, failures: await failuresIn(runs, store, settings.margin) };
}

/** The most frequent first. */
export async function failuresIn(
  runs: readonly ObservedRun[],
  store: Store | undefined,
  margin: number,
): Promise<RecurringFailure[]> {
  const cover = store ? await coverage(store, margin) : () => ({});
  const found = patternsOf(runs, "failure").flatMap((pattern) => {
    const failure = summarised(pattern);
    return failure ? [{ ...failure, ...cover(pattern) }] : [];
  });
  return found.sort((a, b) => b.runs - a.runs || b.calls - a.calls);
}

/** What any agent meets in the course of its work, and that no lesson would end. */
export function isOrdinary({ cause, fix, bullet }: RecurringFailure): boolean {
  return cause === "slip" || (cause === "faults" && !fix && !bullet);
}

function summarised({ key, sightings }: Pattern<SeenFailure>): RecurringFailure | undefined {
  const [[, alike = []] = []] = byValue(sightings, ({ call }) => call);
  const example = alike.at(-1);
  if (!example) return undefined;
  const { runs, first = null, last = null, at } = seenIn(key, sightings, example);
  const { cause, command, error } = example.observation;
  const fix = agreedFix(alike);
  return {
    signature: key,
    cause,
    runs,
    calls: sightings.length,
    first,
    last,
    example: `${command}: ${error}`,
    at,
    fix: fix ? describeFix(fix) : null,
    bullet: null,
    pending: null,
  };
}

type Cover = (
  pattern: Pattern<SeenFailure>,
) => Partial<Pick<RecurringFailure, "bullet" | "pending">>;

async function coverage(store: Store, margin: number): Promise<Cover> {
  const [here, inReview] = await Promise.all(
    ["HEAD", `refs/heads/${reviewBranchName(store, "learn")}`].map(async (ref) => {
      const { playbook, history } = await snapshotAt(store, ref);
      const origins = new Origins(deltasIn(history));
      return coveringAmong(playbook.bullets, origins, survivorsIn(history.changes));
    }),
  );
  return (pattern) => {
    const landed = here?.(pattern) ?? [];
    const bullet = landed.find((each) => !whyHidden(each, margin));
    if (bullet) return { bullet: bullet.id };
    const proposed = inReview?.(pattern) ?? [];
    const isNew = ({ id }: Bullet): boolean => !landed.some((each) => each.id === id);
    const waiting = landed.find((each) => hasFlag(each, "held")) ?? proposed.find(isNew);
    return { pending: waiting?.id ?? null };
  };
}
