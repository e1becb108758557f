import { existsSync } from "node:fs";
import { join } from "node:path";
import { namesFor } from "../store/location.js";
import { isKnown, isNear } from "../store/new-playbook.js";
import { Queue } from "../store/queue.js";
import type { Store } from "../store/store.js";
import type { Log } from "../trajectory/read.js";
import { contextOf } from "./context.js";
import { Intake } from "./learn/intake.js";
import type { LearnRequest } from "./learn/learn.js";
import { partsFor } from "./learn/parts.js";
import type { QueuedJob } from "./learn/queue.js";
import { failedResult } from "./learn/result.js";

/** A pipe cannot be read twice, so runs for a misspelt playbook are redacted and queued. */
export async function queuePipedRuns(
  store: Store,
  logs: readonly Log[],
  request: LearnRequest,
  error: string,
): Promise<{ queued: number; errors: string[] }> {
  const parts = await partsFor(store, request, contextOf(store, request));
  const pipes = logs.filter(({ isPipe }) => isPipe);
  for await (const job of new Intake({ logs: pipes }, request, parts).read())
    parts.report.add(parts.queue.release([failedResult({ job, error })]));
  const { trajectories, errors } = parts.report.finish();
  const lost = trajectories.flatMap((each) => (each.queued ? [] : (each.error ?? [])));
  return {
    queued: trajectories.filter(({ queued }) => queued).length,
    errors: [...errors, ...lost.filter((each) => each !== error)],
  };
}

/** Gives this playbook the queued runs that wait for a misspelling of its name. */
export async function claimMisspeltRuns(store: Store): Promise<void> {
  const queue = new Queue<QueuedJob>(store.repo);
  const isMisspelt = async (path: string): Promise<boolean> =>
    path !== store.path &&
    isNear({ ...namesFor(path), path }, store) &&
    !existsSync(join(store.root, path)) &&
    !(await isKnown({ ...store, path }));
  const verdicts = new Map<string, boolean>();
  for (const key of queue.keys()) {
    // Whoever finishes the queue reports an entry that cannot be read.
    const job = queue.get(key, () => undefined);
    if (!job) continue;
    if (!verdicts.has(job.playbook)) verdicts.set(job.playbook, await isMisspelt(job.playbook));
    if (verdicts.get(job.playbook)) queue.put(key, { ...job, playbook: store.path });
  }
}
