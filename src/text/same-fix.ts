import { terms } from "./words.js";

const PART = /`[^`]*`|(?<=fails with )"[^"]*"/g;
const LEFT_OUT = /=?<\w+>|YYYY-MM-DD\S*|hh:mm\S*/g;

/**
 * Whether `brief` is the lesson `full` with values, other flags or the end of its error left out.
 * The rules word one fix in both ways, by how long and how private its command is.
 */
export function isSameFix(full: string, brief: string): boolean {
  const frame = (text: string): string => text.replace(PART, "");
  if (!brief.includes('fails with "') || frame(full) !== frame(brief)) return false;
  const wordsOf = (part: string): string[] =>
    part.startsWith("`")
      ? part.replace(LEFT_OUT, "").split(/[\s=`]+/)
      : terms(part.replace(LEFT_OUT, " ").replace(/\w*…"$/, ""));
  const fullParts = full.match(PART) ?? [];
  return (brief.match(PART) ?? []).every((part, at) => {
    const known = new Set(wordsOf(fullParts[at] ?? ""));
    return wordsOf(part).every((word) => word === "" || known.has(word));
  });
}
