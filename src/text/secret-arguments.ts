import { ARGUMENT, commandBefore, type SecretPattern } from "./secret-match.js";
import { isCommonWord, isLiteral, looksLikeKey, looksRandom } from "./secret-settings.js";

/** Programs, and the short flags that give each a secret. Elsewhere `-p` is a port or a parent. */
const SHORT_FLAGS: readonly [programs: string, flags: string][] = [
  ["mongo(?:sh|dump|restore|export|import|stat|top|files)?|cqlsh|cypher-shell|couchbase-cli", "p"],
  [
    "twine|useradd|usermod|rabbitmqadmin|nxc|crackmapexec|evil-winrm|rdesktop|ncftp(?:get|put)?",
    "p",
  ],
  [
    "(?:docker|podman|nerdctl|buildah|skopeo|oras|crane|helm|az|oc|cf|fly|cosign)(?: \\w+)? login",
    "p",
  ],
  ["sqlcmd|bcp|[oit]sql|sqsh|mssql-cli|ipmitool|mosquitto_(?:pub|sub|rr)|zip|unzip|zipcloak", "P"],
  ["(?:redis|valkey|keydb)-(?:cli|benchmark)", "a"],
  ["ldap(?:search|add|modify|delete|whoami|compare|modrdn)", "w"],
  ["ldappasswd", "wsa"],
  ["slappasswd", "s"],
  ["snmp[a-z]{3,10}", "cAX"],
  ["ssh-keygen", "NP"],
  ["openssl (?:enc|aes[\\w-]{0,12}|des3?)", "kK"],
  ["security (?:add-\\w+-password|(?:unlock|create)-keychain|import)", "wpP"],
  ["gh secret set", "b"],
  ["influx|codecov|doctl", "t"],
  ["nuget push", "k"],
];
const TAKES_SECRET = SHORT_FLAGS.map(([programs, flags]) => ({
  program: new RegExp(String.raw`(?<![\w.-])(?:${programs})(?:\.exe)?["']?,? `),
  flags,
}));
/** These ask for the password when a space follows `-p`. */
const JOINS_PASSWORD =
  /(?<![\w.-])(?:(?:mysql|mariadb)[\w-]{0,10}|7z[az]?|(?:un)?rar)(?:\.exe)?["']?,? /;
/** The flags after sshpass's own belong to the program that it runs. */
const SSHPASS = /\bsshpass["']?,? +(?:-v +)?["']?$/;
const TAKES_NO_PASSWORD =
  /\b(?:mkdir|cp|git|cargo|tsc|mvnw?|gradlew?|pytest|docker|npx|ace|claude|grep|rg|conda|nx|p?npm|yarn|go|dotnet|make|rsync|tmux|New-Item) /;

function isSecretAfterShortFlag(value: string, match: RegExpExecArray): boolean {
  const { flag = "", gap } = match.groups ?? {};
  if (!isGiven(value, match)) return false;
  const command = commandBefore(match);
  if (flag === "p" && (SSHPASS.test(command) || (!gap && JOINS_PASSWORD.test(command))))
    return true;
  // `docker run --name mongo -p 27017:27017` names a program, and gives it nothing.
  if (/^[\d.:]{1,30}:\d{1,5}(?:\/\w+)?$/.test(value)) return false;
  if (TAKES_SECRET.some(({ program, flags }) => flags.includes(flag) && program.test(command)))
    return true;
  if (!gap || !/[pPw]/.test(flag) || /[/=]|\.\w+$/.test(value) || !looksRandom(value)) return false;
  // For any other program, the value or a user's name before it must tell.
  const isMixed = /[a-z]/.test(value) && /[A-Z]/.test(value) && value.length >= 8;
  const hasUser = / (?:-[uU]|--user(?:name)?|login) /.test(command);
  return ((isMixed && flag !== "w") || hasUser) && !TAKES_NO_PASSWORD.test(command);
}

/** Not a placeholder, the next flag, or the next word of a sentence about the flag. */
function isGiven(value: string, { groups }: RegExpExecArray): boolean {
  return isLiteral(value) && (!!groups?.quote || !(/^[-,.:>]/.test(value) || isCommonWord(value)));
}

const LONG_FLAG = `(?:[a-z]{1,20}[-_]){0,3}(?:(?<password>(?:store|key|srcstore|deststore|require|db)?pass(?:word|wd|phrase|code)?|pwd?|pin|otp|psk)|secret|(?:auth)?token|bearer|credentials?|auth|(?:api|access|secret|private|account|auth|signing|encryption|license|master)[-_]?key)`;

function isSecretAfterLongFlag(value: string, match: RegExpExecArray): boolean {
  const { dashes, password, gap } = match.groups ?? {};
  if (!isGiven(value, match) || /^-+(?:no|ask|prompt|with|use|show|skip)-/.test(match[0]))
    return false;
  // A help text writes `--password PASSWORD`, and openssl reads `env:NAME`.
  if (/^(?:[A-Z_]+$|(?:env|file|fd|pass):|~?\.{0,2}\/)/.test(value) || /^id=/.test(value))
    return false;
  if (password && (/pass\w|\wpass/i.test(password) || /^--pass\b/.test(match[0]))) return true;
  if (password && /^\d{4,10}$/.test(value)) return true;
  return looksRandom(value) || (dashes === "--" && !!password && gap === "=");
}

const WORD = String.raw`[^\s;&|\x60]{1,200}`;
const FLAGS = `(?: -${WORD}){0,5}`;
const MORE = String.raw`[^\n;&|\x60]{0,300}?`;

/** What stands before a secret that has no flag of its own. */
const LEADS = [
  `htpasswd${FLAGS} -[a-zA-Z]{0,4}b[a-zA-Z]{0,4}${FLAGS}(?: [^\\s-]${WORD}){1,2} `,
  `mosquitto_passwd(?: -c)? -b(?: -c)? ${WORD} ${WORD} `,
  `rabbitmqctl (?:add_user|change_password|authenticate_user) ${WORD} `,
  `(?:redis|valkey)-cli ${MORE}(?:AUTH|auth) (?:[a-z]{1,30} (?=[^\\s;&|]{0,50}\\d))?`,
  `(?:requirepass|masterauth) `,
  `mysqladmin ${MORE}password `,
  `nmcli ${MORE} (?:password|wifi-sec\\.psk) `,
  `(?:wpa_passphrase|net user|cf auth) ${WORD} (?!/)`,
  `mc (?:alias set|config host add) ${WORD} ${WORD} ${WORD} `,
  `(?:vault login|snyk auth|cargo login|add-authtoken|ngrok authtoken|wandb login|vault operator unseal)${FLAGS} (?=[^\\s=]{0,50}\\d)`,
  `(?:config(?:ure)?(?: set)?|secrets set|setx)${FLAGS} ["']?[\\w./:-]{0,99}(?:[pP]assword|PASSWORD|[tT]oken|TOKEN|[sS]ecret|SECRET|(?:access|api)[_-]?key|API_KEY)["']? `,
  `(?:smbclient|rpcclient|smbmap|winexe) ${MORE}(?:-U ?|--user[= ])["']?[^\\s%]{1,99}%`,
  `lftp ${MORE}-u ["']?[^\\s,]{1,99},`,
  `(?:curl|https?|xh|ab|skopeo|etcdctl) (?:${MORE} )?(?:-[a-zA-Z]{0,4}[uU] ?|-a |--(?:(?:proxy-)?user|auth|(?:src-|dest-)?creds)[= ])\\\\?["']?[^\\s:/]{0,99}:(?!//)`,
  `(?:openssl) ${MORE} pass:`,
  `(?:xfreerdp|cmdkey) ${MORE}/p(?:ass)?:`,
  `ConvertTo-SecureString (?:-String )?`,
  `(?:IDENTIFIED(?: WITH \\w{1,40})? BY|identified by|PASSWORD) (?=\\\\?')`,
  `machine ${WORD}\\s{1,9}login ${WORD}\\s{1,9}password `,
];
const READS_A_SECRET = String.raw`(?:sudo (?:-\w ){0,3}-\w?S|chpasswd|kinit|[^\n|]{0,200}?(?:--password-stdin|--with-token|passwd --stdin|--passphrase-fd|secret (?:set|put|create)))`;

/** Secrets that a command line gives to a program. */
export const SECRET_ARGUMENTS: readonly SecretPattern[] = [
  {
    label: "secret",
    pattern: new RegExp(
      String.raw`-(?<=[\s"']-)(?<flag>[pPawscAXNkKbt])(?=(?<gap>\\?["'], ?|[ =] {0,9})?${ARGUMENT})`,
      "dg",
    ),
    // In `-password` or `-print`, the letters after the first are no value.
    confirm: (value, match) =>
      (!!match.groups?.gap || !/^(?:ass\w*|w|ort)$/.test(value)) &&
      (!!match.groups?.gap || /[pP]/.test(match[0]) || looksRandom(value)) &&
      isSecretAfterShortFlag(value, match),
  },
  {
    label: "secret",
    pattern: new RegExp(
      String.raw`(?<dashes>--?)(?<![\w-]-(?<!--)|[\w-]--)${LONG_FLAG}(?<gap>\\?["'], ?|[ =])${ARGUMENT}`,
      "dgi",
    ),
    confirm: isSecretAfterLongFlag,
  },
  // These flags take other things too, so the value must tell.
  {
    label: "secret",
    pattern:
      /-(?<![\w-]-)(?:k|-key|-licen[cs]e|-pat|D[\w.]{1,40}\.(?:login|key))[ =]\\?["']?(?<value>[\w+=-]{16,500})(?![\w/.])/dg,
    confirm: (value) =>
      (looksLikeKey(value) && !value.includes("_")) ||
      /^[A-Z\d]{4,5}(?:-[A-Z\d]{4,5}){3,7}$/.test(value),
  },
  {
    label: "secret",
    pattern: new RegExp(String.raw`\b(?:${LEADS.join("|")})${ARGUMENT}`, "dg"),
    confirm: isGiven,
  },
  {
    label: "secret",
    pattern: new RegExp(
      String.raw`\b(?:sqlplus|expdp|impdp|sqlldr|rman target)${FLAGS} \w{1,99}/(?:\\?")?(?<value>[^\s@"'\x60\\]{1,200})`,
      "dg",
    ),
    confirm: isLiteral,
  },
  {
    label: "secret",
    needs: /sudo|passw|kinit|--with-token|--passphrase-fd|secret /,
    pattern: new RegExp(
      String.raw`\b(?:echo|printf)(?: -n| ["']?%s["']?)? ${ARGUMENT}\\?["']? ?\| ?(?:sudo )?${READS_A_SECRET}`,
      "dg",
    ),
    confirm: isLiteral,
  },
  {
    label: "secret",
    pattern: new RegExp(String.raw`--from-literal[= ]["']?[\w.-]{1,99}=${ARGUMENT}`, "dg"),
    confirm: (value, match) => isLiteral(value) && / secret /.test(commandBefore(match)),
  },
];
