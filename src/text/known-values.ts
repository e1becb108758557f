import type { SecretMatch } from "./secret-match.js";
import { isCommonWord } from "./secret-settings.js";

const SHORTEST = 6;
const LONGEST = 200;

/** Passwords that are also the name of a program or an account, which must stay elsewhere. */
const STOCK =
  /pass|secret|token|key|test|example|dummy|admin|default|^(?:postgres(?:ql)?|rabbitmq|keycloak|localhost|database|development|production|anonymous|wordpress|elasticsearch|clickhouse|cassandra|superset|username)$/i;

/** Values that one place shows to be sensitive, to be found where nothing says so. */
export class KnownValues {
  private readonly labels = new Map<string, SecretMatch["label"]>();
  /** The lengths of the values, by a hash of how they begin, so that a text is read once. */
  private readonly lengths = new Map<number, Set<number>>();

  add(value: string, label: SecretMatch["label"]): void {
    if (label === "email" || label === "redacted" || !isDistinctive(value, label)) return;
    this.labels.set(value, label);
    const opening = openingAt(value, 0);
    this.lengths.set(opening, (this.lengths.get(opening) ?? new Set<number>()).add(value.length));
  }

  findIn(text: string): SecretMatch[] {
    const found: SecretMatch[] = [];
    if (this.labels.size === 0) return found;
    for (let start = 0; start + SHORTEST <= text.length; start++) {
      if (!mayBeginAt(text, start)) continue;
      const lengths = this.lengths.get(openingAt(text, start));
      if (!lengths) continue;
      for (const length of lengths) {
        const end = start + length;
        if (end > text.length || isWordChar(text, end)) continue;
        const label = this.labels.get(text.slice(start, end));
        if (label) found.push({ start, end, label });
      }
    }
    return found;
  }
}

/** Tells whether a text holds anything that `KnownValues` could then find in a few other texts. */
export class PossibleValues {
  /** From each place where a value could begin, the least that it could be, by how it begins. */
  private readonly least = new Map<number, Set<string>>();

  constructor(texts: readonly string[]) {
    for (const text of texts)
      for (let start = 0; start + SHORTEST <= text.length; start++) {
        const value = mayBeginAt(text, start) && leastValueAt(text, start);
        if (!value) continue;
        const opening = openingAt(text, start);
        this.least.set(opening, (this.least.get(opening) ?? new Set<string>()).add(value));
      }
  }

  get isEmpty(): boolean {
    return this.least.size === 0;
  }

  areIn(text: string): boolean {
    for (let start = 0; start + SHORTEST <= text.length; start++) {
      const values = this.least.get(openingAt(text, start));
      if (values) for (const value of values) if (text.startsWith(value, start)) return true;
    }
    return false;
  }
}

function leastValueAt(text: string, start: number): string | undefined {
  const rest = text.slice(start, start + LONGEST);
  const sign = rest.search(/[\p{L}\d]/u);
  if (sign < 0) return undefined;
  let length = Math.max(SHORTEST, sign + 1);
  while (length <= LONGEST && isWordChar(text, start + length)) length++;
  return length <= LONGEST ? rest.slice(0, length) : undefined;
}

function mayBeginAt(text: string, start: number): boolean {
  return !isWordChar(text, start - 1) || followsEscape(text, start);
}

function isDistinctive(value: string, label: SecretMatch["label"]): boolean {
  if (value.length < SHORTEST || value.length > LONGEST || !/[\p{L}\d]/u.test(value)) return false;
  if (label !== "secret" || /\d/.test(value)) return true;
  return value.length >= 8 && !STOCK.test(value) && !isCommonWord(value);
}

function openingAt(text: string, start: number): number {
  let hash = 0;
  for (let at = start; at < start + SHORTEST; at++)
    hash = (hash * 31 + text.charCodeAt(at)) & 0xffffff;
  return hash;
}

function isWordChar(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || (code >= 48 && code <= 57);
}

/** A value may be joined to `\n` in JSON, to a short flag, or to `%20` in a URL. */
function followsEscape(text: string, at: number): boolean {
  return text[at - 2] === "\\" || text[at - 2] === "-" || text[at - 3] === "%";
}
