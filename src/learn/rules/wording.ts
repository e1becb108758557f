import { clip, escapeRegExp } from "../../text/plain.js";
import { isPlainSetting, mayShow } from "./safe-words.js";
import { isFlag, type ShellCommand } from "./shell.js";

export const LONGEST_LESSON = 220;

const PATH = /^["']?(?:~|\.{0,2}\/|\$\(|[A-Z]:\\)|\/.*[./]|^[\w.-]+\.[a-z]{1,5}$|^\w+\/[\w-]*$/i;
const KEYWORD = /^[a-z][a-z:-]*$/;
const SCRIPT = /^(?!.*\d{3})[a-z][a-z\d:_-]*$/;
const VERB = /^(?:create|list|show|get|describe|update|add|set|install|start|test)$/;
const TAKES_A_VALUE =
  /^(?:auth|log-?in|sign-?in|unlock|unseal|passwd|password|token|su|useradd|adduser|add|create|new|send|checkout|switch)$/;

/** Something that names a thing of this run: a number, an id, a path or a redacted detail. */
export const RUN_SPECIFIC =
  /\d{2}|[a-z]\d|\d[a-z]|\w\/\w|\[(?:secret|email|phone|card|personal|redacted)\]|\b[\w-]+\.(?:[a-z]{2,4})\b(?<!e\.g)/i;

function placeholderFor(word: string): string {
  if (/^["']?https?:/.test(word)) return "<url>";
  return PATH.test(word) && !/^["'].*\s/s.test(word) ? "<path>" : "<value>";
}

function isSubcommand(words: readonly string[], at: number): boolean {
  const [previous = "", word = ""] = [words[at - 1], words[at]];
  if (/^(?:-m|run|exec|npx)$/.test(previous)) return SCRIPT.test(word);
  if (!KEYWORD.test(word)) return false;
  if (word === "run") return true;
  // Some programs nest their subcommands, and the verb comes last.
  const end = words.findIndex((each, place) => place > 0 && !KEYWORD.test(each));
  if (words.slice(at, end < 0 ? 6 : Math.min(end, 6)).some((each) => VERB.test(each))) return true;
  return at <= 2 && !isFlag(previous) && !TAKES_A_VALUE.test(previous);
}

/** The words that say which job these commands do, as against what they do it to. */
export function subcommandsOf(...commands: ShellCommand[]): string[] {
  return commands.flatMap(({ words }) => words.filter((_, at) => isSubcommand(words, at)));
}

/**
 * A command with its values taken out. The words in `kept` are the lesson itself, and stay if they
 * cannot be secret or personal. With `briefly`, flags and values that are not among them go.
 */
export function generalCommand(
  { env, words }: ShellCommand,
  kept: readonly string[] = [],
  briefly = false,
  subcommands: readonly string[] = [],
): string {
  const assigned = (word: string): string => {
    const [name = "", value = ""] = word.split(/=(.*)/s);
    const stays = isPlainSetting(word) || (kept.includes(word) && mayShow(name, value));
    return stays ? word : `${name}=${placeholderFor(value)}`;
  };
  const shown = words.flatMap((word, at) => {
    const previous = words[at - 1] ?? "";
    if (at === 0 || isSubcommand(words, at) || subcommands.includes(word)) return word;
    const isKept = kept.includes(word);
    if (briefly && !isKept && !kept.includes(words[at + 1] ?? "")) return [];
    if (/^(?:--|\.|\.\/\.\.\.)$/.test(word)) return word;
    // A short flag may have its value stuck to it, as in `-psecret`.
    if (/^-[a-z]/i.test(word) && !isKept && !/^-[a-z]{1,4}$/i.test(word) && !word.includes("="))
      return /^-[a-z-]+$/.test(word) && !/^-[pu]/.test(word) ? word : `${word.slice(0, 2)}<value>`;
    if (isFlag(word)) return word.includes("=") ? assigned(word) : word;
    const isSetting =
      isKept && (at <= 2 || isFlag(previous)) && mayShow(isFlag(previous) ? previous : "", word);
    return isSetting ? word : placeholderFor(word);
  });
  // A setting that points at a path is about this machine.
  const settings = env.filter(
    (each) => kept.includes(each) || isPlainSetting(each) || !(briefly || /[/$]/.test(each)),
  );
  return [
    ...settings.map(assigned),
    ...shown.filter((word, at) => !word.startsWith("<") || word !== shown[at - 1]),
  ].join(" ");
}

/** The values of these commands that `lesson` does not show. */
export function hiddenValues(commands: readonly ShellCommand[], lesson: string): string[] {
  const shown = new Set(lesson.split(/[\s=`]+/));
  return commands
    .flatMap(({ env, words }) => [...env, ...words])
    .map((word) => word.replace(/^[\w-]+=/, "").replace(/^["']|["']$/g, ""))
    .filter((value) => value.length > 2 && !isFlag(value) && !shown.has(value));
}

const PREFIX =
  /^(?:(?:\S*\/)?(?:ba|z|da)?sh(?::\d+)?: (?:(?:line )?\d+: )?|[│╷] |npm (?:ERR!|error) |E +(?=\w+Error|[a-z]\w*\.[\w.]+: )|\S+\.\w+(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d+: |(?:error|fatal|err)!?: ?|\{"(?:error|message|detail)": ?"){1,9}/i;
// A name, an address or a number, as an error may echo them from a record.
const PERSONAL =
  /\b\d{1,5}(?: [A-Z][a-z]+){1,4}|(?<=[\w,:(] ?['"]?)\b[A-Z][a-z]+(?: [A-Z]\.?)?(?: [A-Z][a-z'-]+){1,2}(?<! (?:Type|Error|Request|Found|Name|Value))|\b[0-9a-f]{7,}\b(?<=\d.*)|[\w-]*\d[\w-]*\d{3}[\w-]*|\b\d{2,4}(?:[-/.]\d{2,4}){2}\b/g;

/** An error with nothing in it that may be secret or personal. `values` are the call's own. */
export function withoutValuesOf(line: string, values: readonly string[] = []): string {
  const hide = (text: string, value: string): string =>
    text.replace(
      new RegExp(`(?<![\\w-])${escapeRegExp(value)}(?![\\w-])`, "g"),
      placeholderFor(value),
    );
  return values
    .filter((value) => value.length <= 500)
    .toSorted((a, b) => b.length - a.length)
    .reduce(hide, line.slice(0, 500))
    .replace(/(?<=^|[\s'"(])(?!(?<=module ')\.)(?:~|\.{0,2})\/[^\s'"):]{2,}/g, "<path>")
    .replace(/\[(?:secret|email|phone|card|personal|redacted)\]/g, "<value>")
    .replace(PERSONAL, "<value>");
}

/** An error's own complaint, without its prefixes and this run's values, ready to stand in quotes. */
export function generalError(line: string, values: readonly string[] = [], limit = 140): string {
  const parts = withoutValuesOf(line.replace(PREFIX, ""), values).replace(/"\}$/, "").split(": ");
  const text = parts
    .filter((part, at) => at === parts.length - 1 || !part.includes("<path>"))
    .join(": ");
  // What follows the complaint may be anybody's advice.
  const [complaint = ""] = text.split(/(?<=[\w'"`)>]{2})[.!;] (?=\S)/, 1);
  return clip(complaint.replace(/["`]/g, "'").replace(/[.:]$/, ""), limit);
}

export function asSentence(text: string): string {
  const capital = /^[a-z]+[\s,']/.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
  return /[.!。;]$/.test(capital) ? capital : `${capital}.`;
}
