import { clip } from "../../text/plain.js";
import { isFlag, type ShellCommand } from "./shell.js";

const PATH = /^["']?(?:~|\.{0,2}\/|\$\(|[A-Z]:\\)|\/.*[./]|^[\w.-]+\.[a-z]{1,5}$|^\w+\/[\w-]*$/i;
const VALUE = /^["'$]|\d|[-_/]/;

/** Something that names a thing of this run: a number, an id, a path or a redacted detail. */
export const RUN_SPECIFIC =
  /\d{2}|[a-z]\d|\d[a-z]|\w\/\w|\[(?:secret|email|phone|card|redacted)\]|\b[\w-]+\.(?:[a-z]{2,4})\b(?<!e\.g)/i;

export function placeholderFor(word: string): string {
  if (/^["']?https?:/.test(word)) return "<url>";
  return PATH.test(word) ? "<path>" : "<value>";
}

/** A command with what belongs to this run taken out. The words in `kept` are the lesson itself. */
export function generalCommand({ env, words }: ShellCommand, kept: readonly string[] = []): string {
  // A setting that points at a path is about this machine, and may be a way round its sandbox.
  const settings = env.filter((setting) => kept.includes(setting) || !/[/$]/.test(setting));
  const shown = words.map((word, at) => {
    if (at === 0 || isFlag(word) || word === "--" || word === "." || word === "./...") return word;
    const isSubcommand = at <= 2 && /^[a-z][a-z:-]*$/.test(word);
    const isSetting =
      kept.includes(word) && (at <= 2 || isFlag(words[at - 1] ?? "")) && !/^["']?[~./$]/.test(word);
    return isSubcommand || isSetting || !(PATH.test(word) || VALUE.test(word))
      ? word
      : placeholderFor(word);
  });
  return [
    ...settings,
    ...shown.filter((word, at) => !word.startsWith("<") || word !== shown[at - 1]),
  ].join(" ");
}

const PREFIX =
  /^(?:(?:\S*\/)?(?:ba|z|da)?sh(?::\d+)?: (?:(?:line )?\d+: )?|npm (?:ERR!|error) |(?:error|fatal|err)!?: ?|\{"error": ?"){1,9}/i;

/** An error's own words, without its prefixes and this run's paths, ready to stand in quotes. */
export function generalError(line: string): string {
  const parts = line.slice(0, 500).replace(PREFIX, "").replace(/"\}$/, "").split(": ");
  const isPlace = (part: string, at: number): boolean =>
    at < parts.length - 1 && /(?:^|\s)[~.]?\/\S/.test(part);
  const text = parts
    .filter((part, at) => !isPlace(part, at))
    .join(": ")
    .replace(/(?<=^|[\s'"(])(?:~|\.{0,2})\/[^\s'")]{2,}/g, "<path>")
    .replace(/\b[0-9a-f]{7,}\b|\b\d{4,}\b/g, "<value>")
    .replace(/["`]/g, "'");
  return clip(text.replace(/[.:]$/, ""), 140);
}

export function asSentence(text: string): string {
  const capital = /^[a-z]+[\s,']/.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
  return /[.!。;]$/.test(capital) ? capital : `${capital}.`;
}
