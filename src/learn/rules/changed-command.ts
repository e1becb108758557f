import { worked } from "../../trajectory/trajectory.js";
import { authorityIn } from "../authority.js";
import { ends, errorLine, RED_CHECK } from "../failures.js";
import type { Lesson } from "../lesson.js";
import type { FailedCall } from "./attempts.js";
import { type CommandChange, changeOf, isEnquiry, launcherOf } from "./command-change.js";
import { isExplained } from "./explained.js";
import { KNOWN_CAUSES } from "./known-causes.js";
import { mayDestroy, PROBE } from "./safe-words.js";
import {
  commandsOf,
  editsFiles,
  isFlag,
  programOf,
  type ShellCommand,
  textOfCommand,
} from "./shell.js";
import {
  generalCommand,
  generalError,
  hiddenValues,
  LONGEST_LESSON,
  subcommandsOf,
  withoutValuesOf,
} from "./wording.js";
import { names, type WrongForm, wrongFormIn } from "./wrong-form.js";

/** The form of a command was wrong, and the same command with a small, safe change then worked. */
export function changedCommand(
  { failure, next, isNew, isUnwanted }: FailedCall,
  worksElsewhere?: (program: string) => boolean,
): Lesson | undefined {
  const failed = commandsOf(failure).filter(({ words }) => words[0] !== "cd");
  const output = ends(failure.output);
  const known = KNOWN_CAUSES.find(({ error, remedy }) => remedy && error.test(output));
  const complaint = known
    ? { line: errorLine(output, known.error) ?? "", forms: [] }
    : wrongFormIn(output);
  if (failed.length === 0 || !complaint) return undefined;
  // Tests and compilers speak of unknown and missing things too, in the code that they were given.
  const isPlain = known || complaint.forms[0]?.startsWith("no-") || /KeyError/.test(complaint.line);
  if (!isPlain && RED_CHECK.test(output)) return undefined;
  for (const step of next) {
    if (editsFiles(step)) return undefined;
    const change = worked(step)
      ? changeBetween(failed, commandsOf(step), complaint.line)
      : undefined;
    if (!change || isEnquiry(change) || change.removed.some((word) => PROBE.test(word))) continue;
    const isSafe =
      isExplained(change, { ...complaint, remedy: known?.remedy }) &&
      !authorityIn(generalCommand(change.after, change.added)) &&
      !(needsMore(change) && mayDestroy(subcommandsOf(change.after).join(" "), step.output)) &&
      !step.output?.includes(complaint.line);
    if (!isSafe || !isNew(step) || isUnwanted(step, change.added)) return undefined;
    // A program that other runs have is missing on one machine, so the lesson needs its condition.
    const isOfOneMachine =
      complaint.forms.includes("no-program") && worksElsewhere?.(programOf(change.before));
    return lessonFrom(change, complaint, { cause: known?.cause, isOfOneMachine });
  }
  return undefined;
}

/** It is the same program as before, and the fix gave it something more. */
function needsMore({ before, after, added }: CommandChange): boolean {
  return before.words[0] === after.words[0] && added.length > 0;
}

function changeBetween(
  failed: readonly ShellCommand[],
  later: readonly ShellCommand[],
  error: string,
): CommandChange | undefined {
  const notIn = (others: readonly ShellCommand[]): ((command: ShellCommand) => boolean) => {
    const texts = new Set(others.map(textOfCommand));
    return (command) => command.reports && !texts.has(textOfCommand(command));
  };
  const gone = failed.filter(notIn(later));
  // Of several commands, only the error can say which one failed.
  const before =
    gone.length === 1 ? gone[0] : gone.find((command) => error.includes(programOf(command)));
  const after =
    before && later.filter(notIn(failed)).find((command) => launcherOf(before, command));
  return before && after && changeOf(withoutEnquiry(before), withoutEnquiry(after));
}

/** `go version` only shows how to start `go`, and that is the lesson. */
function withoutEnquiry(command: ShellCommand): ShellCommand {
  const { words } = command;
  return words.length > 1 && words.at(-1) === "version"
    ? { ...command, words: words.slice(0, -1) }
    : command;
}

function lessonFrom(
  change: CommandChange,
  { line }: WrongForm,
  { cause, isOfOneMachine }: { cause?: string; isOfOneMachine?: boolean },
): Lesson | undefined {
  const { before, after, added, removed } = change;
  const isWrongWord =
    before.words[0] !== after.words[0] ||
    added.includes("run") ||
    removed.some((word) => names(line, word) || !isFlag(word));
  const shared = subcommandsOf(before, after);
  const worded = (briefly: boolean): Lesson | undefined => {
    const [bad, good] = [
      generalCommand(before, removed, briefly, shared),
      generalCommand(after, added, briefly, shared),
    ];
    const values = hiddenValues([before, after], `${bad} ${good}`);
    const said = `"${generalError(line, values, briefly ? 80 : undefined)}"`;
    const text = cause
      ? `\`${bad}\` fails with ${said}: ${cause}. Run \`${good}\`.`
      : isWrongWord && !isOfOneMachine
        ? `Run \`${good}\`, not \`${bad}\`, which fails with ${said}.`
        : `If \`${bad}\` fails with ${said}, run \`${good}\`.`;
    const evidence = { evidence: line, shownEvidence: withoutValuesOf(line, values) };
    return bad === good ? undefined : { text, section: "Tool use", advises: good, ...evidence };
  };
  const whole = worded(false);
  return whole && whole.text.length > LONGEST_LESSON ? worded(true) : whole;
}
