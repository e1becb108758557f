import { spawn } from "node:child_process";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { isatty } from "node:tty";
import { AceError, isSystemError } from "../errors.js";
import { LIMITS, overSize } from "../limits.js";
import { clipMiddle, oneLine } from "../text/plain.js";
import { endProgram } from "./end-program.js";
import { onExit } from "./exit-cleanup.js";
import { isWriting } from "./safe-stop.js";

export interface ProgramOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: Uint8Array | string;
}

export interface Watcher {
  onStart?(pid: number): void;
}

export interface ProgramResult {
  /** Null when a signal ended the program. */
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: Buffer;
  stderr: string;
}

const HAS_GROUPS = process.platform !== "win32";

type Child = ReturnType<typeof spawn>;

function finished(child: Child, input: ProgramOptions["input"]): Promise<ProgramResult> {
  return new Promise((resolve, reject) => {
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));
    child.on("error", reject);
    child.on("close", (status, signal) =>
      resolve({
        status,
        signal,
        stdout: Buffer.concat(stdout),
        stderr: Buffer.concat(stderr).toString(),
      }),
    );
    // A program may exit without reading its input; its status says whether that was a failure.
    child.stdin?.on("error", (error) => {
      if (!isSystemError(error, "EPIPE", "EOF", "ECONNRESET")) reject(error);
    });
    child.stdin?.end(input);
  });
}

/**
 * Where a program is on PATH. The system would also look in the work tree: always on Windows, and
 * elsewhere if PATH has a relative entry. A clone could have put its own `git` there.
 */
export function findProgram(name: string, path = process.env.PATH): string | undefined {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  return (path ?? "/usr/bin:/bin")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, file))
    .find(canRun);
}

function canRun(path: string): boolean {
  try {
    if (!existsSync(path)) return false;
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch (error) {
    if (isSystemError(error, "EACCES")) return false;
    throw error;
  }
}

/**
 * Runs a program with no shell, so no argument is ever interpreted. One that is part of a write gets
 * a process group of its own, where a signal to ace's cannot stop it half-way.
 */
export function runProgram(
  program: string,
  args: readonly string[],
  { cwd, env, input, onStart }: ProgramOptions & Watcher = {},
): Promise<ProgramResult> {
  const child = spawn(program, args, {
    cwd,
    env,
    detached: HAS_GROUPS && isWriting(),
    // On a terminal no window opens anyway, and a hidden console would hide git's password prompt.
    windowsHide: ![0, 1, 2].some(isatty),
  });
  if (child.pid) onStart?.(child.pid);
  return finished(child, input);
}

export interface CommandOptions extends ProgramOptions {
  /** What errors call it. */
  label: string;
  seconds: number;
}

/** Runs a command line that the user gave, as a filter from `input` to its standard output. */
export async function runUserCommand(command: string, options: CommandOptions): Promise<string> {
  const result = await runWithDeadline([command], options);
  if (result.status !== 0) throw commandFailure(options.label, result);
  return result.stdout.toString();
}

export function commandFailure(label: string, { status, stderr }: ProgramResult): AceError {
  const ending = status === null ? "was killed" : `exited with ${status}`;
  const said = clipMiddle(oneLine(stderr), 300);
  return new AceError("command-failed", `${label} ${ending}${said ? `: ${said}` : "."}`);
}

/** A shell says with these that it could not find or start the program, which is no verdict. */
export function neverRan({ status }: ProgramResult): boolean {
  return status === 126 || status === 127;
}

/** One word is a line for the shell. Several are a program and its arguments. */
export async function runWithDeadline(
  [program = "", ...args]: readonly string[],
  { label, seconds, cwd, env, input }: CommandOptions,
): Promise<ProgramResult> {
  // A process group of its own lets a deadline end all that the shell started.
  const child = spawn(program, args, {
    shell: args.length === 0,
    cwd,
    env,
    detached: HAS_GROUPS,
    windowsHide: true,
  });
  const kill = (): void => endProgram(child);
  let stopped: AceError | undefined;
  const stop = (reason: AceError): void => {
    stopped ??= reason;
    kill();
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const late = new AceError("command-failed", `${label} gave no answer in ${seconds} s.`, {
    late: true,
  });
  const deadline = setTimeout(() => stop(late), seconds * 1000);
  let size = 0;
  child.stdout.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > LIMITS.documentSize) stop(overSize(`The output of ${label}`, LIMITS.documentSize));
  });
  // Ctrl-C does not reach another process group.
  const forget = onExit(kill);
  try {
    const result = await finished(child, input);
    if (stopped) throw stopped;
    return result;
  } finally {
    clearTimeout(deadline);
    forget();
  }
}
