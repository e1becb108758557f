import { renameSync, statSync } from "node:fs";
import { isSystemError } from "../errors.js";
import { localPath } from "../git/repository.js";
import { shortHash } from "../text/hash.js";
import { appendLines, readJsonLines } from "./json-lines.js";
import type { Store } from "./store.js";

// A hash for every step that has taught would swell the trailers, so this clone keeps them: those in
// the file that it is filling, and those in the one before.
const MOST_BYTES = 2 * 1024 * 1024;

function pathsOf({ repo, name }: Store): [older: string, recent: string] {
  const path = localPath(repo, "cache", `steps-${shortHash(name)}`);
  return [`${path}.older.jsonl`, `${path}.jsonl`];
}

export function readTaughtSteps<Entry>(store: Store): Entry[] {
  return pathsOf(store).flatMap((path) => readJsonLines<Entry>(path));
}

export function rememberTaughtSteps(store: Store, entries: readonly object[]): void {
  if (entries.length === 0) return;
  const [older, recent] = pathsOf(store);
  try {
    if (statSync(recent).size > MOST_BYTES) renameSync(recent, older);
  } catch (error) {
    // There is no file yet, or another process has just moved it.
    if (!isSystemError(error, "ENOENT")) throw error;
  }
  appendLines(recent, entries);
}
