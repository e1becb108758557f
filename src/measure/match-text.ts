import { canonicalJson } from "../text/json.js";
import { oneLine } from "../text/plain.js";
import { parseKeepingDigits } from "./json-answers.js";
import {
  DENIAL,
  DISMISSAL,
  HEDGE,
  labelledAnswer,
  leadUp,
  type Match,
  plainCharacters,
  withoutAsides,
  withoutMarkup,
} from "./stated-answer.js";

// Korean has spaces, but joins its particles to the word.
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const WORD_CHARACTER = /[\p{L}\p{N}\p{M}]/u;

/** The same text, but for case, spacing, markup, a label, an aside and a full stop. */
export function matchText(output: string, answer: string): Match {
  const wanted = comparable(answer);
  const plain = withoutMarkup(output);
  const stated = labelledAnswer(plain) ?? plain;
  if ([output, plain, stated, withoutAsides(stated)].some((text) => comparable(text) === wanted))
    return true;
  if (opensWith(stated, wanted)) return true;
  const isDenied = DENIAL.test(loose(stated).split(wanted, 1)[0]?.slice(-40) ?? "");
  if (isDenied || !matchWords(stated, answer.replace(/\.$/, ""))) return false;
  return { ambiguous: "it has the task's answer among other words" };
}

/** A choice with its text, as in "(B) Oslo", or a yes or a no with its reason. */
function opensWith(stated: string, wanted: string): boolean {
  const [opening = "", letter, word] =
    /^(?:\(?([a-j])(?:\)|[.:] )|(yes|no)[,.] )/i.exec(stated) ?? [];
  if ((letter ?? word)?.toLowerCase() !== wanted) return false;
  const another = letter
    ? /\b[A-J]\b|\b[a-j]\)|\b(?:wrong|incorrect)\b/
    : /\b(?:yes|no|but|however)\b/i;
  const rest = stated.slice(opening.length);
  return !HEDGE.test(rest) && !another.test(rest);
}

/** The output holds the task's answer as whole words. */
export function matchWords(output: string, answer: string): Match {
  // The choice "A" is not the article.
  const keepsCase = /^[AI]$/.test(answer.trim()) && /\s/.test(output.trim());
  const spell = (text: string): string => (keepsCase ? oneLine(text) : loose(text));
  const wanted = spell(answer);
  if (!wanted) return false;
  const plain = spell(withoutMarkup(output));
  // The answer may itself look like markup, as `__init__` does.
  const text = plain.includes(wanted) ? plain : spell(output);
  let best: Match = false;
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
    const end = at + wanted.length;
    const match = matchInPlace(leadUp(text, at), wanted, text.slice(end, end + 40));
    if (match === true)
      return namesAnother(plain, wanted) ? { ambiguous: "it names another answer" } : true;
    best ||= match;
  }
  return best;
}

/** As in "I thought of Oslo. The answer is Bergen." */
function namesAnother(text: string, wanted: string): boolean {
  const stated = labelledAnswer(text) ?? "";
  return (
    /^\S{1,40}(?: \S{1,40})?(?<!:)$/.test(stated) &&
    !stated.includes(wanted) &&
    !wanted.includes(stated.replace(/\.$/, ""))
  );
}

function matchInPlace(before: string, found: string, after: string): Match {
  const edges = [isBreak(before, found + after), isBreak(before + found, after)];
  if (edges.includes(false) || isPartOfToken(before, found, after)) return false;
  const isHyphenated = /\p{L}-$/u.test(before) || /^-\p{L}/u.test(after);
  if (isHyphenated || edges.includes(undefined))
    return { ambiguous: "the task's answer may be only a part of a longer word" };
  if (DENIAL.test(before) || DISMISSAL.test(after))
    return { ambiguous: "it denies the task's answer" };
  if (
    /\d$/.test(found) &&
    /^ ?(?:%|(?:percent|hundred|thousand|[mb]illion|trillion)\b)/i.test(after)
  )
    return { ambiguous: "a scale follows the task's answer" };
  if (/\bor $/i.test(before) || /^,? \(?or\b/i.test(after))
    return { ambiguous: "it offers the task's answer as one of several" };
  if (/^(?:no|A|I)$/.test(found) && /^ (?!is\b|because\b)\p{Ll}/u.test(after))
    return { ambiguous: `"${found}" may be an ordinary word here` };
  return true;
}

/** Whether one word ends and another starts here. Undefined if only a dictionary says it does not. */
function isBreak(left: string, right: string): boolean | undefined {
  const sides = [[...left.slice(-2)].at(-1) ?? "", [...right.slice(0, 2)][0] ?? ""];
  if (!sides.every((side) => WORD_CHARACTER.test(side))) return true;
  const unspaced = sides.filter((side) => UNSPACED.test(side)).length;
  if (unspaced < 2) return unspaced === 1;
  const words = new Intl.Segmenter("en", { granularity: "word" }).segment(left + right);
  return words.containing(left.length)?.index === left.length ? true : undefined;
}

/** As 5 is of "5.5" and "-5", "can" of "can't", "C" of "C++" and "id" of "user_id". */
function isPartOfToken(before: string, found: string, after: string): boolean {
  return (
    (/^\d/.test(found) && /(?:\d[.,/:]|(?<!\w)[-.]|\^)$/.test(before)) ||
    (/\d$/.test(found) && /^(?:[,/:^]\d|\.(?!0{1,20}(?!\d))\d)/.test(after)) ||
    (/^\w/.test(found) && /(?:\w_|\p{L}{2}')$/u.test(before) && !/\b(?:qu)'$/.test(before)) ||
    (/\w$/.test(found) && /^(?:_\w|'(?!s\b)\p{L}|\+\+|#)/u.test(after))
  );
}

function loose(text: string): string {
  return oneLine(plainCharacters(text)).toLowerCase();
}

function comparable(text: string): string {
  const json = /^\s{0,99}[[{]/.test(text) ? parseKeepingDigits(text) : undefined;
  if (json !== undefined) return loose(canonicalJson(json));
  return loose(text)
    .replace(/(?<=.) ?[.。]$|(?<=\p{L})!$/u, "")
    .replace(/^(["'])([^"]{1,2000}?)\.?\1$/, "$2")
    .replace(/(?<!\d), |, (?!\d)/g, ",");
}
