import { statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { isSystemError } from "../errors.js";
import { findRoot, locatePlaybook } from "../store/location.js";
import type { StoreOptions } from "../store/store.js";
import { realPath } from "../system/files.js";

/**
 * Turns paths as a user gives them, from the current folder or absolute, into those that scopes are
 * matched with: from the root, and with a slash after a folder. They need not exist.
 */
export function pathsFromRoot(
  { cwd, playbook, warn }: Pick<StoreOptions, "cwd" | "playbook" | "warn">,
  given: string | readonly string[] = [],
  playbooksRoot?: string,
): string[] {
  const paths = [given].flat().filter((path) => path.trim() !== "");
  if (paths.length === 0) return [];
  const here = realPath(resolve(cwd));
  // A playbook that several projects share is in none of their repositories.
  const roots = [playbooksRoot ?? locatePlaybook(cwd, playbook).root, findRoot(here) ?? here];
  return paths.flatMap((path) => {
    const file = resolve(here, path);
    const { real, isFolder } = lookAt(file);
    const end = isFolder || /[\\/]$/.test(path) ? "/" : "";
    for (const root of roots) {
      // A scope may name a link, or what it leads to.
      const ways = [...new Set([file, real])]
        .map((each) => relative(root, each))
        .filter((way) => !isAbsolute(way) && way.split(sep)[0] !== "..");
      if (ways.length > 0) return ways.map((way) => (way.split(sep).join("/") || ".") + end);
    }
    warn(`${path} is outside the repository, so no bullet with a scope is for it.`);
    return [".."];
  });
}

function lookAt(file: string): { real: string; isFolder: boolean } {
  try {
    const isFolder = statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? false;
    return { real: realPath(file), isFolder };
  } catch (error) {
    // A path that cannot be opened still has a name to match.
    if (!isSystemError(error)) throw error;
    return { real: file, isFolder: false };
  }
}
