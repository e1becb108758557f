import { createReadStream, readdirSync, type Stats, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { AceError, isAceError, isExpected, withRemedy } from "../errors.js";
import type { GivenNotes } from "../store/given-notes.js";
import { shortHash } from "../text/hash.js";
import { fileBytes } from "../trajectory/file-bytes.js";
import { FORMATS } from "../trajectory/formats.js";
import { type Given, withGiven } from "../trajectory/given.js";
import type { Bytes } from "../trajectory/lines.js";
import { type Log, type LogFile, type ReadOptions, readRuns } from "../trajectory/read.js";
import { beganBefore } from "../trajectory/select.js";
import { strandsLogIn } from "../trajectory/strands-folder.js";
import type { Run } from "../trajectory/trajectory.js";

// In the last two, Claude Code and Gemini CLI keep output that was too long for the log. Anybody may
// have written that text, and it can read as a log.
const NOT_ENTERED = [".git", "node_modules", "tool-results", "tool-outputs"];
// Only this path tells that their "user" is another agent. They hold no results to learn from.
const CURSOR_SUB_AGENTS = /[\\/]agent-transcripts[\\/][^\\/]+[\\/]subagents$/;

const MOST_CHUNK_BYTES = 128 * 1024;

/** The logs at these paths, and in these folders. None, or `-`, means standard input. */
export function logsAt(paths: readonly string[], cwd: string, stdin: () => Bytes): Log[] {
  const logAt = (name: string, more: Pick<Log, "found" | "isPipe">): Log => ({
    name,
    ...more,
    place: placeOf(cwd, name),
    bytes: () => createReadStream(resolve(cwd, name)),
  });
  const fileAt = (name: string, { size, mtimeMs }: Stats): Log =>
    logOfFile({ path: resolve(cwd, name), size, mtimeMs }, name);
  // Links to folders are not followed, as they can lead round in a circle.
  const walk = (folder: string): Log[] =>
    readdirSync(resolve(cwd, folder), { withFileTypes: true })
      .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))
      .flatMap((entry) => {
        const name = join(folder, entry.name);
        if (CURSOR_SUB_AGENTS.test(resolve(cwd, name))) return [];
        if (entry.isDirectory()) return NOT_ENTERED.includes(entry.name) ? [] : logsIn(name);
        const stats = statSync(resolve(cwd, name), { throwIfNoEntry: false });
        return stats?.isFile() ? [{ ...fileAt(name, stats), found: true }] : [];
      });
  const logsIn = (folder: string): Log[] => {
    const bytes = strandsLogIn(resolve(cwd, folder));
    return bytes ? [{ ...logAt(folder, { found: true }), bytes }] : walk(folder);
  };
  return (paths.length > 0 ? paths : ["-"]).flatMap((name) => {
    if (name === "-") return [{ name: "stdin", isPipe: true, bytes: stdin }];
    const stats = statSync(resolve(cwd, name), { throwIfNoEntry: false });
    if (!stats) throw new AceError("not-found", `${name} does not exist. Check the path.`);
    if (stats.isFile()) return [fileAt(name, stats)];
    const logs = stats.isDirectory() ? logsIn(name) : [logAt(name, { isPipe: true })];
    if (logs.length === 0)
      throw new AceError("no-trajectory", `The folder ${name} has no files in it.`);
    return logs;
  });
}

export function logOfFile(file: LogFile, name = file.path): Log {
  const { path, size } = file;
  // The file may have grown by the time that it is read.
  const chunkBytes = Math.min(size + 16 * 1024, MOST_CHUNK_BYTES);
  return { name, file, place: placeOf(path, path), bytes: () => fileBytes(path, chunkBytes) };
}

/** A log that a program hands over: its text, its bytes, or the JSON itself. */
export function logOf(content: unknown, name: string): Log {
  const bytes =
    content instanceof Uint8Array
      ? content
      : Buffer.from(typeof content === "string" ? content : (JSON.stringify(content) ?? ""));
  return { name, bytes: () => [bytes] };
}

/** Every run in these logs. One that cannot be read is reported, and the others go on. */
export async function* runsIn(
  logs: readonly Log[],
  options: ReadOptions & {
    mayBeEmpty?: boolean;
    /** Tells each run what a hook gave its session. */
    notes?: GivenNotes;
    /** Decides whether a log is read. */
    through?(log: Log, read: () => AsyncIterable<Run>): AsyncIterable<Run>;
  },
): AsyncGenerator<Run> {
  if (options.format && !FORMATS.includes(options.format)) {
    throw new AceError(
      "usage",
      `There is no format ${options.format}. The formats are ${FORMATS.join(", ")}.`,
    );
  }
  const passedOver: string[] = [];
  for (const log of logs) {
    try {
      const read = (): AsyncIterable<Run> => runsWithGiven(log, options);
      for await (const run of options.through?.(log, read) ?? read())
        if (!beganBefore(run, log.since)) yield run;
    } catch (error) {
      if (!isExpected(error)) throw error;
      if (log.found && isAceError(error, "unknown-format"))
        passedOver.push(`${log.name} is not a log that ace knows, and is skipped.`);
      else if (!isAceError(error, "no-trajectory")) options.fault(withRemedy(error));
      else if (!options.mayBeEmpty) passedOver.push(error.message);
    }
  }
  // Empty sessions and other files stand beside real logs. That fails only if there is nothing
  // else.
  for (const message of passedOver)
    (passedOver.length === logs.length ? options.fault : options.warn)(message);
}

async function* runsWithGiven(
  log: Log,
  { notes, onUnfinished, ...options }: ReadOptions & { notes?: GivenNotes },
): AsyncGenerator<Run> {
  const noted = ({ session }: Run): Given | undefined =>
    session ? notes?.ofSession(session) : log.file && notes?.ofLog(log.file.path);
  const told = (run: Run): Run => withGiven(run, log.given ?? noted(run));
  const runs = readRuns(log, {
    ...options,
    onUnfinished: onUnfinished && ((unfinished) => onUnfinished(unfinished.map(told))),
  });
  for await (const run of runs) yield told(run);
}

export function placeOf(cwd: string, path: string): string {
  return shortHash(resolve(cwd, path)).slice(0, 6);
}
