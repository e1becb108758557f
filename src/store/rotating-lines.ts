import { renameSync, rmSync, statSync } from "node:fs";
import { isSystemError } from "../errors.js";
import { appendLines, readJsonLines } from "./json-lines.js";

const DAY_MS = 86_400_000;

/**
 * Local notes in two files: the one that is being filled, and the one before it. That bounds their
 * size and their age, and processes can add to them at once, with no lock.
 */
export class RotatingLines<Entry extends object> {
  private readonly older: string;
  private readonly recent: string;

  /** The limits are for each of the two files. */
  constructor(
    path: string,
    private readonly most: { bytes: number; days?: number },
  ) {
    [this.older, this.recent] = [`${path}.older.jsonl`, `${path}.jsonl`];
  }

  /** Oldest first. */
  read(): Entry[] {
    const live = [this.older, this.recent].filter((path) => !this.hasExpired(path));
    return live.flatMap((path) => readJsonLines<Entry>(path));
  }

  /** Changes with each `append`. */
  version(): string {
    const found = statSync(this.recent, { throwIfNoEntry: false });
    return `${found?.size} ${found?.mtimeMs}`;
  }

  append(entries: readonly Entry[]): void {
    if (entries.length === 0) return;
    for (const path of [this.older, this.recent])
      if (this.hasExpired(path)) rmSync(path, { force: true });
    try {
      const { size, birthtimeMs } = statSync(this.recent);
      // A file system that keeps no time of birth gives 0.
      if (size > this.most.bytes || (birthtimeMs > 0 && this.isOld(birthtimeMs)))
        renameSync(this.recent, this.older);
    } catch (error) {
      // There is no file yet, or another process has just moved it.
      if (!isSystemError(error, "ENOENT")) throw error;
    }
    appendLines(this.recent, entries);
  }

  private hasExpired(path: string): boolean {
    return this.isOld(statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
  }

  private isOld(time: number): boolean {
    return Date.now() - time > (this.most.days ?? Number.POSITIVE_INFINITY) * DAY_MS;
  }
}
