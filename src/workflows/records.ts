import { statSync } from "node:fs";
import { isSystemError } from "../errors.js";
import { localPath } from "../git/repository.js";
import type { EvalScore, Training } from "../measure/training.js";
import type { Usage } from "../model/model.js";
import { appendLines, readJsonLines } from "../store/json-lines.js";
import type { Store } from "../store/store.js";
import { shortHash } from "../text/hash.js";

/** What one command spent and measured. It stays in this clone, for `ace report`. */
export interface CommandRecord {
  v: 1;
  /** ISO 8601. */
  at: string;
  command: "learn" | "refine" | "train" | "eval";
  usage: Usage;
  training?: Training;
  /** HEAD when `train` began. A baseline, which commits nothing, is dated by it. */
  head?: string | null;
  score?: EvalScore;
}

function pathOf({ repo, name }: Store): string {
  return localPath(repo, `runs-${shortHash(name)}.jsonl`);
}

export function recordCommand(store: Store, record: Omit<CommandRecord, "v" | "at">): void {
  if (record.usage.calls === 0 && !record.training && !record.score) return;
  try {
    appendLines(pathOf(store), [{ v: 1, at: new Date().toISOString(), ...record }]);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    store.warn(`This run will be missing from \`ace report\`: ${error.message}.`);
  }
}

export function readRecords(store: Store): CommandRecord[] {
  return readJsonLines<CommandRecord>(pathOf(store)).filter(({ v }) => v === 1);
}

/** Changes whenever a run is recorded. */
export function recordsVersion(store: Store): string {
  return String(statSync(pathOf(store), { throwIfNoEntry: false })?.size);
}
