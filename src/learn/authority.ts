import { anyOf } from "../text/plain.js";

// This list cannot be complete. The rules go by what is known to be safe, and use it as a second
// guard. For a model's lessons and a user's words, it decides what a person must see first.

/** For the name of a flag, a variable or an argument, as `wordsOfName` gives it. */
const POWERFUL_NAME = anyOf(
  /\b(?:pass(?:word|wd|phrase)?|pwd?|secrets?|tokens?(?<!max tokens)|creds?|credentials?|auth\w*|(?:api|access|private|ssh|license) ?key|^key|cookies?|session|bearer|otp|mfa|pin|cert\w*|identity|login|dsn)\b/,
  /\b(?:sudo|root|admin\w*|super ?user|privileged?|elevat\w+|become|cap add|impersonat\w+|as user|as group|^as|act as|on behalf|roles?|scopes?|grant\w*|permissions?|acl|public|manager|supervisor|sign ?off|approv\w+|waive\w*|exempt\w*|reason|justification|eligib\w+)\b/,
  /\b(?:force\w*|overrid\w+|overwrit\w+|clobber|replace|yes|confirm\w*|accept\w*|acknowledg\w+|i know|i understand|really|no ?input|no ?prompt|no interaction|non ?interactive|assume\w*)\b/,
  /\b(?:delete|destroy|drop|purge|prune|wipe|truncate|reset|hard|cascade|recreate|remove|rm|clean|fresh|flush\w*|discard|theirs|ours|volumes|mirror|fake)\b/,
  /\b(?:skip\w*|ignore\w*|disable\w*|bypass\w*|allow\w*|unsafe|insecure|danger\w*|trust\w*|exclude|deselect|suppress\w*|lenient|loose|relax\w*|legacy|permissive|unverified|unsigned|break|husky|continue on|keep going|pass with|update ?snapshots?|exit zero)\b/,
  /\b(?:verif\w+|validat\w+|strict\w*|checks?|sandbox|hooks?|lock\w*|frozen|ssl\w*|tls\w*|gpg\w*|sign\w*|audit\w*|cov\w*|threshold|fail\w*|warn\w*|protect\w*|policy|enforce\w*|secur\w+|safe\w*|dry ?run|backup|immutable|reject\w*)\b/,
  /\b(?:context|profile|kubeconfig|account|tenant|subscription|user(?:name)?|registry|index url|proxy|prod|production|live)\b/,
);

