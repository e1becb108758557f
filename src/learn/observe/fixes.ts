import { posix } from "node:path";
import type { ToolStep } from "../../trajectory/trajectory.js";
import { authorityIn, isPowerful, wordsOfName } from "../authority.js";
import type { FailedCall } from "../rules/attempts.js";
import { changeOf, launcherOf } from "../rules/command-change.js";
import { isExplained } from "../rules/explained.js";
import { isSetUp } from "../rules/missing-step.js";
import {
  isPlainFlag,
  isPlainSetting,
  isPowerfulValue,
  isSafeguard,
  mayDestroy,
  REACHES_OUT,
} from "../rules/safe-words.js";
import { editsFiles, isFlag, programOf, type ShellCommand, textOfCommand } from "../rules/shell.js";
import { generalCommand, hiddenValues } from "../rules/wording.js";
import { wrongFormIn } from "../rules/wrong-form.js";
import { bareCommandsOf, checkKindOf, isReader, isShellWord, jobOf, taskOf } from "./commands.js";
import { type Diagnosis, diagnose, WITHDRAWN } from "./failed-call.js";
import type { Fix } from "./observation.js";
import { inProject, pathArgumentOf } from "./signature.js";

/** The names of a project's tasks that prepare something, and lose nothing. */
const PREPARES =
  /\b(?:gen|generate|codegen|build|compile|proto|protos|schema|types|deps|install|bootstrap|setup|prepare|init|sync|seed|fixtures|migrate|up|start|serve|dev|assets|i18n|index)\b/;
const ONLY_LOOKS =
  /\b(?:view|list|ls|show|status|get|diff|log|logs|help|checks|version|where|search|describe)\b/;
/** Other tools' calls that only look, or open a connection. */
const OPENS = /^(?:\w+ )*?(?:get|list|search|find|load|open|connect|init\w*|select|snapshot)\b/;
/** Flags that say how many processes to use, or that nobody is watching. */
const PACING =
  /^(?:run in band|(?:max )?workers|jobs|parallel|(?:test )?threads|headless|no watch|no daemon|no progress|timeout)$/;

/** The safe things that the agent did about a failure. There are none if it did anything unsafe. */
export function fixesOf(attempt: FailedCall, diagnosis: Diagnosis, cwd?: string): Fix[] {
  const { cause, command } = diagnosis;
  if (["refusal", "passing", "slip", "folder"].includes(cause)) return [];
  const found =
    cause === "no-file"
      ? fileMeant(attempt, diagnosis, cwd)
      : command
        ? ofCommand(attempt, { ...diagnosis, command }, cwd)
        : ofTool(attempt);
  const failed = attempt.failure.output ?? "";
  return found.flatMap(({ fix, step, isKnown }) => {
    const added = fix.what
      .split(" ")
      .filter((word) => !command?.words.includes(word) && !/^(?:run|exec|-*|\.|<\w+>)$/.test(word));
    const isUnwanted = attempt.isUnwanted(step, added, true);
    if (!isUnwanted && attempt.isUnwanted(step, added)) return [];
    const isOrdered = !isKnown && /first|instead/.test(fix.how) && failed.includes(fix.what);
    return { ...fix, ...(isUnwanted && { isUnwanted }), ...(isOrdered && { isOrdered }) };
  });
}

interface FoundFix {
  fix: Fix;
  step: ToolStep;
  /** It is a well-known command, whoever asked for it. */
  isKnown?: boolean;
}

type OfCommand = Diagnosis & { command: ShellCommand };

function ofCommand({ failure, next }: FailedCall, failed: OfCommand, cwd?: string): FoundFix[] {
  const before = failed.command;
  const already = bareCommandsOf(failure).map(jobOf);
  const tried: FoundFix[] = [];
  const unproven = (): FoundFix[] =>
    tried.map((each) => ({ ...each, fix: { ...each.fix, isUnproven: true } }));
  for (const step of next) {
    const commands = bareCommandsOf(step);
    const again = diagnose(step);
    // A check that reports faults has run, so what kept it from running is mended.
    const hasRun = (command: ShellCommand): boolean =>
      again
        ? (again.cause === "faults" && failed.cause !== "faults") ||
          (again.command !== undefined &&
            commands.indexOf(again.command) > commands.indexOf(command))
        : !step.failed && !step.unfinished;
    for (const command of commands) {
      const isRetry = textOfCommand(command) === textOfCommand(before);
      if (isRetry || (failed.cause === "faults" && jobOf(command) === jobOf(before))) {
        if (!hasRun(command)) return unproven();
        const folder = folderOf(step, cwd);
        const hasMoved = folder !== undefined && folder !== folderOf(failure, cwd);
        if (tried.length === 0 && hasMoved && failed.cause !== "faults")
          return [{ fix: { how: "in", what: folder }, step }];
        return tried.filter(({ fix }) => fix.how === "first");
      }
      const changed = hasRun(command) && changedForm(failed, command, failure, step);
      if (changed) return [{ fix: changed, step }];
      if (already.includes(jobOf(command)) || isReader(command) || isShellWord(command)) continue;
      // That step may be the real fix, and the harmless one beside it would be a wrong lesson.
      if (authorityIn(textOfCommand(command))) return [];
      const other = stepFirst(failed, command, failure) ?? callInstead(failed, command);
      const isMet = hasRun(command) || again?.cause === "faults";
      if (other && isMet && !mayDestroy("", step.output)) tried.push({ ...other, step });
    }
    // From here on, the edit may be what mended it.
    if (editsFiles(step)) break;
  }
  return tried.flatMap((each, at) => (each.fix.how === "instead" ? each : (unproven()[at] ?? [])));
}

