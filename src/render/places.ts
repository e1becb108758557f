import type { Bullet } from "../playbook/bullet.js";
import { fromAnyDepth, scopeOf } from "../playbook/scope.js";

type PathTest = (path: string) => boolean;
type Picomatch = (glob: string, options: Record<string, boolean>) => PathTest;

// Matching takes time to the power of the number of stars, and a playbook comes with a clone.
const MOST_STARS = 6;
const MOST_CHARS = 1000;

/**
 * Tells whether a bullet is for any of these paths, which are from the repository's root. One that
 * ends in a slash is a folder, and takes the bullets for anything under it too. "./" is the root.
 * With no path, every bullet passes.
 */
export function isForPaths(
  given: string | readonly string[] = [],
): (bullet: Pick<Bullet, "flags">) => boolean {
  const paths = [given].flat();
  if (paths.length === 0) return () => true;
  const known = new Map<string, boolean>();
  const reachesAny = (glob: string): boolean => {
    const found = known.get(glob) ?? paths.some((path) => reaches(fromAnyDepth(glob), path));
    known.set(glob, found);
    return found;
  };
  return (bullet) => {
    // What cannot be judged hides nothing, and the agent still reads it in the bullet.
    const globs = scopeOf(bullet).filter((glob) => !glob.startsWith("!"));
    return globs.length === 0 || globs.some(reachesAny);
  };
}

function reaches(glob: string, path: string): boolean {
  const names = path.split("/").filter((name) => name !== "" && name !== ".");
  if (names[0] === "..") return false;
  // A glob that matches a folder covers what is under it, so a last `/**` adds nothing.
  const parts = glob.replace(/(?:^|\/)\*\*$/, "").match(/(?:\{[^{}]*\}|[^/])+/g) ?? [];
  if (names.length === 0 || parts.length === 0) return true;
  if (glob.length > MOST_CHARS || (glob.match(/\*+/g)?.length ?? 0) > MOST_STARS) return true;
  if (leading(names).some(matcherOf(parts.join("/")))) return true;
  // The path may be a folder above what the glob names. Braces with a slash span any depth.
  const above = parts.slice(0, -1).map((part) => (part.includes("/") ? "**" : part));
  if (parts.at(-1)?.includes("/")) above.push("**");
  const open = above.indexOf("**");
  const fixed = open < 0 || path.endsWith("/") ? above : above.slice(0, open);
  return leading(fixed).some((start) => matcherOf(start)(names.join("/")));
}

/** a, a/b, a/b/c. */
function leading(names: readonly string[]): string[] {
  return names.map((_, at) => names.slice(0, at + 1).join("/"));
}

function matcherOf(glob: string): PathTest {
  if (!/[*?[{]/.test(glob)) return (path) => path === glob;
  // Most scopes name a folder, and never load this. An `import()` would make every render async.
  const picomatch: Picomatch = require("picomatch/posix");
  // Folders such as `app/(shop)` are names, and not groups.
  const matches = picomatch(glob.replace(/[()|"]/g, "[$&]"), {
    dot: true,
    noextglob: true,
    nonegate: true,
  });
  // Given a second argument, as `some` gives it, it would return an object.
  return (path) => matches(path);
}
