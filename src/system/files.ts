import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { isSystemError } from "../errors.js";

export function unlessMissing<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (isSystemError(error, "ENOENT", "ENOTDIR")) return null;
    throw error;
  }
}

export function readIfPresent(path: string): Buffer | null {
  return unlessMissing(() => readFileSync(path));
}

export function listIfPresent(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder).sort()) ?? [];
}

/** Follows symbolic links as far as the path exists. */
export function realPath(path: string): string {
  const real = unlessMissing(() => realpathSync.native(path));
  if (real !== null || dirname(path) === path) return real ?? path;
  return join(realPath(dirname(path)), basename(path));
}

/** A crash leaves the old file or the new one, never a part of either. A pipe or device stays one. */
export function writeAtomically(
  path: string,
  content: Uint8Array | string,
  { mode = 0o666, flush = true } = {},
): void {
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
    writeFileSync(path, content);
    return;
  }
  const temporary = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  rmSync(temporary, { force: true });
  const descriptor = openSync(temporary, "wx", mode);
  try {
    try {
      writeFileSync(descriptor, content);
      if (flush) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Puts a finished file in place in one step, even from another file system. */
export function moveIntoPlace(prepared: string, path: string): void {
  try {
    renameSync(prepared, path);
  } catch (error) {
    if (!isSystemError(error, "EXDEV")) throw error;
    writeAtomically(path, readFileSync(prepared), { mode: statSync(prepared).mode });
    rmSync(prepared);
  }
}
