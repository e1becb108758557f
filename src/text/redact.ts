import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";
import { withoutHomes } from "./home-directories.js";
import { KnownValues } from "./known-values.js";
import { ownMatches } from "./own-patterns.js";
import { findPersonal } from "./personal-patterns.js";
import { matchesOfAll, type SecretMatch, type TextScan } from "./secret-match.js";
import { SECRET_PATTERNS } from "./secret-patterns.js";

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

/** Inside JSON text an escape such as \n ends a word. Every position stays as it was. */
export function withLineFeeds(text: string): string {
  return text.includes("\\") ? text.replace(/\\[nrt]/g, "\n\n") : text;
}

const ALL_BUT_EMAIL = SECRET_PATTERNS.filter(({ label }) => label !== "email");

/** What a part of a text shows to be sensitive in other places too, as an e-mail address is not. */
export function valuesGivenAway(part: string): string[] {
  const found = builtInMatches(part, ALL_BUT_EMAIL, { isPart: true });
  return found.map(({ start, end }) => part.slice(start, end));
}

function builtInMatches(text: string, patterns = SECRET_PATTERNS, scan?: TextScan): SecretMatch[] {
  const unescaped = withLineFeeds(text);
  return [
    ...scanWithSecretlint(unescaped),
    ...matchesOfAll(unescaped, patterns, scan),
    ...findPersonal(unescaped, scan),
  ];
}

/** Secrets and personal details, in order, with overlapping ones joined. */
export function findSensitive(text: string, ownPatterns: readonly string[] = []): SecretMatch[] {
  return joinedUp(text, [...builtInMatches(text), ...ownMatches([text], ownPatterns).flat()]);
}

function joinedUp(text: string, found: SecretMatch[]): SecretMatch[] {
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
  return redactTogether([text], ownPatterns)[0] ?? "";
}

/** As `redact`, and a value that is found in one of the texts is taken out of them all. */
export function redactTogether(texts: readonly string[], ownPatterns: readonly string[]): string[] {
  const own = ownMatches(texts, ownPatterns);
  const known = new KnownValues();
  const found = texts.map((text) => {
    const each = builtInMatches(text);
    for (const { start, end, label } of each) known.add(text.slice(start, end), label);
    return each;
  });
  return texts.map((text, at) => {
    const all = [...(found[at] ?? []), ...(own[at] ?? []), ...known.findIn(text)];
    return withoutHomes(replaced(text, joinedUp(text, all)));
  });
}

/** For text that a person wrote to be shared, in which an address or a path may be meant. */
export function redactSecrets(text: string): string {
  return replaced(
    text,
    findSensitive(text).filter(({ label }) => label === "secret"),
  );
}
