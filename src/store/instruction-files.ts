import { statSync } from "node:fs";
import { join, posix } from "node:path";
import { withoutBlocks } from "../render/managed-block.js";
import { listIfPresent, readIfPresent, unlessMissing } from "../system/files.js";
import { textIn } from "../text/encoding.js";

const FILES = [
  ...["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", "QWEN.md"],
  ...[".cursorrules", ".github/copilot-instructions.md"],
];
/** Git often ignores these. */
export const PERSONAL_FILES = ["CLAUDE.local.md", "AGENTS.override.md"];
const FOLDERS = [".claude/rules", ".cursor/rules", ".github/instructions"];
const MOST_BYTES = 1024 * 1024;
const CODE_OR_COMMENT =
  /^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1|(?![\s\S]))|`[^`\n]*`|<!--[\s\S]*?-->/gm;

/** Where agents look for instructions, by paths from the root. Not all of them exist. */
export function instructionFilesIn(root: string): string[] {
  const inFolders = FOLDERS.flatMap((folder) =>
    listIfPresent(join(root, folder)).map((name) => `${folder}/${name}`),
  );
  return [...FILES, ...inFolders.filter((name) => /\.mdc?$/.test(name))];
}

/** The Markdown files that this text imports with `@path`. Agents pass over code and comments. */
export function importsIn(text: string): string[] {
  const named = text
    .replace(CODE_OR_COMMENT, " ")
    .match(/(?<=(?:^|\s)@)[\w.][\w./-]{0,200}(?!\S)/g);
  return (named ?? []).filter((name) => name.endsWith(".md")).map((name) => posix.normalize(name));
}

export function instructionText(root: string, path: string): string | undefined {
  const stats = unlessMissing(() => statSync(join(root, path)));
  const bytes = stats?.isFile() && stats.size <= MOST_BYTES && readIfPresent(join(root, path));
  return bytes ? textIn(bytes) : undefined;
}

/** What the repository tells coding agents by itself, by the file's path from the root. */
export function readInstructionFiles(root: string): Map<string, string> {
  const texts = new Map<string, string>();
  for (const path of instructionFilesIn(root)) {
    const text = instructionText(root, path);
    if (text !== undefined) texts.set(path, withoutBlocks(text));
  }
  return texts;
}
