import { statSync } from "node:fs";
import { LIMITS, overSize } from "../limits.js";
import { type ParsedPlaybook, parsePlaybook } from "../playbook/parse.js";
import { readIfPresent } from "../system/files.js";
import { decode } from "../text/encoding.js";

// One command reads the same version from the work tree, the branch and history.
let last: { bytes: Buffer; playbook: ParsedPlaybook } | undefined;
const WORTH_KEEPING = 20_000;

export function playbookFromBytes(bytes: Buffer | null | undefined, path: string): ParsedPlaybook {
  if (bytes && bytes.length > LIMITS.playbookBytes) throw overSize(path, LIMITS.playbookBytes);
  if (!bytes || bytes.length < WORTH_KEEPING)
    return parsePlaybook(bytes ? decode(bytes, path) : "");
  if (!last?.bytes.equals(bytes)) last = { bytes, playbook: parsePlaybook(decode(bytes, path)) };
  return last.playbook;
}

export function readPlaybookFile(file: string, path: string): ParsedPlaybook | null {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return null;
  if (stats.size > LIMITS.playbookBytes) throw overSize(path, LIMITS.playbookBytes);
  return playbookFromBytes(readIfPresent(file), path);
}

export function describeProblems(playbook: ParsedPlaybook, path: string): string[] {
  return playbook.problems.map(({ line, message }) => `${path}:${line}: ${message}`);
}
