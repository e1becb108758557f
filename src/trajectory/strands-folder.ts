import { createReadStream, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Bytes } from "./lines.js";

const MESSAGE_FILE = /^message_\d{1,9}\.json$/;

/** Strands keeps each message of a session in a file of its own. Together they are one log. */
export function strandsLogIn(folder: string): (() => Bytes) | undefined {
  if (basename(folder) !== "messages") return undefined;
  const files = readdirSync(folder)
    .filter((name) => !name.startsWith(".") && !name.endsWith(".tmp"))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  if (files.length === 0 || !files.every((name) => MESSAGE_FILE.test(name))) return undefined;
  return async function* bytes() {
    for (const name of files) {
      yield* createReadStream(join(folder, name));
      yield Buffer.from("\n");
    }
  };
}
