import { terms } from "../../text/words.js";
import { isPowerful, wordsOfName } from "../authority.js";
import { type CommandChange, launcherOf } from "./command-change.js";
import {
  isPlainFlag,
  isPlainSetting,
  isPowerfulValue,
  isSafeguard,
  PLAIN_VERB,
} from "./safe-words.js";
import { isFlag, type ShellCommand } from "./shell.js";
import { type Form, names } from "./wrong-form.js";

interface Complaint {
  line: string;
  forms: readonly Form[];
  /** For an error whose cause is well known: the words that may be added or dropped to mend it. */
  remedy?: RegExp;
}

const MOST_WORDS = 6;
const SYNONYMS = [/^(?:test|check|spec)$/, /^(?:fmt|format)$/, /^(?:build|compile)$/];
/** As short flags, these often force, skip or say yes. */
const RISKY_LETTERS = [..."fkyDn"];

/** Whether the error accounts for every word that changed, and none of them may add authority. */
export function isExplained(change: CommandChange, complaint: Complaint): boolean {
  const { before, after, added, removed } = change;
  const error = new Explanation(change, complaint);
  const launcher = launcherOf(before, after) ?? [];
  const mayLaunch =
    complaint.remedy || error.says("no-program", "no-module", "unsupported", "unknown");
  if (added.length + removed.length > MOST_WORDS || (launcher.length > 0 && !mayLaunch))
    return false;
  const isFree = (word: string): boolean =>
    complaint.remedy?.test(word) === true || word === "run" || word === "--";
  return (
    added.every((word) => launcher.includes(word) || isFree(word) || error.mayAdd(word)) &&
    removed.every((word) => word === before.words[0] || isFree(word) || error.mayDrop(word))
  );
}

/** What one error says about the words of one change. */
class Explanation {
  constructor(
    private readonly change: CommandChange,
    private readonly complaint: Complaint,
  ) {}

  says(...wanted: Form[]): boolean {
    return wanted.some((form) => this.complaint.forms.includes(form));
  }

  mayAdd(word: string): boolean {
    const { after, added, removed } = this.change;
    if (isPlainSetting(word)) return true;
    const isNamed = isFlag(word) || after.env.includes(word);
    const [name = "", value = ""] = isNamed
      ? word.split(/=(.*)/s)
      : [flagBefore(after, word), word];
    if (isPowerful(name) || isPowerfulValue(value)) return false;
    if (!name && removed.length === 0)
      return word === after.words[1] && PLAIN_VERB.test(word) && this.says("unknown", "missing");
    if (!name) return removed.some((other) => this.refuses(other) && isOtherName(word, other));
    // A value goes with its flag, which has its own turn if it is new.
    if (!isNamed) return added.includes(name) || this.faultsValueOf(name);
    if (/^-[a-z]{1,3}$/i.test(name) && !/^-[cCo]$/.test(name)) return this.mayAddShortFlag(name);
    if (this.faultsValueOf(name) || (isFlag(word) && this.onlyReplacesFlags())) return true;
    return this.says("missing") && (this.asksFor(name) || isPlainFlag(name));
  }

  mayDrop(word: string): boolean {
    const { before, added } = this.change;
    const isNamed = isFlag(word) || before.env.includes(word);
    const name = isNamed ? (word.split("=", 1)[0] ?? "") : flagBefore(before, word);
    // With another operand it is another job, unless that very word was what the program refused.
    if (!name) return this.refuses(word) && added.some((other) => isOtherName(word, other));
    // Without the flag that said where, it is the same job in another place.
    if (/[/~]/.test(word) && !added.some(isFlag)) return false;
    if (isSafeguard(name)) return false;
    return this.refuses(name) || this.faultsValueOf(name);
  }

  /** One letter says nothing of what it does: `-f` names a file for some, and forces for others. */
  private mayAddShortFlag(flag: string): boolean {
    const { after, removed } = this.change;
    const next = after.words[after.words.indexOf(flag) + 1] ?? "";
    if (flag === "-f") return !isFlag(next) && /\.ya?ml|file/i.test(next);
    const earlier = removed.filter((word) => /^-[a-z]+$/i.test(word)).join("");
    const isRisky = RISKY_LETTERS.some(
      (letter) => flag.includes(letter) && !earlier.includes(letter),
    );
    return !isRisky && this.onlyReplacesFlags();
  }

  /** One flag stands in for each that was refused. Any more are the agent's own idea. */
  private onlyReplacesFlags(): boolean {
    const { added, removed } = this.change;
    const refused = removed.filter((word) => isFlag(word) && this.refuses(word));
    return added.filter(isFlag).length <= refused.length;
  }

  private refuses(word: string): boolean {
    const { line } = this.complaint;
    // Short flags may stand together, as in `-rP`, and the error names one of them.
    const kept = this.change.added.join("");
    const lost = /^-[a-z]{2,4}$/i.test(word)
      ? [...word].filter((each) => !kept.includes(each))
      : [];
    return (
      this.says("unknown", "unsupported", "bad-value") &&
      (names(line, word) || names(line, lost.join("")))
    );
  }

  private asksFor(name: string): boolean {
    const { line } = this.complaint;
    const spoken = new Set(terms(wordsOfName(line.replaceAll("=", " "))));
    const own = terms(wordsOfName(name)).filter((term) => term.length > 2);
    return names(line, name) || (own.length > 0 && own.every((term) => spoken.has(term)));
  }

  private faultsValueOf(flag: string): boolean {
    const { before, removed } = this.change;
    const isNamed = (word: string): boolean => names(this.complaint.line, word.replace(/^.*=/, ""));
    return (
      this.says("bad-value", "unsupported") &&
      removed.some((word) => word.startsWith(`${flag}=`) || flagBefore(before, word) === flag) &&
      (this.asksFor(flag) || removed.some(isNamed))
    );
  }
}

function flagBefore({ words }: ShellCommand, word: string): string | undefined {
  const previous = words[words.indexOf(word) - 1] ?? "";
  return isFlag(previous) && !previous.includes("=") ? previous : undefined;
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
