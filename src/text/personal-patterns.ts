import {
  matches,
  matchesOfAll,
  type SecretMatch,
  type SecretPattern,
  type TextScan,
  textAfter,
  textBefore,
} from "./secret-match.js";

/** What joins a label to its value: in JSON, a setting, a flag, a form or a sentence. */
export const IS = String.raw`\\?["']?(?: {0,3}[:=#>] {0,9}| is | was | )\\?["'\x60]?`;
const NUMBER = String.raw`[ _-]?(?:number|num|no\.?|nr|id)`;
const ID_LABEL = `(?:ssn|nino|social[ _-]?(?:security|insurance)|national[ _-]?(?:id(?:entity)?|insurance)|passport|driver'?s?[ _-]?licen[cs]e|tax(?:payer)?[ _-]?id|aadhaa?r|cpf|dni|bsn|pesel|personnummer|mrn|medical[ _-]?record|iban|bank[ _-]?account|sort[ _-]?code|bsb)(?:${NUMBER})?|(?:account|acct|routing|nhs|card|identity|insurance)[ _-]?(?:number|no\\.?)`;
const MONTH = String.raw`(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?`;
const DAY = String.raw`\d\d?(?:st|nd|rd|th)?`;
const DATE = String.raw`\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}|${DAY}[ -](?:of )?${MONTH},?[ -]\d{4}|${MONTH} ${DAY},? \d{4}`;
const NAME_WORD = String.raw`\p{Lu}[\p{L}'’-]{0,30}(?<!['’-])`;
const NEXT_NAME = String.raw`\.? (?:(?:van|von|de|der|da|del|bin|al) ){0,2}${NAME_WORD}`;
const NAME_LABEL =
  "(?:first|last|full|given|family|middle|maiden|legal|customer|patient|passenger|employee|guest|recipient|holder|contact)[ _-]?name|surname|card[ _-]?holder|account[ _-]?holder|my name|(?:customer|patient|passenger|employee|person) named";
const NO_NAME =
  /^(?:String|Optional|None|NULL|TEXT|VARCHAR|Char\w*|Column|Field|Required|\w*(?:Name|name| ID| Id))\b/;
