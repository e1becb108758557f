import { posix } from "node:path";
import type { ToolStep } from "../../trajectory/trajectory.js";
import { authorityIn, isPowerful, wordsOfName } from "../authority.js";
import type { FailedCall } from "../rules/attempts.js";
import { isSetUp } from "../rules/missing-step.js";
import { isPowerfulValue, mayDestroy, REACHES_OUT } from "../rules/safe-words.js";
import { editsFiles, isFlag, programOf, type ShellCommand, textOfCommand } from "../rules/shell.js";
import { hiddenValues } from "../rules/wording.js";
import { changedForm, LOCAL_SETTING } from "./changed-form.js";
import {
  bareCommandsOf,
  checkKindOf,
  isReader,
  isShellWord,
  jobOf,
  ONLY_LOOKS,
  taskOf,
} from "./commands.js";
import { type Diagnosis, diagnose, type OfCommand, WITHDRAWN } from "./failed-call.js";
import type { Fix } from "./observation.js";
import { inProject, pathArgumentOf } from "./signature.js";

/** The names of a project's tasks that prepare something, and lose nothing. */
const PREPARES =
  /\b(?:gen|generate|codegen|build|compile|proto|protos|schema|types|deps|install|bootstrap|setup|prepare|init|sync|seed|fixtures|migrate|up|start|serve|dev|assets|i18n|index)\b/;
/** Other tools' calls that only look, or open a connection. */
const OPENS = /^(?:\w+ )*?(?:get|list|search|find|load|open|connect|init\w*|select|snapshot)\b/;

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
    const mends =
      (cause === "faults" || cause === "guard") && (!kind || kind === "lint" || kind === "format");
    const writes = flags.filter((flag) => /^-(?:w|-fix|-write|-apply)$/.test(flag));
    const isPlain = flags.every((flag) => !isPowerful(flag) && !/noqa|baseline/.test(flag));
    const what = [job, ...writes].join(" ");
    return mends && isPlain ? { fix: { how: "first", what }, isKnown: true } : undefined;
  }
  const what = textOfCommand(command);
  const unset = {
    ...command,
    env: command.env.filter((each) => !LOCAL_SETTING.test(each)),
    words: command.words.filter((each) => !LOCAL_SETTING.test(each)),
  };
  if (isSetUp(unset, line, output) && !what.includes("_HOME="))
    return { fix: { how: "first", what }, isKnown: true };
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
