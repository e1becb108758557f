import { readFileSync, writeFileSync } from "node:fs";
import { isAceError } from "../errors.js";
import { gitFailure, runGitIn } from "../git/repository.js";
import { mergePlaybooks } from "../playbook/merge.js";
import type { Versions } from "../playbook/merge-layout.js";
import { playbookFromBytes } from "../store/playbook-file.js";
import { encodeLike } from "../text/encoding.js";

export function mergeBytes(
  { base, ours, theirs }: Versions<Buffer | null>,
  name: string,
  markerSize?: number,
): { bytes: Buffer; conflicts: string[] } {
  const versions = {
    base: playbookFromBytes(base, name),
    ours: playbookFromBytes(ours, name),
    theirs: playbookFromBytes(theirs, name),
  };
  const { text, conflicts } = mergePlaybooks(versions, { markerSize });
  return { bytes: encodeLike(text, ours), conflicts };
}

/** As Git's merge driver: the result replaces `ours`. Returns what was left in conflict. */
export async function mergeFiles(
  { base, ours, theirs }: Versions<string>,
  markerSize = 7,
): Promise<string[]> {
  try {
    const { bytes, conflicts } = mergeBytes(
      { base: readFileSync(base), ours: readFileSync(ours), theirs: readFileSync(theirs) },
      "The playbook",
      markerSize,
    );
    writeFileSync(ours, bytes);
    return conflicts;
  } catch (error) {
    if (!isAceError(error, "bad-input")) throw error;
  }
  // It is not text that ace can read, so Git's own line merge has the last word.
  const args = [
    "merge-file",
    `--marker-size=${markerSize}`,
    "-L",
    "ours",
    "-L",
    "base",
    "-L",
    "theirs",
    "--",
    ours,
    base,
    theirs,
  ];
  const result = await runGitIn(".", args);
  if (result.status === null || result.status > 127) throw gitFailure(args, result);
  return result.status === 0 ? [] : ["prose"];
}
