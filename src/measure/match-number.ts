import { clip } from "../text/plain.js";
import { type Quantity, quantitiesIn, SCALE_WORDS } from "./quantities.js";
import { isBelowOne, isEqual, times } from "./ratio.js";
import {
  DENIAL,
  DISMISSAL,
  HEDGE,
  IGNORANCE,
  labelledAnswer,
  leadUp,
  type Match,
  withoutAsides,
  withoutMarkup,
} from "./stated-answer.js";
import { unitNamed } from "./units.js";

/** A number that may be the answer, with the reason to doubt it if there is one. */
type Candidate = Quantity & { doubt?: string };

// An answer is at the end of a long output, and the rest would only cost time.
const MOST_CHARS = 20_000;
const REFERENCE =
  /\b(?:step|line|page|section|table|figure|note|rule|question|equation) #?\d{1,4}(?:\.\d{1,3})?\b|^\d{1,2}[.)] (?=\S)|\b(?:to|with) \d{1,2} (?:decimal places?|d\.?p\b|significant)/gim;
const BOUND =
  /(?:\b(?:(?:more|less|fewer|greater) than|at (?:least|most)|up to|over|under|above|below)|(?<![-=])[<>≤≥]=?|±) ?$/i;
const FUNCTION =
  /(?:√|\b(?:sqrt|log|ln|exp|sin|cos|tan)|(?:root|half|third|quarter|square) of|\btwice) ?[({]?$/i;
const FACTOR =
  /^ ?(?:π|\\?pi\b|√|\\?sqrt|\^|dozen\b|squared\b|cubed\b|(?:and a )?half\b|(?:third|quarter|fifth|tenth)s\b)/i;
const ARITHMETIC = /^[\s()]{0,9}[-+*/×÷x·^][\s()]{0,9}$/;
const EQUALS = /^[\s)]{0,9}(?:[=≈]|equals|is) ?$/;
const ASKS_FOR_PERCENT = /\b(?:in|as an?|what|which|how many) (?:percent|per cent|%)|\(%\)/i;
const MENTIONS_PERCENT = /%|per ?cent|[×x*] ?100\b/i;
const SMALL =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const SPELLED = new RegExp(
  String.raw`\b(?:(${TENS.join("|")})(?:[ -](${SMALL.slice(1, 10).join("|")}))?|(${SMALL.join("|")}))\b`,
  "gi",
);

/** True of a number that stands alone, or with a common unit. */
export function isNumber(answer: string): boolean {
  const text = withoutMarkup(answer).replace(/^\+/, "");
  const [only, ...others] = quantitiesIn(text);
  if (!only || others.length > 0 || only.start > 0 || only.end < text.length) return false;
  const word = text.slice(only.written.length).trim();
  return !word || /^\p{Sc}$/u.test(word) || unitNamed(word) !== undefined;
}

/** Right only if every number that the output offers is the task's answer. */
export function matchNumber(output: string, answer: string, question = ""): Match {
  if (output.trim() === answer.trim() && /\d/.test(answer)) return true;
  const wanted = candidatesIn(answer, "").at(-1);
  if (!wanted) return false;
  const offered = candidatesIn(output, question);
  const matches = offered.map((given) => {
    const match = compare(given, wanted, question);
    return match && given.doubt ? { ambiguous: given.doubt } : match;
  });
  if (!matches.some(Boolean)) return false;
  if (!matches.includes(false)) return matches.find((match) => match !== true) ?? true;
  const numbers = [...new Set(offered.map(({ written }) => written))].join(", ");
  return { ambiguous: `it gives several numbers: ${clip(numbers, 60)}` };
}

function candidatesIn(output: string, question: string): Candidate[] {
  const end = output.slice(-MOST_CHARS);
  const whole = withoutMarkup(end);
  if (!/\d/.test(whole)) return spelledOut(labelledAnswer(whole) ?? whole);
  const narrowed = (text: string, next = ""): string => (/\d/.test(next) ? next : text);
  let text = narrowed(whole, labelledAnswer(whole) ?? boldNumber(end));
  // Brackets in a calculation are part of it.
  text = narrowed(text, /[-+*/×÷=] ?\(/.test(text) ? text : withoutAsides(text));
  text = narrowed(text, text.replace(REFERENCE, ""));
  const stated = withoutWorking(quantitiesIn(text), text)
    .filter(({ start }) => !DENIAL.test(leadUp(text, start)))
    .map((each) => ({ ...each, doubt: doubtAbout(each, text) }));
  if (stated.length < 2 || HEDGE.test(text)) return stated;
  // "The ROI on $250,000 is 20%" repeats the question on the way to its answer.
  const asked = quantitiesIn(withoutMarkup(question.slice(-MOST_CHARS)));
  const isNew = ({ value }: Quantity): boolean => !asked.some((each) => isEqual(each.value, value));
  const last = stated.at(-1) as Candidate;
  const isConclusion =
    /(?:\b(?:is|are|was|be|equals|gives|of|to)|[=≈:]) ?$|\b(?:so|therefore|thus|hence)\b\D*$/i.test(
      leadUp(text, last.start),
    );
  return isConclusion && isNew(last) ? stated.filter(isNew) : stated;
}

/** The one number in bold, if nothing else is on offer. */
function boldNumber(output: string): string | undefined {
  const bold = [...output.matchAll(/\*\*([^*\n]{1,60})\*\*/g)].filter(([, text = ""]) =>
    isNumber(text),
  );
  const [only] = bold;
  if (!only || bold.length > 1 || HEDGE.test(output)) return undefined;
  const before = leadUp(output, only.index);
  const after = output.slice(only.index + only[0].length);
  const isQualified =
    DENIAL.test(before) || BOUND.test(before) || /\d ?(?:-|to|and) ?$/.test(before);
  // What follows may be a scale, a unit or a sum, so it stays with the number.
  const [rest = ""] = /^(?: ?(?:[-+*/×=]|to|and) ?\d[^\n]{0,200}|[^\d\n]{0,30})/.exec(after) ?? [];
  return isQualified
    ? undefined
    : withoutMarkup(`${/[-−–]$/.test(before) ? "-" : ""}${only[1]}${rest}`);
}

/** Leaves out what is on the left of an equals sign, and each result that is worked on later. */
function withoutWorking(all: readonly Quantity[], text: string): Quantity[] {
  const worked = new Set<string>();
  const results: Quantity[] = [];
  let [leadsToResult, isOpenSum] = [false, false];
  for (let at = all.length - 1; at >= 0; at--) {
    const [each, next] = [all[at] as Quantity, all[at + 1]];
    const joins = (pattern: RegExp): boolean =>
      next !== undefined &&
      [each.start + each.written.length, each.end].some((from) =>
        pattern.test(text.slice(from, next.start)),
      );
    // In "42 = 6 × 7" the answer is on the left.
    leadsToResult = joins(EQUALS) ? !isOpenSum : leadsToResult && joins(ARITHMETIC);
    isOpenSum = !leadsToResult && joins(ARITHMETIC);
    if (leadsToResult) for (const term of each.written.split("/")) worked.add(term.trim());
    else if (!worked.has(each.written)) results.push(each);
  }
  return results.reverse();
}

function doubtAbout({ start, written }: Quantity, text: string): string | undefined {
  const [before, end] = [leadUp(text, start), start + written.length];
  if (BOUND.test(before)) return `it gives ${written} only as a bound`;
  if (
    DISMISSAL.test(text.slice(end, end + 40)) ||
    IGNORANCE.test(text.slice(Math.max(0, start - 80), start))
  )
    return `it does not commit to ${written}`;
  if (FUNCTION.test(before) || FACTOR.test(text.slice(end, end + 20)))
    return `${written} is only a part of an expression`;
  if (/\b(?:minus|negative) $/i.test(before)) return `the sign of ${written} is given in words`;
  return undefined;
}

/** Within a sentence a number's name may mean something else, as in "no one knows". */
function spelledOut(text: string): Candidate[] {
  const inDigits = text.replace(SPELLED, (_, tens?: string, ones?: string, small?: string) => {
    const rest = Math.max(0, SMALL.indexOf((ones ?? small ?? "").toLowerCase()));
    return String((tens ? 20 + 10 * TENS.indexOf(tens.toLowerCase()) : 0) + rest);
  });
  const isAlone = isNumber(inDigits.replace(/[.!]$/, ""));
  const doubt = isAlone ? undefined : "the number is a word in a sentence";
  return quantitiesIn(inDigits).map((each) => ({ ...each, doubt }));
}

function compare(given: Quantity, wanted: Quantity, question: string): Match {
  const [from, to] = [unitNamed(given.unit), unitNamed(wanted.unit)];
  if (from && to && !given.orElse)
    return (
      from.kind === to.kind && isEqual(times(given.value, from.size), times(wanted.value, to.size))
    );
  const isSame = isEqual(given.value, wanted.value);
  if (given.orElse && !(from && to && isSame) && (isSame || isEqual(given.orElse, wanted.value)))
    return { ambiguous: `the sign or scale of ${given.written} can be read in two ways` };
  if (given.scale === wanted.scale) return isSame;
  // One side has a scale and the other none, so the question decides what the bare number means.
  const scale = given.scale && wanted.scale ? 0 : given.scale || wanted.scale;
  const hasSameFace = scale !== 0 && isEqual(given.face, wanted.face);
  if (scale === -2 && hasSameFace && !isSame) return barePercentage(wanted, question);
  if (isSame && given.scale === -2 && ASKS_FOR_PERCENT.test(question) && !hasSameFace)
    return { ambiguous: "the task asks for a percentage, and its answer may be a fraction" };
  return isSame || (hasSameFace && asksForScale(question, scale));
}

/** Compares "37.5%" with 37.5. A bare number below 1 is a fraction, unless the task says not. */
function barePercentage({ face }: Quantity, question: string): Match {
  if (ASKS_FOR_PERCENT.test(question)) return true;
  if (isBelowOne(face)) return false;
  return MENTIONS_PERCENT.test(question) || { ambiguous: "only one of the two is a percentage" };
}

function asksForScale(question: string, scale: number): boolean {
  return Object.entries(SCALE_WORDS).some(
    ([word, power]) =>
      power === scale &&
      new RegExp(String.raw`\b(?:in|many) (?:\S{1,3} ?)?${word}`, "i").test(question),
  );
}
