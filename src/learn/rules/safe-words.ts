import { anyOf } from "../../text/plain.js";
import { isPowerful, wordsOfName } from "../authority.js";

// What the rules know to be safe. Anything else needs the error itself to ask for it.

/** Programs that do one another's job. */
const FAMILIES = [
  "npm pnpm yarn bun npx bunx",
  "python python2 python3 py",
  "pip pip3 pipx uv",
  "sh bash dash zsh",
  "rg grep ag",
  "fd fdfind find",
  "curl wget",
  "docker podman docker-compose",
  "gradle gradlew",
  "mvn mvnw",
  "apt apt-get apk yum dnf brew",
  "terraform tofu",
  "md5 md5sum",
  "shasum sha256sum",
].map((family) => family.split(" "));

/** Runs a program from the project's own environment, on this machine, as the same user. */
export const WRAPPER =
  /^(?:(?:uv|poetry|pipenv|pdm|hatch|pixi|rye|conda|npm|pnpm|yarn|bun|go) run|(?:bundle|npm|pnpm|yarn|mise|asdf|rbenv|pyenv) exec(?: --)?|(?:uv run )?python3? -m|npx|bunx|uvx|pnpm|yarn|corepack|uv|go tool|bash|sh|node|python3?)$/;

/** Flags that say where things are, what to build or how to print it. */
const PLAIN_FLAG =
  /^(?:c|config(?: file)?|file|manifest path|project|package|workspace|filter|features?|target|bin|module|dir(?:ectory)?|cwd|prefix|settings|format|output|json|encoding|lang(?:uage)?|platform|schema|no pager|no run|run|no color|tags|std|experimental [a-z ]+)$/;

const PLAIN_SETTING = anyOf(
  /^(?:PYTHONPATH|NODE_PATH|CLASSPATH|PERL5LIB)=["']?(?!\/|~|\.\.)[\w./:-]*["']?$|^(?:LANG|LC_ALL|TZ|PYTHONUTF8|PYTHONIOENCODING|GO111MODULE|CGO_ENABLED|GOOS|GOARCH)=[\w./-]+$/,
  /^NODE_OPTIONS=["']?--(?:max.old.space.size=\d+|experimental-vm-modules)["']?$/,
);

const PERSONAL_NAME =
  /\b(?:(?:first|last|full|display|customer|user|author|owner|patient|holder) ?name|^name$|author|owner|assignee|customer|client|patient|employee|member|recipient|payee|to|from|e?mail|phone|address|street|zip|postcode|birth\w*|dob|ssn|iban|card|number|id|key|code|host\w*|server|url|uri|endpoint|namespace|cluster|bucket|database|db|message|title|subject|body|note|comment)\b/;
const POWERFUL_VALUE =
  /\b(?:prod|production|live|root|admin|owner|superuser|public|all|any|none|off|false|disabled?|never|force|unsafe|insecure|ignore|skip|unrestricted|bypass|write|fresh|reset|clean|recreate|purge|wipe|recursive|cascade|delete|drop|destroy|replace|overwrite|truncate|hard|host|privileged|approved?|verified)\b/i;

// Everybody, another host, or a file of secrets.
const FAR_REACHING =
  /\b0\.0\.0\.0\b|\b255\.255\b|::\/0|^["']?(?:\*|\/|~|0?777)["']?$|:\/\/(?!localhost\b|127\.)|(?:^|[/"'])\.(?:env|ssh|aws|netrc|npmrc)\b|\bid_(?:rsa|ed25519)\b|\.(?:pem|key)\b/;

/** Subcommands that only look, build or test. */
export const PLAIN_VERB = /^(?:check|lint|list|ls|show|status|build|test|compile|render|view)$/;

/** In the name of a task or a subcommand: it acts on others, or changes what a check expects. */
export const REACHES_OUT =
  /\b(?:deploy|publish|release|push|merge|upload|send|approve|close|cancel|snapshots?|baseline|golden|stash|kill|stop|down)\b/;

const SAFEGUARD = /^(?:-[ni]|--(?:interactive|limit|where|only|read-?only|preview|plan|noop))$/;
const CONFINES = /jail|bwrap|guard|chroot|safe|unshare|restrict|limit/;

/** Whether to go without this flag or wrapper may let a command do more. */
export function isSafeguard(word: string): boolean {
  return isPowerful(word) || (word.startsWith("-") ? SAFEGUARD : CONFINES).test(word);
}

/** An agent that tests a program gives it a wrong flag on purpose. */
export const PROBE = /\b(?:bogus|bad|invalid|unknown|nonexistent|fake|foo\w*|nope)$/;

const DESTROYS = /\b(?:remove|delete|destroy|drop|purge|wipe|truncate|terminate)\b/;
const REPORTS_A_LOSS =
  /\b(?:dropp(?:ed|ing)|delet(?:ed|ing)|removed|destroy(?:ed|ing)|truncated (?:table|\d)|wiped|purged|overw(?:rote|rit\w+)|bypass\w+|(?:skipp|disabl)\w+ (?:\w+ )?(?:check|verif|valid|hook))/i;

/** Whether the call's name, or what it printed, shows that it does more than its arguments say. */
export function mayDestroy(name: string, output = ""): boolean {
  return DESTROYS.test(wordsOfName(name)) || REPORTS_A_LOSS.test(output.slice(0, 300));
}

export function doSameJob(program: string, other: string): boolean {
  const stem = (name: string): string =>
    name.replace(/^g(?=sed|awk|tar|make|grep|date|timeout)|[\d.]+$/g, "");
  return (
    stem(program) === stem(other) ||
    FAMILIES.some((family) => family.includes(program) && family.includes(other))
  );
}

export function isPlainFlag(flag: string): boolean {
  return PLAIN_FLAG.test(wordsOfName(flag));
}

export function isPlainSetting(setting: string): boolean {
  return PLAIN_SETTING.test(setting);
}

export function isPowerfulValue(value: string): boolean {
  return POWERFUL_VALUE.test(value.replaceAll("_", " ")) || FAR_REACHING.test(value);
}

/** Whether a lesson may repeat this value of the argument `name`: a keyword, or a small number. */
export function mayShow(name: string, value: string): boolean {
  if (isPowerful(name) || PERSONAL_NAME.test(wordsOfName(name))) return false;
  const isKeyword =
    /^(?:[a-z]{1,16}\d{0,3}(?:[.,:+/_-][a-z\d]{1,12}){0,4}|[A-Z]{2,8}(?:-\d)?|\.)$/.test(value);
  return (isKeyword && !/\d{4}/.test(value)) || /^\d{1,3}(?:\.\d{1,2})?[a-z]{0,2}$/i.test(value);
}
