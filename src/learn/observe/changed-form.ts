import type { ToolStep } from "../../trajectory/trajectory.js";
import { authorityIn, isPowerful, wordsOfName } from "../authority.js";
import { changeOf, launcherOf } from "../rules/command-change.js";
import { isExplained } from "../rules/explained.js";
import {
  doSameJob,
  isPlainFlag,
  isPlainSetting,
  isPowerfulValue,
  isSafeguard,
  mayDestroy,
  REACHES_OUT,
} from "../rules/safe-words.js";
import { isFlag, programOf, type ShellCommand, textOfCommand } from "../rules/shell.js";
import { generalCommand } from "../rules/wording.js";
import { wrongFormIn } from "../rules/wrong-form.js";
import { isReader, jobOf } from "./commands.js";
import type { OfCommand } from "./failed-call.js";
import type { Fix } from "./observation.js";

/** Flags that say how much of the machine to use, or that nobody is watching. */
const PACING =
  /^(?:run in band|(?:max )?workers|jobs|parallel|(?:test )?threads|headless|no watch|no daemon|no progress|timeout|memory(?: limit)?|(?:max )?heap(?: size)?)$/;
/** Settings that say where a tool is, or that it is to stay on this machine. */
export const LOCAL_SETTING = /^[A-Z_]+_(?:HOME=.*|ENV=(?:test|development)|OFFLINE=(?:true|1))$/;

/** The same call, started in another way or with other flags. */
export function changedForm(
  { command: before, cause, word, line, known }: OfCommand,
  after: ShellCommand,
  failure: ToolStep,
  step: ToolStep,
): Fix | undefined {
  if (cause === "faults" || cause === "guard" || step.output?.includes(line)) return undefined;
  const [wrapper = ""] = before.words;
  const inner = before.words.slice(/^\d/.test(before.words[1] ?? "") ? 2 : 1);
  const isWrapped = inner.length > 1 && (word === wrapper || word === inner[0]);
  if (isWrapped && jobOf({ ...before, words: inner }) === jobOf(after) && cause !== "other")
    return isSafeguard(wrapper) || authorityIn(inner.join(" "))
      ? undefined
      : { how: "without", what: programOf(before) };
  const launcher = launcherOf(before, after);
  if (!launcher) return undefined;
  if (launcher.length > 0 && cause === "missing" && word === wrapper) {
    const start = after.words.slice(0, Math.max(after.words.indexOf(wrapper) + 1, launcher.length));
    return /^[~/]/.test(start[0] ?? "") ? undefined : { how: "form", what: start.join(" ") };
  }
  if (launcher.length > 0 && cause === "form" && doSameJob(programOf(before), programOf(after)))
    return isPowerful(jobOf(after)) || REACHES_OUT.test(jobOf(after))
      ? undefined
      : { how: "form", what: jobOf(after) };
  if (!jobOf(after).endsWith(jobOf(before).replace(/^\S+/, ""))) return undefined;
  const whole = changeOf(before, after);
  // In a pipe, the same command reads its standard input in place of a file.
  const flagsOf = (each: ShellCommand): ShellCommand => ({
    ...each,
    words: [...jobOf(each).split(" "), ...each.words.filter(isFlag)],
  });
  const isSwap = isReader(before) && whole.added.some(isFlag) && whole.removed.some(isFlag);
  const change = isSwap ? changeOf(flagsOf(before), flagsOf(after)) : whole;
  const { added, removed } = change;
  const what = generalCommand(change.after, added, true, jobOf(after).split(" "));
  // Another value in place of the wrong one cannot be shown.
  const shows =
    removed.some(isFlag) || added.some((each) => what.includes(each.split("=")[0] ?? ""));
  const mayLose = added.length > 0 && mayDestroy(jobOf(after), step.output);
  if (!shows || mayLose || authorityIn(textOfCommand(after))) return undefined;
  const forms = wrongFormIn(failure.output)?.forms ?? [];
  if (isExplained(change, { line, forms, remedy: known?.remedy })) return { how: "form", what };
  if (removed.length > 0 || added.some((each) => isPowerful(each) || isPowerfulValue(each)))
    return undefined;
  const unknown = added.filter((each) => !launcher.includes(each) && !isHarmless(each));
  if (unknown.length === 0) return { how: "form", what };
  // A long name can be read and judged in review. A letter or an operand cannot.
  const isNamed = unknown.length === 1 && /^(?:--[a-z]{2}|[A-Z_]{3,}=)/.test(unknown[0] ?? "");
  const mayTurnOff = unknown.some((each) => /^--no-|=["']?(?:0|no|)["']?$/.test(each));
  return isNamed && !mayTurnOff && cause !== "missing" && programOf(after) !== "git"
    ? { how: "form", what, isUnknown: true }
    : undefined;
}

function isHarmless(word: string): boolean {
  if (isFlag(word)) return isPlainFlag(word) || PACING.test(wordsOfName(word));
  return isPlainSetting(word) || LOCAL_SETTING.test(word) || /^\d{1,3}$/.test(word);
}
