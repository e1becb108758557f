import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";
import { SECRET_PATTERNS, type SecretPattern } from "./secret-patterns.js";

export interface SecretMatch {
  start: number;
  end: number;
  label: SecretPattern["label"];
}

const HOME_DIRECTORY = new RegExp(
  [
    /\b[A-Za-z]:(?:\\{1,4}|\/)Users(?:\\{1,4}|\/)(?:[^\s\\/"']{1,40} [^\s\\/"']{1,40}(?=\\)|[\p{L}\p{N}_.-]{1,255})/u,
    /(?:(?<![\w.~-]|\b(?:GET|POST|PUT|PATCH|DELETE) )|(?<=\\[nrt]|(?<!\S)-[A-Za-z]))(?:\/(?:mnt\/[a-z]|[a-z]|var|usr|export))?\/(?:Users|home)\/[\p{L}_][\p{L}\p{N}_.-]{0,255}(?<!\.)/u,
    // Some agents name a folder after the project's path, with hyphens for slashes.
    /(?<=[\\/])-(?:Users|home)-[\p{L}\p{N}_]{1,255}/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gu",
);

// Left out: the rule that lets a comment in the text switch the others off, one that reads files,
// three that take more than the secret, and Slack's, which overflows the stack on a long token.
// Those secrets have patterns of their own.
const UNWANTED = /filter-comments|gcp|aws|basicauth|database-connection-string|slack/;

/** The rules are called directly: secretlint's runner keeps timings of every call, for ever. */
function secretlintScanner(): (content: string) => SecretMatch[] {
  let found: SecretMatch[] = [];
  const context = {
    createTranslator: () => () => ({}),
    report: ({ range: [start, end] }: { range: [number, number] }) =>
      found.push({ start, end, label: "secret" }),
  } as unknown as SecretLintRuleContext;
  const handlers = rules
    .filter(({ meta }) => !UNWANTED.test(meta.id))
    .map((rule) => rule.create(context, {}));
  return (content) => {
    found = [];
    const source = { content, filePath: "log.txt", ext: ".txt" } as SecretLintSourceCode;
    for (const handler of handlers) void handler.file?.(source);
    return found;
  };
}

const scanWithSecretlint = secretlintScanner();

function matches(text: string, { label, pattern, needs, confirm }: SecretPattern): SecretMatch[] {
  if (needs?.test(text) === false) return [];
  const found: SecretMatch[] = [];
  // `matchAll` would copy the pattern for each text, which costs more than the search.
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match[0] === "") pattern.lastIndex++;
    const [start, end] = match.indices?.groups?.value ?? [
      match.index,
      match.index + match[0].length,
    ];
    if (end > start && (confirm?.(text.slice(start, end), match) ?? true))
      found.push({ start, end, label });
  }
  return found;
}

/** Secrets and personal details, in order, with overlapping ones joined. */
export function findSensitive(text: string, ownPatterns: readonly string[] = []): SecretMatch[] {
  // Inside JSON text an escape such as \n ends a word. Every position stays as it was.
  const unescaped = text.replace(/\\[nrt]/g, "\n\n");
  const found = [
    ...scanWithSecretlint(unescaped),
    ...SECRET_PATTERNS.flatMap((pattern) => matches(unescaped, pattern)),
    ...ownPatterns.flatMap((source) =>
      matches(text, { label: "redacted", pattern: new RegExp(source, "dgm") }),
    ),
  ];
  const joined: SecretMatch[] = [];
  for (const finding of found.sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (!last || finding.start >= last.end) joined.push(finding);
    // The password and host in a URL look like an address, and only the password need go.
    else if (finding.label !== "email" || text[last.end] !== "@")
      last.end = Math.max(last.end, finding.end);
  }
  return joined;
}

function replaced(text: string, findings: readonly SecretMatch[]): string {
  let result = "";
  let at = 0;
  for (const { start, end, label } of findings) {
    result += `${text.slice(at, start)}[${label}]`;
    at = end;
  }
  return result + text.slice(at);
}

/** Puts a label such as `[secret]` in place of each finding, and `~` for each home directory. */
export function redact(text: string, ownPatterns: readonly string[] = []): string {
  const clean = replaced(text, findSensitive(text, ownPatterns));
  return /Users|home/.test(clean) ? clean.replace(HOME_DIRECTORY, "~") : clean;
}

/** For text that a person wrote to be shared, in which an address or a path may be meant. */
export function redactSecrets(text: string): string {
  return replaced(
    text,
    findSensitive(text).filter(({ label }) => label === "secret"),
  );
}
