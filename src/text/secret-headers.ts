import { type SecretPattern, textBefore } from "./secret-match.js";
import { isCommonWord, isLiteral, looksLikeKey, looksRandom } from "./secret-settings.js";

const COLON = String.raw`\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?`;
const COOKIES = /cookie|curl|sess|sid=/i;
const AUTHORIZATION = /authorization|bearer /i;
const COOKIE_HEADER =
  /(?:cookie\\?["']?: ?\\?["']?|(?:--cookie|curl [^\n]{0,300}-b)[ =]\\?["']?)(?:[\w.-]{1,99}=[^\s;"']{0,999}; ?){0,30}$/i;
const ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite|priority)$/i;
const SESSION = /^(?:j?sessionid|phpsessid|asp\.net_sessionid|connect\.sid|\w*_session)$/i;

/** Credentials in HTTP headers. Those that look like any other setting are found as settings. */
export const SECRET_HEADERS: readonly SecretPattern[] = [
  {
    label: "secret",
    needs: AUTHORIZATION,
    pattern: new RegExp(
      String.raw`authorization${COLON}(?:bearer|basic|token|api-?key|key|bot|ssws|oauth|negotiate|ntlm) (?<value>[\w.~+/=:-]{6}[\w.~+/=:-]*)`,
      "dgi",
    ),
  },
  {
    label: "secret",
    needs: AUTHORIZATION,
    pattern: new RegExp(
      String.raw`(?:authorization${COLON}(?:[\w-]{1,20} )?|\bbearer )(?<value>[\w.~+/=-]{8}[\w.~+/=-]*)`,
      "dgi",
    ),
    confirm: looksLikeKey,
  },
  {
    label: "secret",
    pattern:
      /(?:-H|--header)[ =]?\\?["'](?:\w{1,20}-){0,4}(?:(?:api)?key|token|secret|auth|password|signature|session(?:-id)?): ?(?<value>[^\s"'\\]{4,2000})(?=\\?["'])/dgi,
    confirm: (value, [header]) =>
      isLiteral(value) && !isCommonWord(value) && !/(?:idempotency|cache)-key/i.test(header),
  },
  {
    label: "secret",
    needs: COOKIES,
    pattern: /=(?<=(?<![\w.-])(?<name>[\w.-]{1,60})=)(?<value>[^\s;"'`\\&]{4,4000})/dg,
    confirm: (value, match) => {
      const name = match.groups?.name ?? "";
      if (!isLiteral(value) || ATTRIBUTE.test(name)) return false;
      if (SESSION.test(name) && looksRandom(value)) return true;
      const before = textBefore(match, 1500 + name.length).slice(0, -name.length);
      return /(?:[;:"']|-b|cookie) ?$/i.test(before.slice(-9)) && COOKIE_HEADER.test(before);
    },
  },
];
