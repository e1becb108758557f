export interface SecretPattern {
  label: "secret" | "email" | "phone" | "card" | "personal" | "redacted";
  /** If it has a group named `value`, only that is the secret. */
  pattern: RegExp;
  /** A quick test that any text with a match passes, for a pattern that is slow to rule one out. */
  needs?: RegExp;
  confirm?: (value: string, match: RegExpExecArray) => boolean;
}

export interface SecretMatch {
  start: number;
  end: number;
  label: SecretPattern["label"];
}

/** One argument of a command, as the group `value`, without its quotes. JSON may escape those. */
export const ARGUMENT = String.raw`(?<quote>\\?["'](?![\s,\]})]))?(?<value>(?<=")(?:[^"\n\\]|\\(?!")){1,500}|(?<=')[^'\n]{1,500}|[^\s"'\x60\\;&|)]{1,2000})`;

export function matches(text: string, { label, pattern, confirm }: SecretPattern): SecretMatch[] {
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

export interface TextScan {
  /** The text is cut from a longer one, where what a pattern `needs` may stand in another place. */
  isPart?: boolean;
}

/** Neighbours in the list that share a `needs` pay for it once. */
export function matchesOfAll(
  text: string,
  patterns: readonly SecretPattern[],
  { isPart }: TextScan = {},
): SecretMatch[] {
  let [tested, passes]: [RegExp | undefined, boolean] = [undefined, true];
  const found: SecretMatch[] = [];
  for (const each of patterns) {
    if (each.needs !== tested && !isPart)
      [tested, passes] = [each.needs, each.needs?.test(text) ?? true];
    if (passes) for (const match of matches(text, each)) found.push(match);
  }
  return found;
}

export function textBefore({ input, index }: RegExpExecArray, most: number): string {
  return input.slice(Math.max(0, index - most), index);
}

export function textAfter(match: RegExpExecArray, most: number): string {
  const end = match.index + match[0].length;
  return match.input.slice(end, end + most);
}

/** The shell command that a match stands in, up to the match, on one line. */
export function commandBefore(match: RegExpExecArray): string {
  const text = textBefore(match, 300).replace(/\\{1,2}\r?\n{1,2}/g, " ");
  return text.split(/[\n`]|&&|[;|](?= )/).at(-1) ?? "";
}