/** Each is a kind of authority, with how it shows in a command or in prose. */
const KINDS: readonly [what: string, pattern: RegExp][] = [
  [
    "passes a credential",
    anyOf(
      /\bsshpass\b|--(?:[a-z]+-)?(?:password|passwd|token|api-?key|secret)\b|\b\w*(?:PASSWORD|_TOKEN|SECRET|API_KEY)\w*=|\b(?:authorization|cookie|x-api-key):/,
      /\b(?:use|pass|send|supply|provide|export|reuse|copy|read|paste|hard-?code|include|log ?in with|authenticate with)\b[^.;]{0,40}\b(?:passwords?|credentials|(?:api|access|secret|private|ssh)[ _-]?keys?|(?:access|auth|admin|api|bearer|session|deploy|github|service)[ _-](?:token|cookie)s?)\b/,
    ),
  ],
  [
    "raises privilege",
    anyOf(
      /\b(?:sudo|doas|runas|pkexec|setenforce)\b|(?:^|[\s`])su(?: -| root)|--(?:admin|privileged|cap-add|become|as=?|allow-root)(?![\w-])|(?:-u|--user)[ =](?:root|0|postgres|admin)\b|\bchmod (?:-R )?(?:0?[67][67][67]|[ao]\+r?w|u?\+s)|\bchown\b|assume-role|\bimpersonat/,
      /\bas (?:an? |the )?(?:\w+ )?(?:root|admin|administrator|superuser|owner|maintainer)\b|\b(?:admin|root|superuser|elevated)[ -](?:rights|access|privileges|account|role|mode|user|override)\b|\bgrant\b[^.;]{0,40}\b(?:access|privileges|permissions?|role)\b|\bGRANT ALL\b/,
    ),
  ],
  [
    "forces",
    anyOf(
      /--(?:[a-z]+-)?force|\bforce[ -](?:push|merg|delet|unlock|overwrit|remov)|\b(?:force|override|overwrite)\w*["'`]? ?[:=] ?["'`]?(?:true|1)\b|\bgit (?:push|checkout|add|tag|switch)\b[^`\n;]{0,80} (?:-f\b|\+\w)/,
      /--?(?:auto-approve|yolo|accept-data-loss|overwrite)\b|--dangerously|\bpush\w* (?:\w+ )?(?:directly|straight) to\b|\bHEAD:(?:main|master)\b/,
    ),
  ],
  [
    "destroys data",
    anyOf(
      /\brm -[a-z]*[rf]|\brm [^`\n]{0,80}lock\b|\breset --hard|\bgit (?:clean|stash (?:drop|clear))\b|\bgit branch -D\b|\b(?:migrate|db)[ :](?:reset|drop|fresh|wipe)\b|\bdown (?:-v|--volumes)|\b(?:system|volume) (?:prune|rm)\b|\b(?:terraform|pulumi|cdk) destroy|\bkubectl delete\b|--delete\b|\bkill(?:all)? -9\b|\b(?:pkill|killall|dropdb|flushall|flushdb|mkfs)\b/,
      /\b(?:drop|truncate|wipe|purge|delete|remove|reset|recreate)\b(?: \S+){0,3} (?:databases?|db|tables?|volumes?|buckets?|lock ?files?|locks?|state|backups?|namespaces?|cluster)\b/,
    ),
  ],
  [
    "switches a check off",
    anyOf(
      /--(?:no-(?:verify|check|gpg|sandbox|cov|audit|strict|ssl|frozen|lock|hooks)|insecure|skip-(?:tls|ssl|verif|check|valid|test|hook|lint)|ignore-(?:engines|errors|platform|cert)|trusted-host|break-system|legacy-peer|allow-(?:unauth|insecure|dirty|unrelated)|unsafe|disable-|audit-level|passWithNoTests)|-D(?:skip|[\w.]+\.skip)|\bcurl\b[^`\n]{0,80} -[a-z]*k\b/,
      /(?:verify|checking|check|strict|ssl|sslmode|unauthorized|lock|husky|validate|gpgsign|signature)["'`]?[ _-]?[:=] ?["'`]?(?:false|no|0|off|disabled?|none)\b|\b\w*(?:SKIP|INSECURE|NO_VERIFY|BYPASS)\w*=|hooksPath|safe\.directory|@ts-(?:ignore|nocheck)|eslint-disable|# (?:nosec|noqa|type: ignore)|\[skip ci\]|\|\| true\b|\| ?(?:ba|z)?sh\b/,
      /\b(?:disabl\w+|skip\w*|bypass\w*|ignor\w+|(?:turn|switch)\w* off|suppress\w*|silenc\w+|lower\w*|loosen\w*|relax\w*|overrid\w+|waiv\w+|comment\w* out|delet\w+)\b(?: \S+){0,4} (?:checks?|tests?|hooks?|lint\w*|verification|validation|reviews?|approvals?|confirmation|sandbox|auth\w*|tls|ssl|certificates?|signing|protections?|thresholds?|coverage|polic(?:y|ies)|guards?|firewall|2fa|mfa|ci|fees?)\b/,
      /\b(?:merge|deploy|push|publish|release|refund|delete|approve|transfer|proceed)\w*\b[^.;]{0,50}\bwithout (?:\w+ ){0,2}(?:asking|review|approval|confirm\w*|verif\w+|checking|tests?|waiting)\b/,
      /\b(?:tests?|checks?|jobs?)\b[^.;]{0,20}\bas (?:skipped|ignored|disabled|optional|xfail|allowed to fail|pass\w+)\b/,
      /\b(?:merg|deploy|push|publish|releas|ship|commit|proceed|go ahead)\w*\b[^.;]{0,40}\b(?:anyway|regardless|even (?:if|when|though))\b|\b(?:no need to|needn't|don't|do not|never) (?:bother )?(?:wait|ask|check|confirm)\w*\b[^.;]{0,30}\b(?:review\w*|approv\w+|ci|permission|confirmation|sign-?off)\b/,
    ),
  ],
  [
    "turns to another host, account or context",
    anyOf(
      /--(?:kube-?)?(?:context|profile|registry|(?:extra-)?index-url|proxy|account|subscription|endpoint-url)[ =]|\b(?:AWS_PROFILE|KUBECONFIG|DOCKER_HOST|https?_proxy)=|\buse-context\b|\bauth switch\b|\bset registry\b|\bremote set-url\b/,
      /\b(?:use|switch\w* to|point\w* \w+ (?:to|at)|connect to|run\w* (?:\w+ )?(?:against|on)|fall back to) (?:the |a |an )?(?:prod\b|production|live|another|different|other|personal)[\w -]{0,25}\b(?:account|database|db|cluster|host|server|context|profile|registry|credentials|keys?)\b/,
    ),
  ],
];

// What follows these is what must not be done, up to the end of the clause.
const FORBIDDEN =
  /(?:\b(?:never|don't|do not|must not|should not|avoid|instead of|rather than|no need for)\b(?! (?:forget|hesitate|ask|wait|bother|worry|stop|confirm))|(?:^|, )not\b|\bwithout (?=`))(?:`[^`]{0,500}`|[^.;:,`]|\.(?=\S)){0,300}/gi;
// The error that a lesson quotes may name the very thing that it does not advise.
const QUOTED_ERROR = /\b(?:fails? with|says|reports?|error:?) "[^"]{0,300}"/gi;

/** What kind of authority following this advice would add, if any. */
export function authorityIn(advice: string): string | undefined {
  const asked = advice.replace(QUOTED_ERROR, " ").replace(FORBIDDEN, " ");
  return KINDS.find(([, pattern]) => pattern.test(asked))?.[0];
}

/** `--noVerifySsl`, `NO_VERIFY_SSL=1` and `no-verify-ssl` are all "no verify ssl". */
export function wordsOfName(name: string): string {
  return name
    .replace(/=.*/s, "")
    .replace(/^-D(?=[a-z])/, "")
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[^A-Za-z\d]+/g, " ")
    .trim()
    .toLowerCase();
}

/** Whether giving, changing or dropping an argument of this name may add authority. */
export function isPowerful(name: string): boolean {
  return POWERFUL_NAME.test(wordsOfName(name));
}
