import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { readIfPresent } from "../system/files.js";
import { isObject, parseIfJson } from "../text/json.js";

/** For local notes that can bear to lose a line, as they do when a kill cuts one short. */
export function readJsonLines<Entry>(path: string): Entry[] {
  const lines = readIfPresent(path)?.toString().split("\n") ?? [];
  return lines.filter(Boolean).map(parseIfJson).filter(isObject) as Entry[];
}

export function appendLines(path: string, entries: readonly object[]): void {
  if (entries.length === 0) return;
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, entries.map((entry) => `\n${JSON.stringify(entry)}`).join(""));
}
