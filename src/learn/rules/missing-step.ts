import { anyOf } from "../../text/plain.js";
import { worked } from "../../trajectory/trajectory.js";
import { authorityIn } from "../authority.js";
import { errorLine, MISSING_SETUP } from "../failures.js";
import type { Lesson } from "../lesson.js";
import type { FailedCall } from "./attempts.js";
import { isPlainSetting, isPowerfulValue, REACHES_OUT } from "./safe-words.js";
import { commandsOf, isFlag, programOf, type ShellCommand, textOfCommand } from "./shell.js";
import {
  generalCommand,
  generalError,
  hiddenValues,
  LONGEST_LESSON,
  withoutValuesOf,
} from "./wording.js";
import { names } from "./wrong-form.js";

const RUNNER = `(?:(?:npx|pnpm(?: exec)?|yarn|bunx?|bundle exec|(?:uv|poetry) run|python3? -m|python3?) )?`;
/** What follows one of these is a list of packages. */
const INSTALL =
  /^(?:(?:python3? -m |uv )?pip3? install|(?:npm|pnpm|yarn|bun) (?:install|i|ci|add)|yarn$|(?:poetry|uv|pdm|pipenv|bundle|composer) (?:install|sync|add)|(?:gem|cargo|go|brew|pipx|apt|apt-get|dnf|yum) install|(?:go get|cargo add|apk add|rustup (?:target|component) add))(?: |$)/;
const INSTALL_FLAG =
  /^(?:-[DEegqrUy]|--(?:save(?:-dev)?|dev|quiet|global|editable|frozen(?:-lockfile)?|locked|immutable|all-extras|extra|group|with|no-cache(?:-dir)?|no-install-recommends|yes))$/;
const PACKAGE = /^["']?(?:\.|@?\w[\w./-]*)(?:\[[\w,-]+\])?(?:(?:@|[=>~]=)[\w.]+)?["']?$/;
/** The whole command must match: one more flag can make any of these destroy or force. */
const PREPARE = anyOf(
  /^(?:source|\.) [\w./~$-]*(?:\/activate|nvm\.sh|cargo\/env)$|^(?:conda|pyenv|nvm|fnm) (?:activate|use)(?: [\w.-]+)?$|^corepack enable(?: \w+)?$/,
  /^go (?:mod (?:tidy|download|vendor)|generate(?: \.\/\.\.\.)?)$|^(?:(?:poetry|uv|pdm) lock|dotnet (?:tool )?restore|mix deps\.get|cargo (?:fetch|build)|(?:terraform|tofu) init|helm dep\w* (?:build|update)(?: [\w./-]+)?)$/,
  /^git (?:submodule update(?: --init| --recursive)+|lfs pull)$|^cp [\w./-]+\.(?:example|sample) [\w./-]+$|^docker[ -]compose up(?: -d| --wait)*(?: [a-z][\w-]*){0,3}$/,
  /^(?:(?:npm|pnpm|yarn|bun)(?: -r)?(?: run)?|make|just|task) (?:build|generate|gen|codegen|bootstrap|setup|deps|compile|proto)(?:[:-][a-z]+)?$/,
  new RegExp(
    String.raw`^${RUNNER}(?:prisma (?:generate|migrate dev)|playwright install(?: [a-z]+)?|(?:bin\/)?(?:rails|rake) db:migrate|(?:\.\/)?manage\.py (?:make)?migrat(?:e|ions)|alembic upgrade head|buf generate)$`,
  ),
);

/** Something was missing, a known set-up step was taken, and the very same command then worked. */
export function missingStep({ failure, next, isNew, isUnwanted }: FailedCall): Lesson | undefined {
  const failed = commandsOf(failure).findLast(({ reports }) => reports);
  const error = errorLine(failure.output);
  if (!failed || !error || !MISSING_SETUP.test(error)) return undefined;
  const already = commandsOf(failure).map(textOfCommand);
  const mends: ShellCommand[] = [];
  for (const step of next) {
    for (const command of worked(step) ? commandsOf(step) : []) {
      const text = textOfCommand(command);
      if (text === textOfCommand(failed) && command.reports) {
        const added = mends.flatMap(({ words }) => [words.join(" "), ...packagesIn(words)]);
        const fits =
          mends.length > 0 && mends.length <= 2 && isNew(step) && !isUnwanted(step, added);
        return fits ? lessonFrom(failed, error, mends) : undefined;
      }
      if (already.includes(text)) continue;
      // That step may be the real fix, and the set-up beside it would be a wrong lesson.
      if (authorityIn(text)) return undefined;
      if (isSetUp(command, error, failure.output ?? "")) mends.push(command);
    }
  }
  return undefined;
}

function packagesIn(words: readonly string[]): string[] {
  const line = words.join(" ");
  const rest = INSTALL.test(line) ? line.replace(INSTALL, "").split(" ") : [];
  return rest.filter((word) => word && !isFlag(word));
}

export function isSetUp({ env, words }: ShellCommand, error: string, output: string): boolean {
  const line = words.join(" ");
  if (!env.every(isPlainSetting)) return false;
  if (words[0] === "export") return words.length === 2 && isPlainSetting(words[1] ?? "");
  if (!INSTALL.test(line))
    return (
      PREPARE.test(line) && !REACHES_OUT.test(line) && !isPowerfulValue(line.replace("--all", ""))
    );
  const [missing = ""] = error.split(/[.!;] /, 1);
  const isMissing = (name: string): boolean =>
    names(missing, name) && !missing.includes(`install ${name}`);
  // A package that the output recommends, and that is not the missing one, may be a stranger's.
  const isOwnChoice = (name: string): boolean =>
    PACKAGE.test(name) &&
    (name === "." ||
      isMissing(name) ||
      !/\b(?:install|add|i|get)\b/.test(
        output
          .split("\n")
          .filter((each) => names(each, name))
          .join(" "),
      ));
  return (
    words
      .filter((word) => isFlag(word) && word !== "-m")
      .every((flag) => INSTALL_FLAG.test(flag)) && packagesIn(words).every(isOwnChoice)
  );
}

function lessonFrom(
  failed: ShellCommand,
  error: string,
  mends: readonly ShellCommand[],
): Lesson | undefined {
  const steps = mends.map((mend) => `\`${textOfCommand(mend)}\``).join(" and ");
  const worded = (briefly: boolean): Lesson => {
    // Which script the interpreter was running is beside the point.
    const what = /^(?:python|node|ruby)/.test(programOf(failed))
      ? programOf(failed)
      : generalCommand(failed, [], briefly);
    const values = hiddenValues([failed], `${what} ${steps}`);
    return {
      text: `If \`${what}\` fails with "${generalError(error, values, briefly ? 80 : undefined)}", run ${steps} first.`,
      section: "Workflow",
      advises: mends.map(textOfCommand).join(" "),
      evidence: error,
      shownEvidence: withoutValuesOf(error, values),
    };
  };
  if (authorityIn(generalCommand(failed))) return undefined;
  return [worded(false), worded(true)].find(({ text }) => text.length <= LONGEST_LESSON);
}
