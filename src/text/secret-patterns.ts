import { isLiteral, isSecretSetting, looksRandom, SETTING } from "./secret-settings.js";

export interface SecretPattern {
  label: "secret" | "email" | "phone" | "card" | "redacted";
  /** If it has a group named `value`, only that is the secret. */
  pattern: RegExp;
  /** A quick test that any text with a match passes, for a pattern that is slow to rule one out. */
  needs?: RegExp;
  confirm?: (value: string, match: RegExpExecArray) => boolean;
}

// `x{20}x*` stands for `x{20,}`, for which V8 keeps a stack that a very long word overflows.
const TOKENS = [
  /(?:sk|rk)[-_](?:live|test)[-_]\w{16}\w*/,
  /sk-(?=[\w-]{0,99}[A-Z]|[\w-]{0,20}\w{20})[\w-]{20}[\w-]*/,
  /(?:gsk|hf|r8|npm|whsec|dop_v1|gh[pousr])_[A-Za-z0-9]{24}[A-Za-z0-9]*/,
  /github_pat_\w{22}\w*/,
  /(?:xai|pplx|nvapi|glpat|tvly|pypi)-(?=[\w-]{0,99}[\dA-Z])[\w-]{20}[\w-]*/,
  /(?:xox[a-z]|xapp)-[\w-]{10}[\w-]*/,
  /https:\/\/hooks\.slack\.com\/services\/T\w{1,40}\/B\w{1,40}\/\w{1,40}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /AIza[\w-]{30}[\w-]*/,
  /(?:ya29\.|GOCSPX-)[\w-]{20}[\w-]*/,
  /eyJ[\w-]{8}[\w-]*\.[\w-]{8}[\w-]*\.[\w-]*/,
];

const SECRET_NAME =
  "(?:password|passwd|passphrase|secret|token|credentials?|(?:api|access|secret|private|account|auth|signing|encryption)[_-]?key)";

const KEY_KIND = "[A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----";
const KEY_LINE = String.raw`[\r\n]{1,4}(?:[ \t\d]{0,10}[→|:\t ])?[\w+/=]{4,80}(?![\w+/=]| \w)`;

function token(source: string): RegExp {
  return new RegExp(String.raw`(?:(?<![\w-])|(?<=:-|%20))(?:${source})`, "dg");
}

function passesLuhn(value: string): boolean {
  const digits = [...value.replace(/\D/g, "")].reverse().map(Number);
  const weigh = (digit: number, at: number): number =>
    at % 2 ? ((digit * 2) % 10) + Number(digit > 4) : digit;
  return digits.reduce((sum, digit, at) => sum + weigh(digit, at), 0) % 10 === 0;
}

// Each pattern starts at a word's edge or a fixed text, and bounds what it tries from there,
// so that time grows with the input and no faster.
export const SECRET_PATTERNS: readonly SecretPattern[] = [
  { label: "secret", pattern: token(TOKENS.map(({ source }) => source).join("|")) },
  // A tool may show only one end of a key, with a number before each line.
  {
    label: "secret",
    pattern: new RegExp(
      `-----BEGIN ${KEY_KIND}(?:(?:[^-]|-(?!----)){0,20000}-----END [A-Z ]{0,50}-----|(?:${KEY_LINE}){0,200})`,
      "dg",
    ),
  },
  {
    label: "secret",
    pattern: new RegExp(
      String.raw`-----END ${KEY_KIND}(?<=(?<value>[\w+/=]{16,80}(?:${KEY_LINE}){0,200}[\r\n]{1,4}.{0,12}-----END ${KEY_KIND}))`,
      "dg",
    ),
  },
  {
    label: "secret",
    pattern:
      /authorization\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?(?:bearer|basic|token) (?<value>[\w.~+/=-]{6}[\w.~+/=-]*)/dgi,
  },
  {
    label: "secret",
    pattern: /\bbearer (?<value>[\w.~+/=-]{16}[\w.~+/=-]*)/dgi,
    confirm: looksRandom,
  },
  {
    label: "secret",
    pattern: /:\/\/[^\s:/@]{0,99}:(?!\d{1,5}[/?#])(?<value>[^\s/"']{1,200}|[^\s@"']{1,200})@/dg,
    confirm: isLiteral,
  },
  {
    label: "secret",
    pattern: /\bcurl\b[^\n]{0,300}? (?:-u|--user) ["']?[^\s:]{1,99}:(?<value>[^\s"']+)/dg,
    confirm: isLiteral,
  },
  { label: "secret", pattern: SETTING, confirm: isSecretSetting },
  {
    label: "secret",
    pattern: new RegExp(
      String.raw`(?:--[a-z-]{0,20}${SECRET_NAME}=|[?&;][a-z_]{0,20}(?:${SECRET_NAME}|sig)=)(?<value>[^\s"'\\&;]+)`,
      "dgi",
    ),
    confirm: isLiteral,
  },
  {
    label: "secret",
    pattern: new RegExp(
      String.raw`(?:--[a-z-]{0,20}${SECRET_NAME}|password(?: is)?) ["']?(?<value>[^\s"'\\,;&)\x60]{6,500})`,
      "dgi",
    ),
    confirm: looksRandom,
  },
  {
    label: "secret",
    pattern:
      /\b(?:mysql\w{0,8}\b.{0,200}? -p|(?:docker|podman) login\b.{0,200}? -p )["']?(?<value>[^\s"']{1,200})/dg,
    confirm: isLiteral,
  },
  {
    label: "secret",
    pattern: new RegExp(
      String.raw`(?:<${SECRET_NAME}>|${SECRET_NAME}["']?\s{1,40}value: ["']?)(?<value>[^\s<"']{1,500})`,
      "dgi",
    ),
    confirm: isLiteral,
  },
  {
    label: "phone",
    pattern:
      /(?:phone|mobile|\btel)(?:_?number)?\\?["']?(?: ?[:=]| is)? ?\\?["']?(?<value>\d(?: ?\d){9,14})(?!\d)/dgi,
  },
  {
    label: "email",
    needs: /@/,
    pattern:
      /(?<![\p{L}\p{N}_.%+-])[\p{L}\p{N}_.%+-]{1,64}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}(?![\p{L}\p{N}])/dgu,
    confirm: (value) =>
      !/^git@|^\w@\w\.|@\d+x\.\w+$|@v?\d+\.\d|\.(?:service|socket|timer)$/.test(value),
  },
  {
    label: "card",
    needs: /\d{4}/,
    pattern: token(
      String.raw`(?<!\.)(?:[2-6]\d{3}([ -]?)\d{4}\1\d{4}\1\d{4}|3[47]\d\d([ -]?)\d{6}\2\d{5})(?![\w-]|\.\d)`,
    ),
    confirm: passesLuhn,
  },
  {
    label: "phone",
    needs: /\+\d|\d{3}[ .)-]/,
    pattern: token(
      String.raw`(?<![+.])(?:\+[1-9]\d{0,2}(?:[ .-]?\(?\d{1,4}\)?){2,5}|(?:1[ -])?(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}([.-])\d{3}\1)\d{4}|0[1-37]\d{1,3} \d{3,4} ?\d{3,4})(?![\w-]|\.\d)`,
    ),
    confirm: (value) => /^\d{10,15}$/.test(value.replace(/\D/g, "")) && !/^\+\d+\.\d+$/.test(value),
  },
];
