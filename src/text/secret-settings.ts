/**
 * `name = value`, in a shell, an .env file, YAML, JSON, HCL or code. The value is only looked at.
 */
export const SETTING =
  /(?:passw(?:or)?d|passphrase|secret|token|credentials?|pass|pwd|key|auth)(?:_[a-z\d]{1,12}){0,2}(?=\\?["']?(?<sign>[ \t]{0,30}(?::=|=>|[:=](?!=))[ \t]{0,30})(?<quote>\\?["'])?(?<value>(?<=["'])[^"'\n\\]{1,500}|[^\s"'`\\,;&)]{1,500})(?<after>.{0,3}))/dgi;

const PASSWORD = /passw(?:or)?d|passphrase|(?:^|_|db|pg|smtp)pass(?:_|$)|._pwd/;
const CREDENTIAL =
  /secret|token(?:_|$)|credential|(?:api|access|private|account|auth|signing|encryption)_?key/;
const ABOUT_A_SECRET =
  /_(?:file|path|url|uri|name|id|length|count|limit|type|ttl|expiry|index|field|header|hint|label)s?$/;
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

/** In code, `token = next_token` is a name. A secret has a digit or a symbol among its letters. */
export function looksRandom(value: string): boolean {
  const isCode =
    LOOK_UP.test(value) || TYPE.test(value) || /^[a-z_]+(?:\.[a-z_]\w*){1,99}$/i.test(value);
  return (
    isLiteral(value) &&
    !isCode &&
    value.length >= 6 &&
    /[a-z]/i.test(value) &&
    /[\d!@#%^+]/.test(value)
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
  if (!isPassword && !CREDENTIAL.test(name))
    return /[_-]key|^auth$/.test(name) && /^[\w+/=-]{20,}$/.test(value) && /\d.*\d.*\d/.test(value);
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
  const isName = TYPE.test(value) || LOOK_UP.test(value) || /pass|secret|token|key/i.test(value);
  return (
    isAlone &&
    !isName &&
    value.length >= 4 &&
    (isPassword || sign === "=" || name.endsWith("secret"))
  );
}
