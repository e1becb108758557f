import { join } from "node:path";
import { AceError, orError } from "../errors.js";
import type { Location } from "../store/location.js";
import { readPlaybookFile } from "../store/playbook-file.js";
import { findPlaybooks } from "../store/playbooks.js";
import { hintOptions } from "../system/hint.js";
import { shellWord } from "../system/own-paths.js";

/** The error for an id that this playbook lacks, if another in the work tree has it. */
export async function inAnotherPlaybook(
  asked: Pick<Location, "root" | "path">,
  id: string,
): Promise<AceError | null> {
  for (const { name, path } of await findPlaybooks(asked)) {
    if (path === asked.path) continue;
    const file = join(asked.root, path);
    // One that cannot be read is no fault of this command's, and `check` reports it.
    const other = await orError(() => readPlaybookFile(file, path));
    if (other instanceof Error || !other?.bullets.some((bullet) => bullet.id === id)) continue;
    const { playbook = name } = hintOptions({ name, file });
    return new AceError(
      "not-found",
      `There is no bullet ${id} in ${asked.path}, but ${path} has it. Give \`-p ${shellWord(playbook)}\`.`,
      { id },
    );
  }
  return null;
}
