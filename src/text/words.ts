import { stemmer } from "stemmer";
import { remembered } from "./remembered.js";

// With the `u` flag, V8 keeps a stack for each repeat, which an unbounded run would overflow.
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]{0,9999}(?:['’][a-z]{1,2}\b)?/gu;
const ASCII_WORD = /[a-z\d]+(?:'[a-z]{1,2}\b)?/g;
const UNSPACED_RUN =
  /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]{1,9999})/u;

const FILLER = new Set(
  `a an the and or but of to in on at by for from with as into is are was were be been being it its
  it's this that these those they them their there you your we our i do does did has have had will
  would can could should must may might so such than then when whenever while if which who what
  where how also just always please ensure sure e g eg ie etc`.split(/\s+/),
);

/** Lower-case words in order. Scripts written without spaces give overlapping pairs. */
export function words(text: string): string[] {
  if (!/[^ -~\s]/.test(text)) return text.toLowerCase().match(ASCII_WORD) ?? [];
  const found = text.normalize("NFKC").toLowerCase().match(WORD) ?? [];
  if (!UNSPACED_RUN.test(text)) return found;
  return found.flatMap((word) =>
    word.split(UNSPACED_RUN).flatMap((part, at) => (at % 2 ? pairs(part) : part ? [part] : [])),
  );
}

function pairs(run: string): string[] {
  const chars = [...run];
  return chars.length === 1 ? chars : chars.slice(1).map((char, at) => chars[at] + char);
}

export function isFiller(word: string): boolean {
  return FILLER.has(word);
}

export const stem = remembered((word) => (word.length > 30 ? word : stemmer(word)));

/** The stems of the words that carry meaning, in order. */
export function terms(text: string): string[] {
  return words(text)
    .filter((word) => !isFiller(word))
    .map(stem);
}

/** The share of `part` that is also in `whole`, from 0 to 1. */
export function shareIn(part: ReadonlySet<string>, whole: ReadonlySet<string>): number {
  let shared = 0;
  for (const term of part) if (whole.has(term)) shared++;
  return part.size === 0 ? 0 : shared / part.size;
}
