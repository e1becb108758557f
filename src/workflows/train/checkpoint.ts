import { rmSync } from "node:fs";
import { localPath } from "../../git/repository.js";
import type { TaskSet } from "../../measure/tasks.js";
import type { Training } from "../../measure/training.js";
import type { Destination } from "../../store/land.js";
import type { Store } from "../../store/store.js";
import { readIfPresent, writeAtomically } from "../../system/files.js";
import { shortHash } from "../../text/hash.js";
import { asObject, parseIfJson } from "../../text/json.js";
import type { TaskRunner } from "../measure/runner.js";
import type { TrainRequest } from "./options.js";

/** All that a stopped run needs to go on. */
export interface Progress {
  v: 1;
  training: Training;
  /** How many tasks had been done when the playbook was last refined. */
  refinedAt: number;
  /** For the batch that is not finished. */
  firstVerdicts: Training["verdicts"];
  /** A baseline's context, or the right attempts that a wrong one may be compared with. */
  context: string;
  /**
   * The held-out marks for each playbook that has been measured, by a hash of it. An earlier
   * release wrote a digit for each task.
   */
  measured: Record<string, number[] | string>;
  paidFor: Record<string, unknown>;
}

/** Keeps a run's place, so that the same command goes on from it. A dry run keeps none. */
export class Checkpoint {
  readonly progress: Progress;
  private readonly path: string | null;
  private readonly budget: TaskRunner["budget"];

  constructor(
    store: Store,
    set: TaskSet,
    { conditions, budget }: TaskRunner,
    destination: Destination,
    options: TrainRequest,
  ) {
    const method = [options.baseline, options.online, options.epochs ?? 1, conditions];
    const key = shortHash(
      ...[store.path, destination.ref, set.digest, options.val?.digest, ...method].map(String),
    );
    this.path = destination.dryRun ? null : localPath(store.repo, "train", `${key}.json`);
    const stopped = this.path && !options.restart ? readProgress(store, this.path) : undefined;
    if (stopped) options.onResume?.(stopped.training.verdicts.length);
    this.progress = stopped ?? begin(store, set, { key, conditions }, options);
    this.budget = budget;
    budget.paidFor = this.progress.paidFor;
  }

  /** Within a step, with the results that have been paid for so far. */
  write(): void {
    if (!this.path) return;
    const progress = { ...this.progress, paidFor: this.budget.paidFor };
    writeAtomically(this.path, JSON.stringify(progress), { mode: 0o600 });
  }

  /** After a step that is whole. */
  advance(context = ""): void {
    this.progress.context = context;
    this.budget.forget();
    this.write();
  }

  remove(): void {
    if (this.path) rmSync(this.path, { force: true });
  }
}

function readProgress({ warn }: Store, path: string): Progress | undefined {
  const bytes = readIfPresent(path);
  if (!bytes) return undefined;
  const progress = parseIfJson(bytes.toString());
  if (asObject(progress).v === 1) return progress as Progress;
  warn(`${path} is damaged or from a newer ace, so the run starts again.`);
  return undefined;
}

function begin(
  store: Store,
  set: TaskSet,
  { key, conditions }: Record<"key" | "conditions", string>,
  options: TrainRequest,
): Progress {
  const { val, baseline, online = false, flags } = options;
  // The same run from the same playbook has the same sources, so it can be repeated exactly.
  const start = readIfPresent(store.file)?.toString() ?? "";
  const training: Training = {
    id: shortHash(key, start, String(flags.seed)),
    method: baseline ?? "playbook",
    online,
    conditions,
    tasks: { name: set.name, digest: set.digest, count: set.tasks.length },
    val: val ? { name: val.name, digest: val.digest } : null,
    verdicts: [],
    validations: [],
    refusals: [],
  };
  const empty = { firstVerdicts: [], context: "", measured: {}, paidFor: {} };
  return { v: 1, training, refinedAt: 0, ...empty };
}
