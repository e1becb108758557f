import { AceError } from "../errors.js";
import { type Bullet, carryWords, sameWords } from "./bullet.js";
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

/** The flags for a person to read, with the scope last and in words. */
export function describeFlags(flags: readonly string[] = []): string[] {
  const scope = scopeOf({ flags: [...flags] });
  return [...withScope(flags, []), ...(scope.length > 0 ? [`only for ${scope.join(", ")}`] : [])];
}

/** Reads what a person gave as `--paths`. Empty text means no scope. */
export function scopeFrom(given: readonly string[]): string[] {
  return given.flatMap(globsIn).map((each) => {
    // A word before the `::` can hold no space, but `?` matches one.
    const glob = each
      .replace(/^\.?\/*$/, "**")
      .replace(/^\.?\/+/, "")
      .replace(/\/+$/, "/**")
      .replaceAll(" ", "?");
    if (isWritableWord(glob) && !/^!|\\/.test(glob) && !glob.split("/").includes("..")) return glob;
    throw new AceError(
      "usage",
      `${JSON.stringify(each)} cannot be a scope. Give a path or a glob from the repository's root, such as packages/api/**.`,
    );
  });
}

/** A glob in the one form that is matched. `*.sql` is for any folder, as in .gitignore. */
export function fromAnyDepth(glob: string): string {
  if (/^\*[^/]*$/.test(glob) && glob !== "**") return `**/${glob}`;
  return glob.replace(/^(?:\.?\/+)+|^\.$|\/+$/g, "");
}

/** As `carryWords` does, but when both sides changed the scope, it is merged glob by glob. */
export function carryFlags(
  current: readonly string[],
  before: readonly string[],
  after: readonly string[],
): string[] {
  const flags = carryWords(current, before, after);
  const [ours = [], base = [], theirs = []] = [current, before, after].map((each) =>
    scopeOf({ flags: [...each] }),
  );
  const merged = mergedScope(ours, base, theirs);
  const words = flags.filter((flag) => flag.startsWith(PREFIX));
  const isRight = sameWords(scopeOf({ flags }), merged);
  return isRight && (words.length < 2 || sameWords(base, theirs) || sameWords(base, ours))
    ? flags
    : withScope(flags, merged);
}

function mergedScope(ours: string[], base: string[], theirs: string[]): string[] {
  if (sameWords(base, theirs)) return ours;
  if (sameWords(base, ours)) return theirs;
  // One side made the bullet one for every place, which takes in whatever the other side named.
  if (ours.length === 0 || theirs.length === 0) return [];
  const carried = carryWords(ours, base, theirs);
  // Two narrowings that leave nothing must not add up to "everywhere".
  return carried.length > 0 ? carried : [...ours, ...theirs];
}

/** A comma inside braces, as in `*.{ts,tsx}`, belongs to its glob. */
export function globsIn(list: string): string[] {
  return (list.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((glob) => glob.trim()).filter(Boolean);
}

/** Whether no file can be in both scopes. In doubt they are not apart. */
export function areScopedApart(a: Pick<Bullet, "flags">, b: Pick<Bullet, "flags">): boolean {
  const [some, others] = [scopeOf(a), scopeOf(b)];
  return (
    some.length > 0 &&
    others.length > 0 &&
    some.every((glob) => others.every((other) => areApart(glob, other)))
  );
}

/** Globs are apart if they start in different folders, or end in different extensions. */
function areApart(a: string, b: string): boolean {
  const [[start = "", end], [otherStart = "", otherEnd]] = [fixedEnds(a), fixedEnds(b)];
  if (!start.startsWith(otherStart) && !otherStart.startsWith(start)) return true;
  return Boolean(end && otherEnd && !end.endsWith(otherEnd) && !otherEnd.endsWith(end));
}

function fixedEnds(glob: string): [start?: string, extension?: string] {
  if (glob.startsWith("!")) return [];
  const whole = fromAnyDepth(glob);
  return [whole && `${whole}/`.split(/[*?[{]/, 1)[0], /\*(\.[\w.]+)$/.exec(whole)?.[1]];
}

/** The scope of a bullet that stands for all of these. If one is for every place, so is it. */
export function joinedScope(bullets: readonly Pick<Bullet, "flags">[]): string[] {
  const scopes = bullets.map(scopeOf);
  return scopes.some(({ length }) => length === 0) ? [] : [...new Set(scopes.flat())];
}

/** Whether `outer` is for every place that `inner` is for. In doubt it is not. */
export function isWithinScope(inner: Pick<Bullet, "flags">, outer: Pick<Bullet, "flags">): boolean {
  const [some, others] = [scopeOf(inner), scopeOf(outer)];
  const folderOf = (glob: string): string => `${fromAnyDepth(glob).replace(/\/\*\*$/, "")}/`;
  const isCovered = (glob: string): boolean =>
    others.some((other) => folderOf(glob).startsWith(folderOf(other)));
  return others.length === 0 || (some.length > 0 && some.every(isCovered));
}
