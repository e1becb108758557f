import { terms } from "../../text/words.js";
import { isPowerful, wordsOfName } from "../authority.js";
import {
  doSameJob,
  isPlainFlag,
  isPlainSetting,
  isPowerfulValue,
  PLAIN_VERB,
  WRAPPER,
} from "./safe-words.js";
import { isFlag, programOf, type ShellCommand } from "./shell.js";
import { type Form, names } from "./wrong-form.js";

export interface CommandChange {
  before: ShellCommand;
  after: ShellCommand;
  added: string[];
  removed: string[];
}

interface Complaint {
  line: string;
  forms: readonly Form[];
  /** For an error whose cause is well known: the words that may be added or dropped to mend it. */
  remedy?: RegExp;
}

const MOST_WORDS = 6;
const SYNONYMS = [/^(?:test|check|spec)$/, /^(?:fmt|format)$/, /^(?:build|compile)$/];

export function changeOf(before: ShellCommand, after: ShellCommand): CommandChange {
  const [old, now] = [before, after].map(({ env, words }) => [...env, ...words]) as [
    string[],
    string[],
  ];
  const without = (words: string[], others: Set<string>): string[] =>
    words.filter((word) => !others.has(word));
  return { before, after, added: without(now, new Set(old)), removed: without(old, new Set(now)) };
}

/** The agent asked the program what it offers, which is no attempt at the job. */
export function isEnquiry({ added, removed }: CommandChange): boolean {
  if (added.length === 0) return !removed.some(isFlag);
  return added.every((word) => /^(?:--help|-h|help|--list|--version)$/.test(word));
}

/** The words that start the same program in another way. Undefined if `after` is another job. */
export function launcherOf(before: ShellCommand, after: ShellCommand): string[] | undefined {
  const [old, now] = [programOf(before), programOf(after)];
  const [first = ""] = after.words;
  if (before.words[0] === first) return [];
  // The same program in another folder is a guessed path, unless it was first looked for on PATH.
  if (old === now)
    return before.words[0]?.includes("/") || /^\/(?:tmp|dev)/.test(first) ? undefined : [first];
  const at = after.words.slice(0, 5).findIndex((word) => word === before.words[0] || word === old);
  const wrapper = after.words.slice(0, Math.max(0, at));
  if (WRAPPER.test(wrapper.join(" "))) return wrapper;
  if (old === `${now}-${after.words[1]}`) return after.words.slice(0, 2);
  return doSameJob(old, now) ? [first] : undefined;
}

/** Whether the error accounts for every word that changed, and none of them may add authority. */
export function isExplained(change: CommandChange, complaint: Complaint): boolean {
  const { before, after, added, removed } = change;
  const { line, forms, remedy } = complaint;
  const launcher = launcherOf(before, after) ?? [];
  const says = (...wanted: Form[]): boolean => wanted.some((form) => forms.includes(form));
  if (added.length + removed.length > MOST_WORDS) return false;
  if (launcher.length > 0 && !remedy && !says("no-program", "no-module", "unsupported", "unknown"))
    return false;
  const isRefused = (word: string): boolean =>
    says("unknown", "unsupported", "bad-value") &&
    (names(line, word) || names(line, lostLetter(word)));
  // Short flags may stand together, as in `-rP`, and the error names one of them.
  const lostLetter = (word: string): string =>
    /^-[a-z]{2,4}$/i.test(word)
      ? [...word].filter((letter) => !added.some((other) => other.includes(letter))).join("")
      : "";
  const isAskedFor = (name: string): boolean => {
    const spoken = new Set(terms(wordsOfName(line.replaceAll("=", " "))));
    const own = terms(wordsOfName(name)).filter((term) => term.length > 2);
    return names(line, name) || (own.length > 0 && own.every((term) => spoken.has(term)));
  };
  const isFree = (word: string): boolean =>
    remedy?.test(word) === true || word === "run" || word === "--";
  const replacesFlag = removed.some((word) => isFlag(word) && isRefused(word));
  const flagBefore = ({ words }: ShellCommand, word: string): string | undefined =>
    [words[words.indexOf(word) - 1] ?? ""].find((each) => isFlag(each) && !each.includes("="));
  const isBadValue = (flag: string): boolean =>
    says("bad-value", "unsupported") &&
    removed.some((word) => word.startsWith(`${flag}=`) || flagBefore(before, word) === flag) &&
    (isAskedFor(flag) || removed.some((word) => names(line, word.replace(/^.*=/, ""))));

  const mayAdd = (word: string): boolean => {
    if (launcher.includes(word) || isFree(word) || isPlainSetting(word)) return true;
    const isNamed = isFlag(word) || after.env.includes(word);
    const [name = "", value = ""] = isNamed
      ? word.split(/=(.*)/s)
      : [flagBefore(after, word), word];
    if (isPowerful(name) || isPowerfulValue(value)) return false;
    if (!name && removed.length === 0)
      return word === after.words[1] && PLAIN_VERB.test(word) && says("unknown", "missing");
    if (!name) return removed.some((other) => isRefused(other) && isOtherName(word, other));
    // A value goes with its flag, which has its own turn if it is new.
    if (!isNamed) return added.includes(name) || isBadValue(name);
    // One letter says nothing of what it does: `-f` names a file for some, and forces for others.
    const takesValue =
      flagBefore(after, after.words[after.words.indexOf(word) + 1] ?? "") === word &&
      !isFlag(after.words[after.words.indexOf(word) + 1] ?? "-x");
    if (/^-[a-z]{1,3}$/i.test(name) && !/^-[cCo]$/.test(name))
      return /^-f$/.test(name)
        ? takesValue && /\.ya?ml|file/i.test(after.words[after.words.indexOf(word) + 1] ?? "")
        : replacesFlag &&
            [..."fkyDn"].every(
              (letter) =>
                !name.includes(letter) ||
                removed.some((other) => /^-[a-z]+$/i.test(other) && other.includes(letter)),
            );
    if (isBadValue(name) || (replacesFlag && isFlag(word))) return true;
    return says("missing") && (isAskedFor(name) || isPlainFlag(name));
  };
  const mayDrop = (word: string): boolean => {
    if (word === before.words[0] || isFree(word)) return true;
    const isNamed = isFlag(word) || before.env.includes(word);
    const name = isNamed ? (word.split("=", 1)[0] ?? "") : flagBefore(before, word);
    // With another operand it is another job, unless that very word was what the program refused.
    if (!name) return isRefused(word) && added.some((other) => isOtherName(word, other));
    // Without the flag that said where, it is the same job in another place.
    if (/[/~]/.test(word) && !added.includes(word) && !added.some(isFlag)) return false;
    if (
      isPowerful(name) ||
      /^(?:-[ni]|--(?:interactive|limit|where|only|read-?only|preview|plan|noop))$/.test(name)
    )
      return false;
    return isRefused(name) || isBadValue(name);
  };
  return added.every(mayAdd) && removed.every(mayDrop);
}

/** `test` and `test:unit` name one job. `lint` and `build` do not, and `biuld` is only a slip. */
function isOtherName(word: string, other: string): boolean {
  if (SYNONYMS.some((each) => each.test(word) && each.test(other))) return true;
  const [shorter = "", longer = ""] = [word, other].sort((a, b) => a.length - b.length);
  const isName = /^[a-z][\w:-]*$/.test(longer) && !isPowerful(word.replace(other, ""));
  return (
    isName &&
    shorter.length >= 3 &&
    longer.replace(/[:-]/g, "").includes(shorter.replace(/[:-]/g, ""))
  );
}
