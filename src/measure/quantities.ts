import { negated, plus, powerOfTen, type Ratio, ratioOf, times, toPower } from "./ratio.js";

/** A number as a text gives it. */
export interface Quantity {
  /** As it is written: 5 in both "5%" and "5 million". */
  face: Ratio;
  value: Ratio;
  /** The power of ten between the two: -2 for a percentage, 6 for millions. */
  scale: number;
  /** The currency sign, or else the word that follows, which may be no unit. */
  unit: string;
  /** Another value that the same words may stand for. */
  orElse?: Ratio;
  written: string;
  start: number;
  end: number;
}

export const SCALE_WORDS: Record<string, number> = {
  "%": -2,
  percent: -2,
  "per cent": -2,
  pct: -2,
  "‰": -3,
  "basis point": -4,
  bps: -4,
  hundred: 2,
  thousand: 3,
  lakh: 5,
  million: 6,
  mn: 6,
  mln: 6,
  crore: 7,
  billion: 9,
  bn: 9,
  trillion: 12,
  百: 2,
  千: 3,
  万: 4,
  萬: 4,
  亿: 8,
  億: 8,
};
const SCALE_LETTERS: Record<string, number> = { k: 3, m: 6, mm: 6, b: 9, t: 12 };

const CURRENCY = String.raw`\p{Sc}|(?:USD|EUR|GBP|JPY|INR)`;
// A minus sign counts only at the start of a word, so that "2020-2021" does not end in -2021.
const SIGN = String.raw`(?<![\w%)-])-`;
// In this order, "1,200" is over a thousand, "0,125" is a fraction, and "1,2,3" is three numbers.
const GROUPED = String.raw`[1-9]\d{0,2}(?:(?:,\d{2}){0,9}(?:,\d{3}){1,99}|(?:[ '_]\d{3}){1,99}(?![,/]\d))(?!\d)(?:\.\d{1,400})?`;
const WITH_COMMA = String.raw`(?<![\d,.])(?:(?:[1-9]\d{0,2}(?:[. ]\d{3}){1,99}|\d{1,400}),\d{1,400}|[1-9]\d{0,2}(?:\.\d{3}){2,99})(?![,.]?\d)`;
const PLAIN = String.raw`\d{1,400}(?:\.\d{1,400})?|(?<![\w.])\.\d{1,400}`;
const SCALE = `(?:${Object.keys(SCALE_WORDS).join("|")})(?:(?<![a-z])|s?(?![a-z]))`;
const QUANTITY = new RegExp(
  [
    `(?<sign>${SIGN})?`,
    // Digits at the end of a word, as in "H2O" or "cm^2", are part of the word.
    String.raw`(?:(?<currency>${CURRENCY}) ?(?<lateSign>-)?|(?<![a-z\d^]|\^-))`,
    String.raw`(?:(?<whole>\d{1,9}) (?:and )?(?=\d{1,2}/\d))?`,
    `(?:(?<grouped>${GROUPED})|(?<withComma>${WITH_COMMA})|(?<plain>${PLAIN}))`,
    String.raw`(?: ?/ ?(?<under>\d{1,3}(?:,\d{3}){1,9}|${PLAIN}))?`,
    String.raw`(?:(?:e| ?[x×*·] ?10\^)(?<tens>[-+]?\d{1,3})(?!\d)|\^(?<power>[-+]?\d{1,2})(?!\.?\d))?`,
    String.raw`(?:[ -]?(?<word>${SCALE})(?: ?(?<nextWord>${SCALE}))?|(?<gap> ?)(?<letter>mm|[kmbt])(?![\w^/]))?`,
    String.raw`(?: ?(?<unit>\p{Sc}|°?[a-z]{1,30}(?:\^-?\d|[23]\b)?(?:/[a-z]{1,9}(?:\^-?\d)?)?))?`,
  ].join(""),
  "giu",
);

/** Every number in a text that `withoutMarkup` has been through. */
export function quantitiesIn(text: string): Quantity[] {
  const found: Quantity[] = [];
  const pattern = new RegExp(QUANTITY);
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const parts: Partial<Record<string, string>> = match.groups ?? {};
    const { currency, letter = "", unit = "" } = parts;
    // The word after a number may lead up to the next one, as in "5 or 6" and "5 $6".
    pattern.lastIndex -= unit.length;
    const face = faceOf(parts);
    const { scale, orScale } = scaleOf(parts);
    const start = match.index;
    const mayBeNegative = !parts.sign && isMarkedAsLoss(text, start, pattern.lastIndex);
    const value = times(face, powerOfTen(scale));
    found.push({
      face,
      value,
      scale,
      unit: currency ?? (letter && scale === 0 ? letter : unit),
      orElse: orScale
        ? times(face, powerOfTen(orScale))
        : mayBeNegative
          ? negated(value)
          : undefined,
      written: text.slice(start, pattern.lastIndex).trim(),
      start,
      end: start + match[0].length,
    });
  }
  return found;
}

function faceOf(parts: Partial<Record<string, string>>): Ratio {
  const { grouped, withComma, plain = "0", under, whole, tens, power } = parts;
  let face = ratioOf(
    grouped?.replace(/[, '_]/g, "") ?? withComma?.replace(/[. ]/g, "").replace(",", ".") ?? plain,
  );
  const raised = (base: Ratio): Ratio => toPower(base, Number(power ?? 1));
  face = under
    ? times(face, toPower(raised(ratioOf(under.replaceAll(",", ""))), -1))
    : raised(face);
  if (whole) face = plus(face, ratioOf(whole));
  if (tens) face = times(face, powerOfTen(Number(tens)));
  return parts.sign || parts.lateSign ? negated(face) : face;
}

/** A letter after money is a scale. Elsewhere "5m" may be metres, and "5 m" is. */
function scaleOf(parts: Partial<Record<string, string>>): { scale: number; orScale?: number } {
  const { word, nextWord, letter, gap, currency } = parts;
  const named = (name = ""): number =>
    SCALE_WORDS[name.toLowerCase()] ?? SCALE_WORDS[name.toLowerCase().slice(0, -1)] ?? 0;
  if (!letter) return { scale: named(word) + named(nextWord) };
  const scale = SCALE_LETTERS[letter.toLowerCase()] ?? 0;
  if (currency || (!gap && /^[kKMB]$/.test(letter))) return { scale };
  const isUnit = letter === "mm" || (gap && /^[mKtT]$/.test(letter));
  return { scale: 0, orScale: isUnit ? undefined : scale };
}

/** Accountants write a loss as "(500)", and a dash that starts a line may be a list's or a minus. */
function isMarkedAsLoss(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 4), start);
  return (before.endsWith("(") && text[end] === ")") || /(?:^|\n|= |is )- $/.test(before);
}
