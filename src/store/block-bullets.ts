import { join } from "node:path";
import { isAceError } from "../errors.js";
import { git } from "../git/repository.js";
import { idsInBlock } from "../render/managed-block.js";
import { listIfPresent } from "../system/files.js";
import { instructionFilesIn, instructionText, PERSONAL_FILES } from "./instruction-files.js";
import { type Location, locatePlaybook } from "./location.js";
import type { StoreOptions } from "./store.js";

const SKILL_FOLDERS = [".claude/skills", ".agents/skills"];
const IN_ANY_FOLDER = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "QWEN.md", "SKILL.md"];

/** The bullets of this playbook that a managed block in an instruction file gives to an agent. */
export async function idsInBlocks({ cwd, playbook, warn }: StoreOptions): Promise<Set<string>> {
  const location = locatePlaybook(cwd, playbook);
  const { root, name } = location;
  const skills = SKILL_FOLDERS.flatMap((folder) =>
    listIfPresent(join(root, folder)).map((skill) => `${folder}/${skill}/SKILL.md`),
  );
  const tracked = await trackedFiles(location, warn);
  const paths = new Set([...instructionFilesIn(root), ...PERSONAL_FILES, ...skills, ...tracked]);
  return new Set([...paths].flatMap((path) => idsInBlock(instructionText(root, path) ?? "", name)));
}

async function trackedFiles(location: Location, warn: StoreOptions["warn"]): Promise<string[]> {
  if (!location.inRepository) return [];
  const args = ["ls-files", "-z", "--", ...IN_ANY_FOLDER.map((name) => `:(glob)**/${name}`)];
  try {
    const listed = await git(location, args, { env: { GIT_LITERAL_PATHSPECS: "0" } });
    return listed.split("\0").filter(Boolean);
  } catch (error) {
    // Nothing else in a render needs git.
    if (!isAceError(error, "git-failed")) throw error;
    warn(`The holdout cannot look for blocks in subfolders. ${error.message}`);
    return [];
  }
}
