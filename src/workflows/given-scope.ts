import { existsSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { AceError } from "../errors.js";
import { git } from "../git/repository.js";
import { fromAnyDepth, globsIn, scopeFrom, withScope } from "../playbook/scope.js";
import { isForPaths } from "../render/places.js";
import { findRoot } from "../store/location.js";
import type { Store } from "../store/store.js";
import { realPath } from "../system/files.js";

const FROM_HERE = /^\.\.?(?:[\\/]|$)/;
/** From the name that has the first wildcard, to the end. */
const WILD_END = /[^/]*[*?[{].*$/;

/** Reads `--paths` as typed in `cwd`, into globs from the root. */
export function givenScope(store: Store, given: readonly string[], cwd = store.root): string[] {
  const here = realPath(resolve(cwd));
  const roots = rootsFor(store, here);
  return scopeFrom(given.flatMap(globsIn).map((glob) => fromRoot(glob, here, roots)));
}

/** Only a warning, since a scope may be for files that are still to come. */
export async function warnOfUnmatched(
  store: Store,
  globs: readonly string[],
  cwd = store.root,
): Promise<void> {
  const roots = rootsFor(store, realPath(resolve(cwd)));
  const doubtful = globs.filter(
    (glob) =>
      !roots.some((root) => existsSync(join(root, fromAnyDepth(glob).replace(/\*\*$/, "")))),
  );
  if (doubtful.length === 0) return;
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const listings = await Promise.all(roots.map((root) => git({ root }, args)));
  const files = listings.flatMap((listing) => listing.split("\0")).filter(Boolean);
  const hasFile = isForPaths(files);
  for (const glob of doubtful)
    if (files.length === 0 || !hasFile({ flags: withScope([], [glob]) }))
      store.warn(
        `No file matches the scope ${glob}. A glob starts at the repository's root, and one that starts with ./ at the current folder.`,
      );
}

/** A playbook that several projects share is in none of their repositories. */
function rootsFor({ root }: Store, here: string): string[] {
  return [...new Set([root, findRoot(here) ?? root])];
}

function fromRoot(glob: string, here: string, roots: readonly string[]): string {
  if (!isAbsolute(glob) && !FROM_HERE.test(glob)) return glob;
  const file = resolve(here, glob);
  // A shell's $PWD may lead into the repository through a link.
  const way = [file, realPath(file)]
    .flatMap((each) => roots.map((root) => relative(root, each)))
    .find((each) => !isAbsolute(each) && each.split(sep)[0] !== "..");
  if (way !== undefined) {
    const end = /(?:^|[\\/])\.{0,2}$/.test(glob) ? "/" : "";
    // A comma in the current folder's name would part two globs, but `?` matches one.
    const names = way.replace(/\{[^{}]*\}|,/g, (found) => (found === "," ? "?" : found));
    return `./${names.split(sep).join("/")}${end}`;
  }
  // As in .gitignore, a first slash may stand for the root.
  const fixed = glob.replace(WILD_END, "");
  if (glob.startsWith("/") && roots.some((root) => existsSync(join(root, fixed)))) return glob;
  throw new AceError(
    "usage",
    `${JSON.stringify(glob)} cannot be a scope, as it is outside the repository. Give a path or a glob from the repository's root, such as packages/api/**.`,
  );
}
