import { statSync } from "node:fs";
import { join } from "node:path";
import { listIfPresent } from "../system/files.js";

/**
 * Agents name a folder after the project's path, each with its own signs for the slashes and dots.
 * This is what such a name and its path still have in common.
 */
function lettersOf(path: string): string {
  return path.toLowerCase().replace(/[^a-z\d]/g, "");
}

// Claude Code cuts a long name short, and adds a hash.
const SURE_LETTERS = 80;

/** Whether a folder's name could have been made from this path, or from one below it. */
export function mayBeNamedAfter(name: string, path: string): boolean {
  return lettersOf(name).startsWith(lettersOf(path).slice(0, SURE_LETTERS));
}

function wordsOfPath(path: string): string {
  return (path.toLowerCase().match(/[a-z\d]+/g) ?? []).map((word) => `${word}-`).join("");
}

/** Every folder on the disk, from `top` down, from whose path this name could have been made. */
export function foldersNamed(name: string, top: string): string[] {
  const wanted = wordsOfPath(name);
  const search = (folder: string): string[] => {
    const words = wordsOfPath(folder);
    if (!wanted.startsWith(words) || !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      return [];
    if (words === wanted) return [folder];
    return listIfPresent(folder)
      .filter(lettersOf)
      .flatMap((entry) => search(join(folder, entry)));
  };
  return search(top);
}
