import { terms, words } from "./words.js";

const PART = /`[^`]*`|(?<=fails with )"[^"]*"/g;
const LEFT_OUT = /=?<\w+>|YYYY-MM-DD\S*|hh:mm\S*/g;
const STATED_RULE = /^When calling `([^`]+)`: (.*)$/s;
const FIX = /^(?:If|Run `[^`]+`, not) `([^`]+)`(?:, which)? fails with "([^"]*)"/;

/**
 * Whether `brief` is the lesson `full` with values, other flags or the end of its error left out.
 * The rules word one fix in both ways, by how long and how private its command is.
 */
export function isSameFix(full: string, brief: string): boolean {
  if (statesSameRule(full, brief)) return true;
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

/** `full` quotes an error as a rule, and `brief` rests on a part of that error of the same call. */
function statesSameRule(full: string, brief: string): boolean {
  const [, call, rule = ""] = STATED_RULE.exec(full) ?? [];
  const [, otherCall = "", part = ""] = STATED_RULE.exec(brief) ?? FIX.exec(brief) ?? [];
  if (!call || !`${otherCall} `.startsWith(`${call} `)) return false;
  const [whole, piece] = [rule, part].map((text) => ` ${words(text).join(" ")} `);
  return words(part).length >= 3 && (whole ?? "").includes(piece ?? "");
}
