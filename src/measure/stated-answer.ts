import { visible } from "../text/plain.js";

/** Right, wrong, or why a person would have to look. */
export type Match = boolean | { ambiguous: string };

/** Words that offer another answer, or take one back. */
export const HEDGE =
  /\b(?:or|either|maybe|perhaps|possibly|alternatively|actually|wait|correction|sorry|I meant?|unless|unsure|not sure|(?:could|might|may) (?:also )?be)\b/i;
/** Ends the text that leads up to something that is denied. */
export const DENIAL =
  /(?:\b(?:not|never|neither|nor|cannot|rather than|instead of)|n't|≠|!=)(?: (?:be|equal(?: to)?|an?|the|in|at))? ?$/i;

/** Begins the text that follows something which is rejected, or only asked about. */
export const DISMISSAL =
  /^(?: (?:is|was|would be) (?:wrong|incorrect|not (?:right|correct|it|the answer))|\?(?!\S))/i;
export const IGNORANCE =
  /\b(?:do not|don't|cannot|can't|unable to) (?:know|tell|say|determine|answer|confirm)\b/i;

const SUPERSCRIPTS = /[⁺⁻]?[⁰¹²³⁴-⁹]{1,9}/g;
const EMPHASIS =
  /(?<![a-z\d*_])(\*{1,3}|_{1,3})(?![\s*_])([^\n]{1,500}?)(?<![\s*_])\1(?![a-z\d*_])/gi;
const LABEL = /\b(?:final )?answer(?: is:?| ?[:=])\s{0,9}|^#### (?=[-\d$])|\\boxed\{/gim;
const ASIDE = /(?<=\s)(?:\([^()]{0,300}\)|\[[^[\]]{0,300}\])|\[\^?\d{1,3}\]/g;

/** Spells dashes, quotes, powers and fractions in one way. */
export function plainCharacters(text: string): string {
  return visible(text)
    .replace(SUPERSCRIPTS, "^$&")
    .replace(/(?<=\d)[¼-¾⅐-⅞]/g, " $&")
    .normalize("NFKC")
    .replace(/(?<!\d ?)− /g, "-")
    .replace(/[−‐‑‒–]|(?<!\S)—(?=\d)/g, "-")
    .replace(/[⁄∕]/g, "/")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');
}

/** The text as it reads once Markdown and LaTeX are drawn. A `\boxed{` stays, as a label. */
export function withoutMarkup(text: string): string {
  return plainCharacters(text)
    .replace(/~~[^~\n]{1,300}~~|^```\w{0,20}$|`|^#{1,3} /gm, "")
    .replace(/<answer>\s{0,9}([^<]{1,500})<\/answer>/gi, "\nAnswer: $1\n")
    .replace(EMPHASIS, "$2")
    .replace(EMPHASIS, "$2")
    .replace(/\\(?:text|textbf|mathrm|mathbf)\{([^{}]{0,200})\}/g, "$1")
    .replace(/\^[{(]([-+]?\d{1,3})[})]/g, "^$1")
    .replaceAll("{,}", ",")
    .replace(/(\d?)\\[dt]?frac\{(-?[\d.,]{1,40})\}\{([\d.,]{1,40})\}/g, (_, whole, over, under) =>
      `${whole} ${over}/${under}`.trim(),
    )
    .replace(/\\(?:times|cdot)\b/g, "×")
    .replace(/\\approx\b/g, "≈")
    .replace(/\\[()[\]!,]|\\(?=[%$])/g, "")
    .replace(/[ \t]{2,200}|\t/g, " ")
    .trim();
}

/**
 * What the last "Answer:" or box holds, to the end of its sentence. Undefined if there is no such
 * label, or if what comes after it takes it back.
 */
export function labelledAnswer(text: string): string | undefined {
  const labels = [...text.matchAll(LABEL)];
  const [label, earlier] = [labels.at(-1), labels.at(-2)];
  if (!label) return undefined;
  const rest = text.slice(label.index + label[0].length);
  const end = rest.search(label[0].startsWith("\\") ? /\}/ : /\n|[.!] |,? (?:because|since) /);
  const [answer, after] = end < 0 ? [rest, ""] : [rest.slice(0, end), rest.slice(end)];
  const before = text.slice(Math.max(0, label.index - 20), label.index);
  const isOneOfTwo = earlier && HEDGE.test(before) && !/^final/i.test(label[0]);
  const isDisowned = /\b(?:wrong|incorrect|not the|(?:think|believe|sure) the) $/i.test(before);
  return isOneOfTwo || isDisowned || HEDGE.test(after.slice(0, 40)) ? undefined : answer;
}

/** An aside that offers another answer, as in "42 (or 43)", is no aside. */
export function withoutAsides(text: string): string {
  const takesBack = /^.(?:no[,)]|not really|wrong|incorrect)/i;
  return text.replace(ASIDE, (aside) => (HEDGE.test(aside) || takesBack.test(aside) ? aside : ""));
}

/** The few words that lead up to a place in a text. */
export function leadUp(text: string, at: number): string {
  return text.slice(Math.max(0, at - 40), at);
}
