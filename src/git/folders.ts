import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { readIfPresent, realPath } from "../system/files.js";

export interface GitFolders {
  /** This work tree's own Git directory, with its HEAD and index. */
  gitDir: string;
  /** The directory that all work trees share, with the objects and refs. */
  commonDir: string;
}

/** For where there is no time to ask git. Undefined if `.git` is not as git writes it. */
export function gitFoldersOf(root: string): GitFolders | undefined {
  const entry = join(root, ".git");
  const named = statSync(entry).isFile()
    ? /^gitdir: (.+)/.exec(readIfPresent(entry)?.toString() ?? "")?.[1]
    : entry;
  if (!named) return undefined;
  const gitDir = realPath(resolve(root, named));
  const common = readIfPresent(join(gitDir, "commondir"))?.toString().trimEnd() ?? ".";
  return { gitDir, commonDir: realPath(resolve(gitDir, common)) };
}
