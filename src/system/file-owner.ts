import { statSync } from "node:fs";
import { hostname } from "node:os";
import { basename } from "node:path";
import { isSystemError } from "../errors.js";
import { randomId, shortHash } from "../text/hash.js";
import { readIfPresent } from "./files.js";

// A process id says nothing about another machine, and is in time given to another process.
const SILENCE_MS = 120_000;

/** A name for a file that a process owns, by which others can tell whether it still runs. */
export function ownedName(pid = process.pid): string {
  return `${pid}-${shortHash(hostname())}-${randomId()}`;
}

/** An owner that needs the file for long must keep touching it. */
export function isAbandoned(file: string): boolean {
  const heard = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - heard > SILENCE_MS) return true;
  const [pid, host] = basename(file).split("-");
  return host === shortHash(hostname()) && !isRunning(Number(pid));
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // In a container with no init, nothing reaps a killed process, and it still takes signals.
    return !/\) Z [^)]*$/.test(readIfPresent(`/proc/${pid}/stat`)?.toString() ?? "");
  } catch (error) {
    if (isSystemError(error, "ESRCH", "EPERM", "EACCES")) return error.code !== "ESRCH";
    throw error;
  }
}
