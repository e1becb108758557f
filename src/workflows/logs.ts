import { createReadStream, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { AceError, isAceError, isExpected, withRemedy } from "../errors.js";
import { shortHash } from "../text/hash.js";
import { FORMATS } from "../trajectory/formats.js";
import type { Bytes } from "../trajectory/lines.js";
import { type Log, type ReadOptions, readRuns } from "../trajectory/read.js";
import type { Run } from "../trajectory/trajectory.js";

const NOT_ENTERED = [".git", "node_modules"];

/** The logs at these paths, and in these folders. None, or `-`, means standard input. */
export function logsAt(paths: readonly string[], cwd: string, stdin: () => Bytes): Log[] {
  const logAt = (name: string, found: boolean): Log => ({
    name,
    found,
    place: placeOf(cwd, name),
    bytes: () => createReadStream(resolve(cwd, name)),
  });
  // Links to folders are not followed, as they can lead round in a circle.
  const walk = (folder: string): Log[] =>
    readdirSync(resolve(cwd, folder), { withFileTypes: true })
      .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))
      .flatMap((entry) => {
        const name = join(folder, entry.name);
        if (entry.isDirectory()) return NOT_ENTERED.includes(entry.name) ? [] : walk(name);
        return statSync(resolve(cwd, name), { throwIfNoEntry: false })?.isFile()
          ? [logAt(name, true)]
          : [];
      });
  return (paths.length > 0 ? paths : ["-"]).flatMap((name) => {
    if (name === "-") return [{ name: "stdin", bytes: stdin }];
    const stats = statSync(resolve(cwd, name), { throwIfNoEntry: false });
    if (!stats) throw new AceError("not-found", `${name} does not exist. Check the path.`);
    const logs = stats.isDirectory() ? walk(name) : [logAt(name, false)];
    if (logs.length === 0)
      throw new AceError("no-trajectory", `The folder ${name} has no files in it.`);
    return logs;
  });
}

/** Every run in these logs. One that cannot be read is reported, and the others go on. */
export async function* runsIn(logs: readonly Log[], options: ReadOptions): AsyncGenerator<Run> {
  if (options.format && !FORMATS.includes(options.format)) {
    throw new AceError(
      "usage",
      `There is no format ${options.format}. The formats are ${FORMATS.join(", ")}.`,
    );
  }
  const passedOver: string[] = [];
  for (const log of logs) {
    try {
      yield* readRuns(log, options);
    } catch (error) {
      if (!isExpected(error)) throw error;
      if (log.found && isAceError(error, "unknown-format"))
        passedOver.push(`${log.name} is not a log that ace knows, and is skipped.`);
      else if (isAceError(error, "no-trajectory")) passedOver.push(error.message);
      else options.fault(withRemedy(error));
    }
  }
  // Empty sessions and other files stand beside real logs. That fails only if there is nothing
  // else.
  for (const message of passedOver)
    (passedOver.length === logs.length ? options.fault : options.warn)(message);
}

export function placeOf(cwd: string, path: string): string {
  return shortHash(resolve(cwd, path)).slice(0, 6);
}
