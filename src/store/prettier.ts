import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { trackedFiles } from "../git/tracked-files.js";
import { listIfPresent } from "../system/files.js";
import { instructionText } from "./instruction-files.js";

const OWN_FILE = /^(?:\.prettierignore|\.prettierrc(?:\.\w+)?|prettier\.config\.[cm]?[jt]s)$/;
const MANIFEST = /^package\.(?:json5?|yaml)$/;
// A key, as for a dependency or for its settings, or a script that runs it.
const IN_MANIFEST = /(?:^|[{,])\s*["']?prettier["']?\s*:|\bprettier(?:@\S+)? +[-.]/m;
const HOOKS = /^(?:\.pre-commit-config\.ya?ml|\.?lefthook\.\w+|\.lintstagedrc.*|pre-commit)$/;
const IN_HOOKS = /^[^#\n]*\bprettier\b/m;
const NAMES = ["*prettier*", "package.*", "*pre-commit*", "*lefthook.*", ".lintstagedrc*"];

/** Whether any part of the repository is set up for Prettier, which an editor then runs on save. */
export async function usesPrettier(root: string, playbook: string): Promise<boolean> {
  const tracked = await trackedFiles(
    root,
    NAMES.map((name) => `**/${name}`),
  );
  // A project that has just taken Prettier up may not have added its files yet.
  const nearby = [".", posix.dirname(playbook)].flatMap((folder) =>
    listIfPresent(join(root, folder)).map((name) => posix.join(folder, name)),
  );
  const present = tracked.filter(({ path, isSparse }) => isSparse || existsSync(join(root, path)));
  return [...nearby, ...present.map(({ path }) => path)].some((path) => {
    if (/(?:^|\/)(?:node_modules|vendor)\//.test(path)) return false;
    const name = posix.basename(path);
    const sign = MANIFEST.test(name) ? IN_MANIFEST : HOOKS.test(name) ? IN_HOOKS : null;
    return sign ? sign.test(instructionText(root, path) ?? "") : OWN_FILE.test(name);
  });
}
