import { effectsOnRecord, runsOnRecord } from "../effect/on-record.js";
import { resolveCommit } from "../git/refs.js";
import type { Bullet } from "../playbook/bullet.js";
import type { PlaybookFindings } from "../report/answer.js";
import type { Change } from "../store/change.js";
import type { Store } from "../store/store.js";
import { failuresIn, isOrdinary } from "./failures.js";
import { resolveSettings } from "./settings.js";
import { findStale, whyStale } from "./stale.js";

/** What the run record and the repository say of the playbook. */
export async function findingsOn(
  store: Store | null,
  playbook: { bullets: readonly Bullet[]; changes: readonly Change[] },
): Promise<PlaybookFindings> {
  if (!store) return { runs: 0, effects: [], uncovered: [], stale: [] };
  const runs = runsOnRecord(store);
  const [effects, failures] = await Promise.all([
    effectsOnRecord(store, playbook, runs),
    runs.length > 0 ? failuresIn(runs, store, resolveSettings(store.config).margin) : [],
  ]);
  const uncovered = failures
    .filter((each) => each.runs > 1 && !each.bullet && !isOrdinary(each))
    .map(({ signature, runs, fix, pending }) => ({ signature, runs, fix, pending }));
  const tip = await resolveCommit(store.repo, "HEAD");
  const stale = (await findStale(store, playbook.bullets, { tip, changes: playbook.changes })).map(
    ({ bullet: { id, text }, names }) => ({ id, text, why: whyStale(names) }),
  );
  return { runs: runs.length, effects, uncovered, stale };
}
