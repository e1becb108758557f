import { readFileSync, writeFileSync } from "node:fs";
import { isAceError } from "../errors.js";
import { gitFailure, runGitIn } from "../git/repository.js";
import { mergePlaybooks } from "../playbook/merge.js";
import type { Versions } from "../playbook/merge-layout.js";
import { mergeBlockFiles } from "../render/block-merge.js";
import { blockNames } from "../render/managed-block.js";
import { playbookFromBytes } from "../store/playbook-file.js";
import { decode, encodeLike, textIn } from "../text/encoding.js";

export function mergeBytes(
  { base, ours, theirs }: Versions<Buffer | null>,
  name: string,
  markerSize?: number,
): { bytes: Buffer; conflicts: string[] } {
  if ([base, ours, theirs].some((bytes) => bytes && blockNames(textIn(bytes)).length > 0)) {
    const textOf = (bytes: Buffer | null): string => (bytes ? decode(bytes, name) : "");
    const texts = { base: textOf(base), ours: textOf(ours), theirs: textOf(theirs) };
    const { text, conflicts } = mergeBlockFiles(texts, name, { markerSize });
    return { bytes: encodeLike(text, ours), conflicts };
  }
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
