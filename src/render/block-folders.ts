import { posix } from "node:path";
import type { Bullet } from "../playbook/bullet.js";
import { fromAnyDepth, scopeOf } from "../playbook/scope.js";

/** Agents load a file of one of these names when they work in its folder. */
const LOADED_BY_FOLDER = /^(?:AGENTS(?:\.override)?|CLAUDE(?:\.local)?|GEMINI|QWEN)\.md$/;

/** A block, as far as its place decides which bullets it takes. */
export interface PlacedBlock {
  /** Blocks share bullets out only among files of one name, which the same agents read. */
  name: string;
  /** From the root, with a slash at its end. Empty for a file that speaks for the whole repository. */
  folder: string;
  folderOnly: boolean;
  ids: ReadonlySet<string>;
}

export function folderOf(path: string): string {
  if (!LOADED_BY_FOLDER.test(posix.basename(path)) || path.startsWith("../")) return "";
  // `.claude/CLAUDE.md` is for the folder above it.
  return path.replace(/(?:(?<=^|\/)\.[^/]+\/)?[^/]+$/, "");
}

export function isScopedTo(folder: string, bullet: Bullet): boolean {
  return scopeOf(bullet).some((glob) => liesIn(folder, fromAnyDepth(glob)));
}

function liesIn(folder: string, glob: string): boolean {
  return `${glob}/`.startsWith(folder.replaceAll(" ", "?"));
}

/** Whether a glob could match something in the folder. */
function mayReach(folder: string, glob: string): boolean {
  return liesIn(folder, glob) || folder.startsWith(`${glob}/`.replace(/[^/]*[*?[{(!].*/, ""));
}

/** Tells the bullets that a block leaves to the blocks above it, below it or beside it. */
export function belongsElsewhere(
  { name, folder, folderOnly }: PlacedBlock,
  all: readonly PlacedBlock[],
): (bullet: Bullet) => boolean {
  const others = all.filter((other) => other.name === name && other.folder !== folder);
  const below = others.filter((other) => other.folder.startsWith(folder));
  // The only block of a playbook must not lose what no other block would take.
  const isTopmost = !folderOnly && !others.some((other) => folder.startsWith(other.folder));
  return (bullet) => {
    const globs = scopeOf(bullet).map(fromAnyDepth);
    if (globs.length === 0) return !isTopmost;
    const isHere = (glob: string): boolean =>
      (isTopmost ? mayReach : liesIn)(folder, glob) &&
      !below.some((other) => liesIn(other.folder, glob) && other.ids.has(bullet.id));
    return !globs.some(isHere);
  };
}
