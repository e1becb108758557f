import { AceError } from "../errors.js";
import { fileBytes } from "../trajectory/file-bytes.js";
import { opensJson } from "../trajectory/json-values.js";
import { readLines } from "../trajectory/lines.js";

/** Where and when a session began, as far as a line of its log says. */
export interface SessionStart {
  cwd?: string;
  time?: string;
}

const CHUNK_BYTES = 16 * 1024;
// A resumed session may open with hundreds of records that name no folder.
const MOST_LINES = 2000;

/** Reads a log only as far as the first line that gives its folder. */
export async function startOf(
  path: string,
  startIn: (line: string) => SessionStart,
): Promise<SessionStart> {
  let [time, count]: [string | undefined, number] = [undefined, 0];
  let isJson: boolean | undefined;
  for await (const lines of readLines(fileBytes(path, CHUNK_BYTES), path))
    for (const line of lines) {
      if (!isJson && line.trim()) isJson = opensJson(line.slice(0, 200));
      const start = startIn(line);
      time ??= start.time;
      if (start.cwd !== undefined || ++count === MOST_LINES) return { cwd: start.cwd, time };
    }
  if (isJson === false) throw new AceError("unknown-format", "It holds no JSON.");
  return { time };
}