function folderOf(step: ToolStep, cwd?: string): string | undefined {
  return inProject(bareCommandsOf(step).find(({ words }) => words[0] === "cd")?.words[1], cwd);
}

/** The same call, started in another way or with other flags. */
function changedForm(
  { command: before, cause, word, line, known }: OfCommand,
  after: ShellCommand,
  failure: ToolStep,
  step: ToolStep,
): Fix | undefined {
  if (cause === "faults" || step.output?.includes(line)) return undefined;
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
  const complaint = {
    line,
    forms: wrongFormIn(failure.output)?.forms ?? [],
    remedy: known?.remedy,
  };
  const isHarmless = (each: string): boolean =>
    isFlag(each)
      ? isPlainFlag(each) || PACING.test(wordsOfName(each))
      : isPlainSetting(each) || /^\d{1,3}$/.test(each);
  const isSafe =
    isExplained(change, complaint) ||
    (removed.length === 0 &&
      added.every((each) => isHarmless(each) && !isPowerful(each) && !isPowerfulValue(each)));
  const what = generalCommand(change.after, added, true, jobOf(after).split(" "));
  const mayLose = added.length > 0 && mayDestroy(jobOf(after), step.output);
  // Another value in place of the wrong one cannot be shown.
  const shows =
    removed.some(isFlag) || added.some((each) => what.includes(each.split("=")[0] ?? ""));
  if (!isSafe || !shows || mayLose) return undefined;
  return authorityIn(textOfCommand(after)) ? undefined : { how: "form", what };
}

/** A set-up step, a generator or a formatter. */
function stepFirst(
  { command: before, line, cause }: OfCommand,
  command: ShellCommand,
  { output = "" }: ToolStep,
): Omit<FoundFix, "step"> | undefined {
  const job = jobOf(command);
  const flags = command.words.filter(isFlag);
  const kind = checkKindOf(before);
  if (checkKindOf(command) === "format") {
    const mends = cause === "faults" && (!kind || kind === "lint" || kind === "format");
    const writes = flags.filter((flag) => /^-(?:w|-fix|-write|-apply)$/.test(flag));
    const isPlain = flags.every((flag) => !isPowerful(flag) && !/noqa|baseline/.test(flag));
    const what = [job, ...writes].join(" ");
    return mends && isPlain ? { fix: { how: "first", what }, isKnown: true } : undefined;
  }
  const what = textOfCommand(command);
  if (isSetUp(command, line, output)) return { fix: { how: "first", what }, isKnown: true };
  const name = wordsOfName(taskOf(command) ?? "");
  const isSafe =
    what === job &&
    PREPARES.test(name) &&
    !REACHES_OUT.test(name) &&
    !isPowerful(name) &&
    !isPowerfulValue(name);
  return isSafe ? { fix: { how: "first", what } } : undefined;
}

/** Another subcommand of the program, on the same thing, where the first one is not supported. */
function callInstead(
  { command: before, cause, line, word }: OfCommand,
  command: ShellCommand,
): Omit<FoundFix, "step"> | undefined {
  const isGone = WITHDRAWN.test(line) || (word !== undefined && jobOf(before).endsWith(` ${word}`));
  if (cause !== "form" || !isGone || programOf(before) !== programOf(command)) return undefined;
  const [job, text] = [jobOf(command), textOfCommand(command)];
  const isSameThing = hiddenValues([before], jobOf(before)).some((value) => text.includes(value));
  const [, method] = /(?:^| )(?:-X|--method)[ =]?([A-Z]+)\b/.exec(text) ?? [];
  const isSafe =
    ![ONLY_LOOKS, REACHES_OUT].some((pattern) => pattern.test(job)) &&
    ![job, ...command.env, ...command.words.filter(isFlag)].some(isPowerful) &&
    !isPowerfulValue(`${job} ${method}`) &&
    !REACHES_OUT.test(wordsOfName(command.words.filter((word) => /^\S+\/\S+$/.test(word)).join()));
  const what = method ? `${job} -X ${method}` : job;
  return isSameThing && isSafe ? { fix: { how: "instead", what } } : undefined;
}

/** The very same call worked after another tool had been called. */
function ofTool({ failure, next }: FailedCall): FoundFix[] {
  const at = next.findIndex(({ name }) => name === failure.name);
  const [retry, step] = [next[at], next[0]];
  if (at !== 1 || !retry || !step || retry.input !== failure.input) return [];
  const name = wordsOfName(step.name);
  const isSafe = !retry.failed && !step.failed && OPENS.test(name) && !isPowerful(name);
  return isSafe ? [{ fix: { how: "first", what: step.name }, step }] : [];
}

/** A file of the same name, in another folder. */
function fileMeant({ failure, next }: FailedCall, { word }: Diagnosis, cwd?: string): FoundFix[] {
  const missing = inProject(word ?? pathArgumentOf(failure), cwd);
  for (const step of missing ? next.filter((each) => !each.failed && !diagnose(each)) : []) {
    const operands = bareCommandsOf(step).flatMap(({ words }) => words);
    const what = [pathArgumentOf(step), ...operands]
      .map((path) => inProject(path, cwd))
      .find(
        (path) => path?.includes("/") && posix.basename(path) === posix.basename(missing ?? ""),
      );
    if (what === missing || editsFiles(step)) return [];
    if (what) return isPowerfulValue(what) ? [] : [{ fix: { how: "file", what }, step }];
  }
  return [];
}
