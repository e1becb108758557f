import { shortHash } from "./hash.js";
import { folded, oneLine, visible } from "./plain.js";
import { isFiller, terms } from "./words.js";

// Tracked files hold fingerprints for good, so what these functions return must never change.

const PLACEHOLDER = /<[a-z][a-z _-]{0,30}>|\[(?:secret|email|phone|card|personal|redacted)\]/g;
const CODE = /(`+[^`]+`+)/;
/** A quoted string is one word, and so is a flag or a name with a quoted value. */
const SHELL_WORD = /(?:[^\s"']+=)?(?:"[^"]*"|'[^']*')(?!\w)|\n|\S+/g;
const PROSE_WORD =
  /(?<=(?:^|\s)-[\w-]{1,99} )(?:"[^"]*"|'[^']*')|(?:[^\s"']+=(?:"[^"]*"|'[^']*'))|\S+/g;
const SEPARATOR = /^(?:&&|\|\|?|;|\n)$/;
const FLAG = /^--?[a-z][\w.:-]*$/;
const ASSIGNMENT = /^(-{0,2}[a-z_][\w.:-]*=)(.*)$/s;
/** As in `-j4`. Letters alone may be several flags, as in `-la`. */
const FLAG_WITH_VALUE = /^(-[a-z])([a-z]*[^a-z=-][^=]*)$/;
const PLAIN_WORD = /^[a-z]+$/;
const RUNS_NEXT_WORD = /^(?:run|exec|x|npx|bunx|uvx|make|just|npm|pnpm|yarn|aws|sudo|env)$/;
const TAKES_NO_VALUE = /^--no-|^--$/;
const JOINING_WORD = /^(?:not|never|before|after|first|instead|unless|only|fails|flag|option)$/;

/**
 * The lesson without the values of its commands' arguments, of assignments, and without
 * placeholders, in lower case and with single spaces. Flags, programs and subcommands stay.
 */
export function withoutValues(text: string): string {
  const values = new Set<string>();
  const parts = visible(text).normalize("NFKC").toLowerCase().split(CODE);
  const bare = parts.map((part, at) => {
    if (at % 2 === 0) return proseWithoutValues(part, values);
    const code = part.replaceAll("`", "").trim();
    const isExample = /\blike $/.test(parts[at - 1] ?? "") && /^\S*\d/.test(code);
    return `\`${isExample ? "" : oneLine(commandWithoutValues(code, values).replace(PLACEHOLDER, ""))}\``;
  });
  // An error that is quoted beside the command often repeats a value.
  const withoutEchoes = (prose: string): string =>
    prose.replace(/[^\s"'(),;]+/g, (word) => {
      const core = word.replace(/[.:]$/, "");
      return values.has(core) && !PLAIN_WORD.test(core) ? word.slice(core.length) : word;
    });
  return oneLine(
    bare.map((part, at) => (at % 2 ? part : withoutEchoes(part).replace(PLACEHOLDER, ""))).join(""),
  );
}

/** The same for two lessons that differ only in their values. It gives no way to test a guess at one. */
export function fingerprintOf(text: string): string {
  return shortHash(folded(withoutValues(text)));
}

export function hasPlaceholder(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}

/** Whether a remark, such as a commit's subject, has any word of the lesson in it. */
export function sharesWords(remark: string, text: string): boolean {
  const own = new Set(terms(text));
  return terms(remark).some((term) => own.has(term));
}

function commandWithoutValues(code: string, values: Set<string>): string {
  let earlier: string[] = [];
  const kept = (code.match(SHELL_WORD) ?? []).map((word) => {
    if (SEPARATOR.test(word)) {
      earlier = [];
      return word;
    }
    const [name, value] = nameAndValue(word) ?? (isValue(word, earlier) ? ["", word] : [word, ""]);
    values.add(unquoted(value));
    // Assignments before the program are no arguments of it.
    if (earlier.length > 0 || !ASSIGNMENT.test(word)) earlier.push(word);
    return name;
  });
  return kept.join(" ");
}

/** `earlier` has the words of the same command that come before this one. */
function isValue(word: string, earlier: readonly string[]): boolean {
  const previous = earlier.at(-1);
  if (previous === undefined || FLAG.test(word) || word === "--") return false;
  if (previous === "-m" && /(?:^|\/)py(?:thon)?[\d.]*$/.test(earlier.at(-2) ?? "")) return false;
  if (FLAG.test(previous) && !nameAndValue(previous) && !TAKES_NO_VALUE.test(previous)) return true;
  if (RUNS_NEXT_WORD.test(previous)) return !/^[a-z][\w:-]*$/.test(word);
  return !(earlier.length <= 2 ? /^[a-z][a-z:-]*$/ : PLAIN_WORD).test(word);
}

/** Outside code, only a flag or an `=` shows that a word is a value. */
function proseWithoutValues(prose: string, values: Set<string>): string {
  let followsFlag = false;
  return prose.replace(PROSE_WORD, (whole) => {
    const isQuoted = /(?:^|=)(["']).*\1$/s.test(whole);
    const word = isQuoted ? whole : whole.replace(/["').,;:!?]{1,9}$/, "");
    const isArgument =
      followsFlag && !FLAG.test(word) && !isFiller(word) && !JOINING_WORD.test(word);
    const [name, value] = nameAndValue(word) ?? (isArgument ? ["", word] : [word, ""]);
    followsFlag = name === whole && FLAG.test(word) && !TAKES_NO_VALUE.test(word);
    values.add(unquoted(value));
    return name + whole.slice(word.length);
  });
}

function nameAndValue(word: string): [name: string, value: string] | undefined {
  const [, name, value = ""] = ASSIGNMENT.exec(word) ?? FLAG_WITH_VALUE.exec(word) ?? [];
  return name === undefined ? undefined : [name, value];
}

function unquoted(value: string): string {
  return value.replace(/^["']|["']$/g, "");
}
