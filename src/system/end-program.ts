import { type ChildProcess, spawnSync } from "node:child_process";
import { join } from "node:path";
import { isSystemError } from "../errors.js";

/**
 * Ends a program and all that it started. Outside Windows it must lead a process group. This is
 * synchronous, so that it also works while ace exits.
 */
export function endProgram(child: ChildProcess): void {
  if (!child.pid) return;
  if (process.platform !== "win32") endGroup(child.pid);
  // Windows soon gives the id of a process that has ended to another.
  else if (child.exitCode === null && child.signalCode === null) endTree(child.pid);
  // In case that failed. If the program really may not be ended, this raises its `error` event.
  child.kill("SIGKILL");
}

function endGroup(pid: number): void {
  try {
    process.kill(-pid, "SIGKILL");
  } catch (error) {
    // macOS answers EPERM for a group in which only zombies are left.
    if (!isSystemError(error, "ESRCH", "EPERM")) throw error;
  }
}

function endTree(pid: number): void {
  // By its bare name, Windows would look for it in the work tree first.
  const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
  spawnSync(taskkill, ["/pid", String(pid), "/t", "/f"], { stdio: "ignore", windowsHide: true });
}
