const WORD = /\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+/gu;
const LONG_WORD = 8;
const SHORT_WORD = 3;

/**
 * Whether one name is more likely a slip for the other than a name of its own. The next of a series
 * is no slip: `agent2` after `agent1`, `team-b` after `team-a`, or `docs-es` after `docs-en`.
 */
export function isMisspelling(name: string, of: string): boolean {
  const bare = (text: string): string =>
    text
      .normalize()
      .toLowerCase()
      .replace(/(?<!\d)[-_ ]|[-_ ](?!\d)/g, "");
  if (bare(name) === bare(of)) return true;
  const [a, b] = differingParts(wordsIn(name), wordsIn(of));
  if (a.length === 0 || b.length === 0 || a.join("") === b.join("")) return false;
  const length = Math.max(a.length, b.length);
  // Short words that differ by a letter, such as `api` and `app`, are common.
  if (length <= SHORT_WORD)
    return length === SHORT_WORD && a.toSorted().join("") === b.toSorted().join("");
  // So are long ones with another prefix, such as `internal` and `external`.
  return isWithin(a, b, length >= LONG_WORD && a[0] === b[0] ? 2 : 1);
}

/** Numbers are left out. */
function wordsIn(name: string): string[] {
  return (name.normalize().match(WORD) ?? []).map((word) => word.toLowerCase());
}

/** The letters that are left without the words that both begin and end with. */
function differingParts(a: readonly string[], b: readonly string[]): [string[], string[]] {
  if (a.length > 0 && a[0] === b[0]) return differingParts(a.slice(1), b.slice(1));
  if (a.length > 0 && a.at(-1) === b.at(-1)) return differingParts(a.slice(0, -1), b.slice(0, -1));
  return [[...a.join("")], [...b.join("")]];
}

/** An edit adds, drops or changes a letter, or swaps two that are neighbours. */
function isWithin(a: readonly string[], b: readonly string[], edits: number): boolean {
  const at = a.findIndex((letter, index) => letter !== b[index]);
  if (at < 0) return b.length - a.length <= edits;
  if (edits === 0) return false;
  const after = (fromA: number, fromB: number): boolean =>
    isWithin(a.slice(at + fromA), b.slice(at + fromB), edits - 1);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at];
  return after(1, 1) || after(1, 0) || after(0, 1) || (isSwap && after(2, 2));
}
