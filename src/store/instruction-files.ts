import { statSync } from "node:fs";
import { join } from "node:path";
import { listIfPresent, readIfPresent, unlessMissing } from "../system/files.js";
import { textIn } from "../text/encoding.js";

const FILES = [
  ...["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", "QWEN.md"],
  ...[".cursorrules", ".github/copilot-instructions.md"],
];
const FOLDERS = [".claude/rules", ".cursor/rules", ".github/instructions"];
const MOST_BYTES = 1024 * 1024;
// What ace has rendered there is the playbook itself.
const BLOCK = /<!-- ace:begin [\s\S]*?<!-- ace:end .*?-->/g;

/** Where agents look for instructions, by paths from the root. Not all of them exist. */
export function instructionFilesIn(root: string): string[] {
  const inFolders = FOLDERS.flatMap((folder) =>
    listIfPresent(join(root, folder)).map((name) => `${folder}/${name}`),
  );
  return [...FILES, ...inFolders.filter((name) => /\.mdc?$/.test(name))];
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
    if (text !== undefined) texts.set(path, text.replace(BLOCK, ""));
  }
  return texts;
}
