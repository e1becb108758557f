import { posix } from "node:path";
import { isAceError } from "../errors.js";
import { mergePlaybooks } from "../playbook/merge.js";
import { splitLines } from "../playbook/parse.js";
import { mergeBlockFiles, typedIn } from "../render/block-merge.js";
import { blockNames } from "../render/managed-block.js";
import { decode, encodeLike, textIn } from "../text/encoding.js";
import { playbookFromBytes } from "./playbook-file.js";

/** One of ace's files, before and after a move of the branch. */
export interface FileChange {
  path: string;
  before: Buffer | null;
  after: Buffer;
}

const LINE_FILES = [".gitattributes", ".prettierignore"];

/** What a staged or working copy of the file becomes, with its owner's edits kept. */
export function changeBeside(
  { path, before, after }: FileChange,
  copy: Buffer | null,
): Buffer | null {
  if (copy === null) return before === null ? after : null;
  if (before?.equals(copy)) return after;
  if (LINE_FILES.includes(posix.basename(path))) {
    const old = trimmedLines(before, path);
    const added = trimmedLines(after, path).filter((line) => line && !old.includes(line));
    return withLines(copy, added, path);
  }
  if (blockNames(textIn(after)).length > 0) return blockBeside({ path, before, after }, copy);
  const versions = {
    base: playbookFromBytes(before, path),
    ours: playbookFromBytes(copy, path),
    theirs: playbookFromBytes(after, path),
  };
  return encodeLike(mergePlaybooks(versions, { prefer: "ours" }).text, copy);
}

function blockBeside({ path, before, after }: FileChange, copy: Buffer): Buffer {
  try {
    const versions = {
      base: before ? decode(before, path) : "",
      ours: decode(copy, path),
      theirs: decode(after, path),
    };
    return encodeLike(mergeBlockFiles(versions, path, { prefer: "ours" }).text, copy);
  } catch (error) {
    // The copy is its owner's, however damaged. `refreshUncommittedBlocks` tells them of it.
    if (!isAceError(error, "bad-input") && !isAceError(error, "bad-playbook")) throw error;
    return copy;
  }
}

/** Whether `changeBeside` has moved uncommitted text out of a block in this copy, which it changed. */
export function hasMovedTypedText({ path, before, after }: FileChange, copy: Buffer): boolean {
  if (!before || blockNames(textIn(after)).length === 0) return false;
  const committed = new Set(textIn(before).split(/\r?\n/));
  return !copy.equals(before) && typedIn(textIn(copy), path).some((line) => !committed.has(line));
}

function trimmedLines(bytes: Buffer | null, path: string): string[] {
  return bytes ? splitLines(decode(bytes, path)).map((line) => line.trim()) : [];
}

/** The file with those of these lines that it lacks added at its end. */
export function withLines(bytes: Buffer | null, lines: readonly string[], path: string): Buffer {
  const present = trimmedLines(bytes, path);
  const missing = lines.filter((line) => !present.includes(line));
  if (bytes && missing.length === 0) return bytes;
  const text = bytes ? decode(bytes, path) : "";
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const gap = text === "" || text.endsWith("\n") ? "" : eol;
  return encodeLike(text + gap + missing.join(eol) + eol, bytes);
}
