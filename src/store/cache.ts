import { isSystemError } from "../errors.js";
import { localPath, type Repository } from "../git/repository.js";
import { readIfPresent, writeAtomically } from "../system/files.js";
import { parseIfJson } from "../text/json.js";

let isWritable = true;

/** For a command that promises to write nothing at all. */
export function stopWritingCaches(): void {
  isWritable = false;
}

/** A missing or damaged cache is simply built again. */
export function readCache<Value>(
  repo: Pick<Repository, "commonDir">,
  name: string,
): Value | undefined {
  const bytes = readIfPresent(localPath(repo, "cache", `${name}.json`));
  return bytes ? (parseIfJson(bytes.toString()) as Value | undefined) : undefined;
}

export function writeCache(
  repo: Pick<Repository, "commonDir">,
  name: string,
  value: unknown,
): void {
  if (!isWritable) return;
  try {
    writeAtomically(localPath(repo, "cache", `${name}.json`), JSON.stringify(value));
  } catch (error) {
    // Commands that only read must work where nothing can be written.
    if (!isSystemError(error, "EACCES", "EPERM", "EROFS", "ENOSPC")) throw error;
  }
}
