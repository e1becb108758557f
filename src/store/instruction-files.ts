import { statSync } from "node:fs";
import { join } from "node:path";
import { listIfPresent, readIfPresent } from "../system/files.js";
import { textIn } from "../text/encoding.js";

export const INSTRUCTION_FILES = [
  ...["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", "QWEN.md"],
  ...[".cursorrules", ".github/copilot-instructions.md"],
];
const FOLDERS = [".claude/rules", ".cursor/rules", ".github/instructions"];
const MOST_BYTES = 1024 * 1024;
// What ace has rendered there is the playbook itself.
const BLOCK = /<!-- ace:begin [\s\S]*?<!-- ace:end .*?-->/g;

/** What the repository tells coding agents by itself, by the file's path from the root. */
export function readInstructionFiles(root: string): Map<string, string> {
  const inFolders = FOLDERS.flatMap((folder) =>
    listIfPresent(join(root, folder)).map((name) => `${folder}/${name}`),
  );
  const texts = new Map<string, string>();
  for (const path of [...INSTRUCTION_FILES, ...inFolders.filter((name) => /\.mdc?$/.test(name))]) {
    const stats = statSync(join(root, path), { throwIfNoEntry: false });
    const bytes = stats?.isFile() && stats.size <= MOST_BYTES && readIfPresent(join(root, path));
    if (bytes) texts.set(path, textIn(bytes).replace(BLOCK, ""));
  }
  return texts;
}