const PERSONAL_KEY =
  /["'](?:e-?mail|phone|dob|ssn|(?:date_of_)?birth\w*)\\?["']:|"address\\?": ?(?:\{|\\?"\d+ )/i;
const STREET =
  /^(?:\d{1,6}[a-z]?,? \p{L}[\p{L}.'-]* [\p{L}\d]|\d{1,6} \d{1,3}(?:st|nd|rd|th) |(?:flat|apt|suite|unit|p\.?o\.? box)\.? \d|\p{L}[\p{L} .'-]{3,40} \d{1,4}[a-z]?(?:,|$))/iu;

function passesMod97(iban: string): boolean {
  const plain = iban.replaceAll(" ", "");
  const digits = [...plain.slice(4), ...plain.slice(0, 4)].map((each) => Number.parseInt(each, 36));
  return plain.length >= 15 && BigInt(digits.join("")) % 97n === 1n;
}

/** Labels are in any case, and a name is told by its capital, so one flag cannot serve both. */
function inAnyCase(source: string): string {
  return source.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}

const HAS_DIGITS = /\d\d(?:\d|[ -]\d\d)/;
const ID_NUMBERS: readonly SecretPattern[] = [
  {
    label: "personal",
    needs: HAS_DIGITS,
    // The United States, Brazil, the United Kingdom and Italy have numbers with a telling shape.
    pattern:
      /\b(?<![.-])(?:(?!000)\d{3}-\d\d-\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d|[A-Z]{2} \d\d \d\d \d\d [A-D]|[A-Z][G-Z]\d{6}[A-D]|[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z])(?![\w-]|\.\d)/dg,
  },
  {
    label: "personal",
    needs: HAS_DIGITS,
    pattern:
      /\b[A-Z]{2}\d\d(?:[A-Z\d]{11,30}| [A-Z\d]{4}(?: (?=[A-Z]{0,3}\d)[A-Z\d]{1,4}){2,7})\b/dg,
    confirm: (value) => passesMod97(value) || /^[A-Z]{2}\d\d(?: \d{4}){4}/.test(value),
  },
  {
    label: "personal",
    needs: HAS_DIGITS,
    pattern: new RegExp(
      String.raw`(?:${ID_LABEL})${IS}(?<value>[a-z]{0,5}[ -]?\d[a-z\d]{0,33}(?:[ .-][a-z]{0,4}\d[a-z\d]{0,15}){0,8}(?: [a-d]\b)?)`,
      "dgi",
    ),
    confirm: (value) => value.replace(/\D/g, "").length >= 6,
  },
];

const BIRTHDAY: SecretPattern = {
  label: "personal",
  pattern: new RegExp(
    String.raw`(?:dob|d\.o\.b\.?|birth(?:[ _-]?(?:date|day))?|born(?: on)?)${IS}(?<value>${DATE}|\d{8}\b)`,
    "dgi",
  ),
};

/** An e-mail address that is a cell in a table's row. */
const ADDRESS_CELL: SecretPattern = {
  label: "email",
  pattern: /@(?<=[,;\t] ?["']?[\w.+-]{1,64}@)[\w-]{1,63}(?:\.[a-z]{2,24}){1,3}(?=["']?[,;\t])/dg,
};

const HAS_NAME = /name|holder|customer|patient|passenger/i;
const DETAILS: readonly SecretPattern[] = [
  {
    label: "personal",
    pattern:
      / (?:Street|Road|Avenue|Lane|Boulevard|Drive|Terrace|Ave|Blvd|Rd)\b(?<=(?<![\w.:-])(?<value>\d{1,5}[A-Z]? (?:[A-Z][a-z]{1,20} ){1,3}\w{2,9}))/dg,
    confirm: (value) => !/Google|Shared|Hard|Disk/.test(value),
  },
  {
    label: "personal",
    needs: HAS_NAME,
    pattern: new RegExp(
      `(?:${NAME_LABEL.replace(/\[ _-\]|[a-z]+/g, (part) => inAnyCase(part))})(?!(?<!named) [A-Z])${IS}(?<value>${NAME_WORD}(?:${NEXT_NAME}){0,3})(?![\\p{L}\\d_(<[/-]|\\.\\w)`,
      "dgu",
    ),
    confirm: (value) => value.length > 1 && !NO_NAME.test(value),
  },
  {
    label: "personal",
    needs: HAS_NAME,
    pattern: new RegExp(
      String.raw`(?<key>[Nn]ame|[Cc]ustomer|[Pp]atient|[Pp]assenger)\\?["']?(?: ?[:=] ?)\\?["']?(?<value>${NAME_WORD}(?:${NEXT_NAME}){1,3})(?![\p{L}\d_])`,
      "dgu",
    ),
    // Anything may have a name. Only a person has a birthday or an address beside it.
    confirm: (_, match) =>
      !/^name$/i.test(match.groups?.key ?? "") ||
      PERSONAL_KEY.test(
        `${textBefore(match, 150).split(/[{}]/).at(-1)} ${textAfter(match, 150).split(/[{}]/)[0]}`,
      ),
  },
  {
    label: "personal",
    needs: /address|street|lives? at| to:? \d/i,
    pattern: new RegExp(
      String.raw`(?:address(?:[ _-]?line)?_?[12]?|street|lives? at|(?:ship|deliver)(?:s|p?ed)? to)${IS}(?<value>[\p{L}\d][\p{L}\d .,'#/-]{4,120}?)(?=\\?"|'(?!\p{L})|[\n;|<)\x60]|(?<!\b(?:st|rd|ave|dr|apt))\.(?: |$)| (?:and|but|for|so|when|with|instead|because|before|by|is|was) |$)`,
      "dgiu",
    ),
    // "Address 3 review comments" has a number and words too, but no sign after the label.
    confirm: (value, { 0: whole }) =>
      STREET.test(value) &&
      (/^[^ ]*[:=]/.test(whole)
        ? /\d|\p{Lu}/u.test(value)
        : /^\d\w* \d*\w*\p{Lu}?.* \p{Lu}/u.test(value) && /^\d\w* [\p{Lu}\d]/u.test(value)),
  },
];

const ROW_CHARS = 80;
const DATE_IN_ROW: SecretPattern = {
  label: "personal",
  pattern: new RegExp(String.raw`\b(?:${DATE})(?![\dT]| \d\d:)`, "dgi"),
};
const NAME_IN_ROW: SecretPattern = {
  label: "personal",
  pattern: new RegExp(
    String.raw`(?<=^|[,;|:(\t"'] ?|(?:[-*]|\d\.|for|of|customer|patient|user) )${NAME_WORD}(?:${NEXT_NAME}){1,3}(?=["']| ?[,;|(\t])`,
    "dgu",
  ),
  confirm: (value) => !/\b[A-Z]{3}|Error|Number/.test(value),
};

/** Id and account numbers, and the birthdays, names and addresses that a label makes certain. */
export function findPersonal(text: string, scan?: TextScan): SecretMatch[] {
  const [ids, birthdays] = [matchesOfAll(text, ID_NUMBERS, scan), matches(text, BIRTHDAY)];
  // In a row that is about a person, a date is a birthday and capitalised words are a name.
  const beside = [
    ...[...ids, ...matches(text, ADDRESS_CELL)].flatMap((found) =>
      inRowOf(text, found, [DATE_IN_ROW, NAME_IN_ROW]),
    ),
    ...birthdays.flatMap((found) => inRowOf(text, found, [NAME_IN_ROW])),
  ];
  return [...ids, ...birthdays, ...beside, ...matchesOfAll(text, DETAILS, scan)];
}

function inRowOf(
  text: string,
  { start, end }: SecretMatch,
  patterns: SecretPattern[],
): SecretMatch[] {
  const reach = text.slice(Math.max(0, start - ROW_CHARS), start);
  const from = start - reach.length + reach.lastIndexOf("\n") + 1;
  const row = text.slice(from, end) + text.slice(end, end + ROW_CHARS).split("\n", 1)[0];
  return matchesOfAll(row, patterns).map((found) => ({
    ...found,
    start: from + found.start,
    end: from + found.end,
  }));
}
