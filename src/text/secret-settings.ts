/**
 * `name = value`, in a shell, an .env file, YAML, JSON, HCL or code. The value is only looked at.
 */
export const SETTING =
  /(?:passw(?:or)?d|passphrase|secret|token|credentials?|pass(?:code)?|pwd?|psk|creds|key|auth|_pat)(?:_[a-z\d]{1,12}){0,2}(?=\\?["']?(?<sign>[ \t]{0,30}(?::=|=>|[:=](?!=))[ \t]{0,30})(?<quote>\\?["'])?(?<value>(?<=["'])[^"'\n\\]{1,500}|[^\s"'`\\,;&)]{1,500})(?<after>.{0,3}))/dgi;

const PASSWORD =
  /passw(?:or)?d|passphrase|passcode|(?:^|_|db|pg|smtp|ssh|admin|root|user|store|key)(?:pass|pwd?|psk)(?:_|$)/;
const CREDENTIAL =
  /secret|token(?:_|$)|credential|creds$|cli_auth$|(?:api|access|private|account|auth|signing|encryption)_?key/;
const ABOUT_A_SECRET =
  /_(?:file|path|url|uri|name|id|length|count|limit|type|ttl|expiry|index|field|header|hint|label|rate|ratio|size|timeout|backend|provider|store|manager|helper|mode|method|policy|format|prefix|algorithm|dir|env|var|command)s?$/;
/** What stands before "key" when the key opens nothing. */
export const NOT_A_CREDENTIAL =
  /(?:cache|idempotency|primary|foreign|partition|sort|row|object|routing|dedup\w*|duplicate|unique|public|gpg|pgp|host|project|issue|lock|hash|s3)[ _-]?$/i;
const TYPE =
  /^(?:str|string|bytes|bool(?:ean)?|number|optional|required|any|(?:big)?(?:uint|int|float)\d\w*)$/i;
const LOOK_UP =
  /^[a-z_][\w.]*[([]|^(?:self|this|config|settings|args|opts|options|os|process|env|req|user)\./i;

/** Not a variable, a placeholder or a switch, which say nothing secret. */
export function isLiteral(value: string): boolean {
  return !/^(?:\$[A-Z_a-z{(]|[<[{%*]|\.\.\.|(?:true|false|null|none|undefined|your.*|x+)$)/i.test(
    value,
  );
}

/** A word that follows "password" or a flag in a sentence, or stands for a value in a help text. */
export function isCommonWord(value: string): boolean {
  return /^(?:a|an|the|and|or|but|not|to|of|in|on|at|by|as|if|is|it|so|for|from|with|without|when|then|than|that|this|which|was|are|has|can|will|must|may|does|only|also|instead|before|after|because|first|here|via|too|flags?|options?|arguments?|parameters?|switch|values?|string|text|pass(?:word)?|secret|token|key|takes|needs|requires|sets|gives|exposes|leaks|prompts|works|fails)[.,:]?$/i.test(
    value,
  );
}

/** Such as "base64-encoded" or "32-byte", which have digits and say what a secret is like. */
function isDescription(value: string): boolean {
  const term =
    /\b(?:base(?:32|58|64)(?:url)?|(?:hmac)?sha-?\d{1,3}|md5|utf-?(?:8|16)|latin-?1|aes-?\d{3}|[rhe]s(?:256|384|512)|rsa-?\d{4}|argon2(?:id?|d)?|pbkdf2|pkcs#?\d\d?|x\.?509|ed25519|oauth2|uuid-?v?\d|2fa|\d{1,4}\+?-?(?:bit|byte|char|character|digit|day|hour)s?)\b/gi;
  const rest = value.replace(term, "");
  return rest !== value && /^[a-z/.-]*$/i.test(rest);
}

/** A key has a long run of letters and digits, where a name such as `my-app-v2` has words. */
export function looksLikeKey(value: string): boolean {
  const isMixed = (run: string): boolean => run.length >= 8 && /\d/.test(run) && /[a-z]/i.test(run);
  return looksRandom(value) && value.split(/[^a-z\d]/i).some(isMixed);
}

/** In code, `token = next_token` is a name. A secret has a digit or a symbol among its letters. */
export function looksRandom(value: string): boolean {
  const isCode =
    LOOK_UP.test(value) || TYPE.test(value) || /^[a-z_]+(?:\.[a-z_]\w*){1,99}$/i.test(value);
  return (
    isLiteral(value) &&
    !isCode &&
    value.length >= 6 &&
    /[a-z]/i.test(value) &&
    /[\d!@#%^+]/.test(value) &&
    !isDescription(value)
  );
}

/** The more a name says "secret", the less its value has to look like one. */
export function isSecretSetting(value: string, match: RegExpExecArray): boolean {
  const { sign = "", quote, after = "" } = match.groups ?? {};
  const start =
    /[\w-]*$/.exec(match.input.slice(Math.max(0, match.index - 40), match.index))?.[0] ?? "";
  const written = start + match[0];
  const name = written.replace(/([a-z])([A-Z])|-/g, "$1_$2").toLowerCase();
  const isPassword = PASSWORD.test(name);
  if (!isLiteral(value) || ABOUT_A_SECRET.test(name)) return false;
  // To a shell, PWD is the working directory.
  if (/^(?:old)?pwd$/.test(name) && /^(?:[~./]|[a-z]:)/i.test(value)) return false;
  // A test runner reports `PASS: TestName`.
  if (written === "PASS" && sign.includes(":") && !quote) return false;
  if (!isPassword && !CREDENTIAL.test(name)) {
    if (/^[A-Z\d_]+_(?:KEY|PAT|AUTH)$|-Auth$/.test(written) && !NOT_A_CREDENTIAL.test(start))
      if (looksLikeKey(value) && !/[/.]/.test(value)) return true;
    return /[_-]key|^auth$/.test(name) && /^[\w+/=-]{20,}$/.test(value) && /\d.*\d.*\d/.test(value);
  }
  const isUpperCase = written === written.toUpperCase();
  if (!isPassword && /^\d{1,8}$/.test(value)) return false;
  if (isUpperCase && (sign === "=" || quote)) return true;
  if (quote)
    return isPassword
      ? !value.includes(" ") || /\d/.test(value)
      : looksRandom(value) && !value.includes(" ");
  if (looksRandom(value)) return true;
  // A plain word is a variable in code, and a value where the setting has its line to itself.
  const isAlone = /^(?:\r?| #.*)$/.test(after) && !/^ .*=/.test(sign);
  // So it is in a command line or a connection string, where no comma or bracket follows.
  const isArgument = isPassword && sign === "=" && /^(?:[ ;"'`]|\\")/.test(after);
  const isName =
    isDescription(value) ||
    TYPE.test(value) ||
    LOOK_UP.test(value) ||
    /pass|secret|token|key/i.test(value);
  return (
    (isAlone || isArgument) &&
    !isName &&
    value.length >= 4 &&
    (isPassword || sign === "=" || name.endsWith("secret"))
  );
}
