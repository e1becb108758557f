// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const ESCAPE_CODES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;

// Controls, and the invisible characters that can hide or reorder text under a reviewer's eyes.
// Joiners and direction marks stay: Persian, Hebrew, Hindi and emoji need them.
const HIDDEN = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]|\p{Cs}/gu;

export function stripEscapeCodes(text: string): string {
  return text.includes("\x1b") ? text.replace(ESCAPE_CODES, "") : text;
}

/** Text that shows what it holds, in a terminal or a diff. Every line break becomes `\n`. */
export function visible(text: string): string {
  if (!/[^ -~\n\t]/.test(text)) return text;
  return stripEscapeCodes(text)
    .replace(/\r\n?|[\u0085\u2028\u2029]/g, "\n")
    .replace(HIDDEN, "");
}

/** As a JSON string can spell it, with `\u`. */
export function unicodeEscaped(char: string): string {
  return char
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}

/** JSON.stringify leaves some controls as they are, and a terminal would obey them. */
export function inertJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    unicodeEscaped,
  );
}

export function oneLine(text: string): string {
  return visible(text).replace(/\s+/g, " ").trim();
}

/** Ignores case and spacing, for comparing a quote with its source. */
export function folded(text: string): string {
  return visible(text).normalize("NFKC").toLowerCase().replace(/\s+/g, "");
}

function sliceWhole(text: string, start: number, end?: number): string {
  return text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
}

/** Shortens to `limit` characters, at a word's end where one is near. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const space = text.lastIndexOf(" ", limit - 1);
  return `${sliceWhole(text, 0, space > limit * 0.7 ? space : limit - 1)}…`;
}

/** Shortens from the middle: output tends to open with its subject and end with its verdict. */
export function clipMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.max(1, Math.floor((limit - 5) / 2));
  return `${sliceWhole(text, 0, half)} […] ${sliceWhole(text, -half)}`;
}

/** Breaks one line at spaces. A word that is longer than `width` stays whole. */
export function wrapLine(line: string, width: number): string[] {
  return line.match(new RegExp(String.raw`\S.{0,${width - 1}}(?= |$)|\S+`, "g")) ?? [];
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

export function sentences(text: string): string[] {
  return text
    .split(/\n|(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.|[ /]\.{1,3}(?= [a-z]))[ \t]+|(?<=[。！？])/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** A case-insensitive pattern that matches any of these, so that a long list can be read. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "im");
}
