import { SECRET_ARGUMENTS } from "./secret-arguments.js";
import { SECRET_HEADERS } from "./secret-headers.js";
import { commandBefore, type SecretPattern, textAfter, textBefore } from "./secret-match.js";
import { SECRET_PROSE } from "./secret-prose.js";
import { isLiteral, isSecretSetting, looksLikeKey, SETTING } from "./secret-settings.js";

// `x{20}x*` stands for `x{20,}`, for which V8 keeps a stack that a very long word overflows.
export const TOKENS = [
  /(?:sk|rk)[-_](?:live|test)[-_]\w{16}\w*/,
  /sk-(?=[\w-]{0,99}[A-Z]|[\w-]{0,20}\w{20})[\w-]{20}[\w-]*/,
  /(?:gsk|hf|r8|npm|whsec|dop_v1|gh[pousr])_[A-Za-z0-9]{24}[A-Za-z0-9]*/,
  /github_pat_\w{22}\w*/,
  /(?:xai|pplx|nvapi|glpat|tvly|pypi)-(?=[\w-]{0,99}[\dA-Z])[\w-]{20}[\w-]*/,
  /(?:xox[a-z]|xapp)-[\w-]{10}[\w-]*/,
  /https:\/\/hooks\.slack\.com\/services\/T\w{1,40}\/B\w{1,40}\/\w{1,40}/,
  /(?:hv[sbr]\.|dp\.(?:st|pt|ct|sa)\.|glrt-|tskey-|pul-|dckr_pat_|sbp_|sq[uap]_|sntry[su]_|ntn_|sq0(?:atp|csp)-|ATATT|AGE-SECRET-KEY-)(?=[\w.-]{0,40}\d)[\w.=-]{20}[\w=-]*/,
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

const SSH_COMMAND =
  /\b(?:ssh|sftp|mosh|autossh|ssh-copy-id|plink)(?: +-[\w-]{1,20}(?:[ =](?:"[^"]*"|'[^']*'|[^\s-]\S*))?){0,12}(?: -J| (?:in)?to| (?:in )?as)? +["'`]?$/i;

const MACHINE_ACCOUNT =
  /^(?:git|root|deploy(?:er)?|ubuntu|debian|centos|ec2-user|azureuser|vagrant|ansible|www-data)@/;

/** In a URL, or as the target of ssh, scp, rsync or git, `user@host` is an account on a machine. */
function isLogin(match: RegExpExecArray): boolean {
  const [before, after] = [textBefore(match, 200), textAfter(match, 200)];
  // Here the address is the user's name, and a password and the host follow it.
  if (/^(?::[^\s/@]*)?@/.test(after)) return false;
  if (/:\/\/[^\s/"',]*$/.test(before) || SSH_COMMAND.test(before)) return true;
  if (
    MACHINE_ACCOUNT.test(match[0]) ||
    /^`? (?:over|via|by|with|using) (?:ssh|scp|sftp|rsync)\b/i.test(after)
  )
    return true;
  if (/^:(?:[~/]|[\w.-]+(?:\/|\.git\b))/.test(after)) return true;
  return after.startsWith(":") && /\b(?:scp|rsync|sshfs) /.test(commandBefore(match));
}

const HAS_AT = /@/;
const HAS_URL = /:\/\//;

// Each pattern starts at a word's edge or a fixed text, and bounds what it tries from there,
// so that time grows with the input and no faster.
export const SECRET_PATTERNS: readonly SecretPattern[] = [
  { label: "secret", pattern: token(TOKENS.map(({ source }) => source).join("|")) },
  // Whoever has the address of a webhook or a bot can post with it.
  {
    label: "secret",
    needs: HAS_URL,
    pattern: /\/(?:webhooks?\/(?:\d{1,30}\/)?|bot(?=\d{6,12}:)|hooks\/)(?<value>[\w:-]{20,200})/dg,
    confirm: looksLikeKey,
  },
  {
    label: "secret",
    needs: HAS_URL,
    pattern: /[?&](?:key|code|auth|jwt|session|ticket)=(?<value>[\w.~%+=-]{16,2000})/dg,
    confirm: looksLikeKey,
  },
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
  ...SECRET_HEADERS,
  ...SECRET_ARGUMENTS,
  ...SECRET_PROSE,
  {
    label: "secret",
    needs: HAS_AT,
    pattern: /:\/\/[^\s:/]{0,99}:(?!\d{1,5}[/?#])(?<value>[^\s/"']{1,200}|[^\s@"']{1,200})@/dg,
    confirm: isLiteral,
  },
  // Go's MySQL driver takes an address with no scheme.
  {
    label: "secret",
    needs: HAS_AT,
    pattern: /@(?:tcp|unix)\((?<=\w:(?<value>[^\s:"']{1,200})@\w{3,4}\()/dg,
    confirm: isLiteral,
  },
  // A token may stand where a URL has its user's name.
  {
    label: "secret",
    needs: HAS_AT,
    pattern: /:\/\/(?<value>[\w.~%+=-]{16,500})(?::[\w-]{0,20})?@/dg,
    confirm: looksLikeKey,
  },
  { label: "secret", pattern: SETTING, confirm: isSecretSetting },
  {
    label: "secret",
    pattern: new RegExp(
      String.raw`(?:--[a-z-]{0,20}${SECRET_NAME}=|[?&;][a-z_]{0,20}(?:${SECRET_NAME}|sig|signature)=)(?<value>[^\s"'\\&;]+)`,
      "dgi",
    ),
    confirm: isLiteral,
  },
  {
    label: "secret",
    pattern: new RegExp(
      String.raw`(?:<${SECRET_NAME}>(?=[^<]{1,500}</)|${SECRET_NAME}["']?\s{1,40}value: ["']?)(?<value>[^\s<"']{1,500})`,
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
    needs: /@(?<=[^\s"'`(]@)[^\s.@/]{1,63}\./,
    pattern:
      /(?<![\p{L}\p{N}_.%+-])[\p{L}\p{N}_.%+-]{1,64}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}(?![\p{L}\p{N}])/dgu,
    confirm: (value, match) =>
      !isLogin(match) &&
      !/^\w@\w\.|@\d+x\.\w+$|@v?\d+\.\d|\.(?:service|socket|timer|ya?ml|json|tgz)$/.test(value),
  },
  {
    label: "card",
    needs: /\d{4}[ -]?\d{4}/,
    pattern: token(
      String.raw`(?<!\.)(?:[2-6]\d{3}([ -]?)\d{4}\1\d{4}\1\d{4}|3[47]\d\d([ -]?)\d{6}\2\d{5})(?![\w-]|\.\d)`,
    ),
    confirm: passesLuhn,
  },
  {
    label: "phone",
    needs: /\+\d|\d{3}[ .-]\d{3}/,
    pattern: token(
      String.raw`(?<![+.])(?:\+[1-9]\d{0,2}(?:[ .-]?\(?\d{1,4}\)?){2,5}|(?:1[ -])?(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}([.-])\d{3}\1)\d{4}|0[1-37]\d{1,3} \d{3,4} ?\d{3,4})(?![\w-]|\.\d)`,
    ),
    confirm: (value) => /^\d{10,15}$/.test(value.replace(/\D/g, "")) && !/^\+\d+\.\d+$/.test(value),
  },
];
