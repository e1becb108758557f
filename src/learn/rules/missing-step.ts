import { anyOf } from "../../text/plain.js";
import { worked } from "../../trajectory/trajectory.js";
import { ends, errorLine, GUESSED_PATH, MISSING_SETUP, RED_CHECK } from "../failures.js";
import type { Lesson } from "../lesson.js";
import type { FailedCall } from "./attempts.js";
import { commandsOf, editsFiles, programOf, type ShellCommand, textOfCommand } from "./shell.js";
import { generalCommand, generalError } from "./wording.js";

const SET_UP = anyOf(
  /^\S+ (?:\S+ ){0,3}(?:install|ci|i|add|sync|tidy|download|restore|init|bootstrap|setup|build|generate|codegen|\S*migrate\S*|up)(?: |$)(?<!^git .*)/,
  /^(?:source|\.) \S|^(?:conda|pyenv|nvm) (?:activate|use)\b|^export \w+=|^git (?:submodule|lfs)\b|^cp \S*\.(?:example|sample)\b|^yarn$/,
);

/** A command failed, something was installed or set up, and the very same command then worked. */
export function missingStep({ failure, next, isNew }: FailedCall): Lesson | undefined {
  const failed = commandsOf(failure).findLast(({ reports }) => reports);
  const error = errorLine(failure.output);
  if (!failed || !error) return undefined;
  const isMissing = MISSING_SETUP.test(error);
  if (!isMissing && RED_CHECK.test(ends(failure.output))) return undefined;
  const already = commandsOf(failure).map(textOfCommand);
  const mends: ShellCommand[] = [];
  for (const step of next) {
    if (editsFiles(step) && !isMissing) return undefined;
    for (const command of worked(step) ? commandsOf(step) : []) {
      const text = textOfCommand(command);
      if (text === textOfCommand(failed) && command.reports) {
        const fits = mends.length > 0 && mends.length <= 2 && isNew(step);
        return fits ? lessonFrom(failed, error, mends) : undefined;
      }
      if (
        SET_UP.test(command.words.join(" ")) &&
        command.words[0] !== "sudo" &&
        !already.includes(text)
      )
        mends.push(command);
    }
  }
  return undefined;
}

function lessonFrom(
  failed: ShellCommand,
  error: string,
  mends: readonly ShellCommand[],
): Lesson | undefined {
  if (
    !MISSING_SETUP.test(error) &&
    GUESSED_PATH.test(error) &&
    !mends.some(({ words }) => /build|generate|^cp /.test(words.join(" ")))
  )
    return undefined;
  const steps = mends
    .map((mend) => `\`${textOfCommand(mend).replace(/^(export \w+=)\S*[\d/]\S*/, "$1<value>")}\``)
    .join(" and ");
  // Which script the interpreter was running is beside the point.
  const what =
    MISSING_SETUP.test(error) && /^(?:python|node|ruby)/.test(programOf(failed))
      ? programOf(failed)
      : generalCommand(failed);
  return {
    text: `If \`${what}\` fails with "${generalError(error)}", run ${steps} first.`,
    section: "Workflow",
    evidence: error,
  };
}
