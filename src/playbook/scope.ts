import { AceError } from "../errors.js";
import type { Bullet } from "./bullet.js";
import { isWritableWord } from "./bullet-line.js";

// A scope is kept among the flags, where every release carries it through edits and merges.
const PREFIX = "paths=";

/** The globs, from the repository's root, that a bullet is for. With none it is for every place. */
export function scopeOf({ flags }: Pick<Bullet, "flags">): string[] {
  return flags.flatMap((flag) =>
    flag.startsWith(PREFIX) ? globsIn(flag.slice(PREFIX.length)) : [],
  );
}

/** These flags with another scope, or with none. */
export function withScope(flags: readonly string[], globs: readonly string[]): string[] {
  const others = flags.filter((flag) => !flag.startsWith(PREFIX));
  return globs.length > 0 ? [...others, PREFIX + [...new Set(globs)].join(",")] : others;
}

/** Reads what a person gave as `--paths`. Empty text means no scope. */
export function scopeFrom(given: readonly string[]): string[] {
  return given.flatMap(globsIn).map((each) => {
    // A word before the `::` can hold no space, but `?` matches one.
    const glob = each
      .replace(/^\.?\/+/, "")
      .replace(/\/$/, "/**")
      .replaceAll(" ", "?");
    if (isWritableWord(glob) && !glob.split("/").includes("..")) return glob;
    throw new AceError(
      "usage",
      `${JSON.stringify(each)} cannot be a scope. Give a path or a glob from the repository's root, such as packages/api/**.`,
    );
  });
}

/** A comma inside braces, as in `*.{ts,tsx}`, belongs to its glob. */
function globsIn(list: string): string[] {
  return (list.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((glob) => glob.trim()).filter(Boolean);
}
