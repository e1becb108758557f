import { type SecretPattern, textAfter, textBefore } from "./secret-match.js";
import {
  isCommonWord,
  isLiteral,
  looksLikeKey,
  looksRandom,
  NOT_A_CREDENTIAL,
} from "./secret-settings.js";

const PASSWORD = "pass(?:word|phrase|code|wd)|pwd?|creds|credentials?|login";
const KEY =
  "(?:api|access|secret|private|licen[cs]e|signing|encryption|auth|account|master|admin|deploy|service|app)[ _-]?key|token|secret";
const CODE =
  "pin(?: code| number)?|passcode|otp|cv[vc]2?|(?:security|verification|access|recovery|backup|one-time|2fa|mfa) code";
/** As in "the password for the staging database is". */
const VERB = String.raw`(?:(?: (?:for|of|on|to|in)(?: [\w.@'-]{1,40}){1,4}?)?(?<verb> (?:is|was|will be|should be)(?: now| still| set to)?:?|'s|(?: provided| given| used)?:)| to| of|,)?`;
const VALUE = String.raw`(?<quote>\\?["'\x60“‘(])?(?<value>(?<=["“])\w[\w -]{3,99}(?=\\?["”])|[^\s"'\x60“”‘’\\,;)]{3,500}(?<![.:?]))`;
const WORD = String.raw`[^\s"'\x60\\,;]{6,99}(?<![.:?])`;
const QUOTE = String.raw`(?:\\?["'\x60])?`;

/** What a sentence says of a password, when it does not give one. */
const DESCRIBES =
  /(?:ed|ing|ive|ble|al|ly|ent|ant|ous|less|ory|ary|ful|en|ic)$|^(?:(?:in)?(?:valid|correct|secure)|wrong|right|empty|blank|weak|strong|short|long|bad|good|fine|okay|safe|unsafe|unknown|known|(?:un|re)?set|null|stale|old|new|random|unique|private|plain(?:text)?|gone|lost|kept|read|shown|there|here|below|above|elsewhere|case|enough|simple|complex|ready|done|field|input|prompt|column|property|attribute|variable|header|grant|stdin)$/i;

function isPassword(value: string, match: RegExpExecArray): boolean {
  const { name = "", verb, quote } = match.groups ?? {};
  if (!isLiteral(value) || /^~?\.{0,2}\/|:\/\/|^-|^[A-Z\d]+_[A-Z\d_]+$|[(=]/.test(value))
    return false;
  // The other names are also ordinary words and commands, which take ordinary arguments.
  if (!/^pass/i.test(name)) return looksLikeKey(value) && !value.includes("@");
  if (value.includes(" ")) return !!verb && verb !== ":" && /phrase/i.test(name);
  if (looksRandom(value) || /^\d{5,20}$/.test(value)) return true;
  if (verb === ":" || isCommonWord(value)) return false;
  if (quote && verb) return !/[_.]/.test(value);
  if (!verb)
    return /["'`]/.test(quote ?? "") && /^[a-z]{5,}$/.test(value) && !DESCRIBES.test(value);
  const endsClause = /^(?:[.,;!](?:[\s"]|$)|\n|$)/.test(textAfter(match, 2));
  return endsClause && /^[a-z-]{5,}$/i.test(value) && !DESCRIBES.test(value);
}

/** "Key" alone also names a cache's entry or a table's row. */
function isKeyToAnAccount(value: string, match: RegExpExecArray): boolean {
  const before = textBefore(match, 20);
  return /^[\w+-]{16,}$/.test(value) && /[a-z] $/i.test(before) && !NOT_A_CREDENTIAL.test(before);
}

/** Secrets that a sentence names. */
export const SECRET_PROSE: readonly SecretPattern[] = [
  {
    label: "secret",
    pattern: new RegExp(String.raw`\b(?<name>${PASSWORD})${VERB} ${VALUE}`, "dgi"),
    confirm: isPassword,
  },
  {
    label: "secret",
    pattern: new RegExp(`(?:${KEY}|(?<bare>key))${VERB} ${VALUE}`, "dgi"),
    confirm: (value, match) =>
      looksLikeKey(value) &&
      !/ |[(=].|\/.*\.\w{1,5}$/.test(value) &&
      (!match.groups?.bare || isKeyToAnAccount(value, match)),
  },
  // As in "log in as ops / …".
  {
    label: "secret",
    pattern: new RegExp(
      String.raw`(?:(?:log|sign) ?in (?:to \S{1,60} )?(?:as|with|using)|(?:creds|credentials|login)(?: are| is|:)) ${QUOTE}[\w.@-]{1,60}${QUOTE}(?::| ?/ ?)${QUOTE}(?<value>${WORD})`,
      "dgi",
    ),
    confirm: (value) => looksRandom(value) && !value.includes("/"),
  },
  // As in "use … as the password". The search starts from the rare words, and looks back.
  {
    label: "secret",
    pattern: new RegExp(
      String.raw` (?:as|is) (?:the|my|our|your) (?<=(?<![^\s"'\x60])(?<value>${WORD})${QUOTE} \w\w \w{2,4} )(?:\w{1,20} ){0,2}(?:(?<password>password|passphrase)|api key|token|secret)(?![\w-])`,
      "dgi",
    ),
    confirm: (value, { groups }) =>
      !/[/=(]|^[A-Z\d]+_/.test(value) &&
      (groups?.password ? looksRandom(value) : looksLikeKey(value)),
  },
  {
    label: "secret",
    needs: /pin(?![a-z])|passcode|otp|cv[vc]| code/i,
    pattern: new RegExp(
      String.raw`(?<![a-z])(?<name>${CODE})(?:\\?["']? ?[:=] ?|${VERB} )\\?["'\x60]?(?<value>\d{3,10})(?![\w-]|\.\d)`,
      "dgi",
    ),
    // One also pins a dependency to 2024, and a board has a pin 101.
    confirm: (value, { 0: whole, groups }) =>
      !/^pin$/i.test(groups?.name ?? "") || (value.length > 3 && !/^pin to /.test(whole)),
  },
];
