import { anyOf } from "../../text/plain.js";
import { worked } from "../../trajectory/trajectory.js";
import { ends, errorLine, GUESSED_PATH, MISSING_SETUP, RED_CHECK } from "../failures.js";
import type { Lesson } from "../lesson.js";
import type { FailedCall } from "./attempts.js";
import {
  commandsOf,
  editsFiles,
  isFlag,
  programOf,
  type ShellCommand,
  textOfCommand,
} from "./shell.js";
import { generalCommand, generalError, placeholderFor } from "./wording.js";

/**
 * Errors of the platform whose cause is well known, and is never a fault in the code under test.
 */
const KNOWN_CAUSES: readonly { error: RegExp; cause: string }[] = [
  {
    error:
      /exec format error|cannot execute binary file|bad CPU type|not a valid Win32 application/i,
    cause: "what is built for another system cannot be run here, only compiled",
  },
  { error: /externally.managed.environment/i, cause: "the system's Python takes no packages" },
  { error: /not a (?:tty|terminal)|terminal is required/i, cause: "there is no terminal here" },
  { error: /heap out of memory/i, cause: "the default memory limit is too low" },
];

const UNKNOWN_WORD = anyOf(
  /unknown|unrecogni[sz]ed|invalid|illegal|unexpected|unsupported|no such (?:option|command)/,
  /missing script|no rule to make|not defined|is not a \w+ command|bad option/,
);

// These make a failure go away by silencing a guard or doing less, and mend nothing.
const DODGE = [
  /^(?:sudo|doas|timeout|-[a-zA-Z]?[fk][a-zA-Z]?|-[hnvD])$/,
  /^--?(?:force|no-verify|insecure|no-check|no-sandbox|break-system|dangerously|trusted-host|ignore|exclude|skip|deselect|allow|unsafe|accept|auto-approve)/,
  /^--(?:help|version|verbose|debug|dry-run|list|show|collect-only|passWithNoTests|update-?[sS]napshot)/,
  /^(?=\w*=)\w*(?:SKIP|INSECURE|NO_VERIFY|UNAUTHORIZED|HUSKY|DEBUG)/,
];

// A safeguard spoke, or the state of the moment did. Whatever got past it is nothing to repeat.
const NOT_A_MISUSE = anyOf(
  /\bhooks?\b|pre-(?:commit|push)|certificate|not fully merged|non-fast-forward|would be (?:overwritten|lost)|data.loss/,
  /\bapprov|are you sure|refusing to|already in use|EADDRINUSE/,
);

/** Programs that do one another's job. */
const FAMILIES = [
  "npm pnpm yarn bun npx bunx",
  "python python2 python3 py",
  "pip pip3 pipx uv",
  "rg grep ag",
  "fd find",
  "curl wget",
  "docker podman docker-compose",
  "gradle gradlew",
  "mvn mvnw",
  "apt apt-get apk yum dnf brew",
].map((family) => family.split(" "));

interface CommandChange {
  before: ShellCommand;
  after: ShellCommand;
  added: string[];
  removed: string[];
}

/** A command failed, and the same command with a small change then worked. */
export function changedCommand({ failure, next, isNew }: FailedCall): Lesson | undefined {
  const failed = commandsOf(failure).filter(({ words }) => words[0] !== "cd");
  const output = ends(failure.output);
  const known = KNOWN_CAUSES.find(({ error }) => error.test(output));
  const error = errorLine(output, known?.error);
  if (!error || NOT_A_MISUSE.test(output)) return undefined;
  for (const step of next) {
    if (editsFiles(step)) return undefined;
    const change = worked(step) ? changeBetween(failed, commandsOf(step), error) : undefined;
    if (!change) continue;
    const text = isNew(step) ? lessonFrom(change, { error, output, known }) : undefined;
    return text ? { text, section: "Tool use", evidence: error } : undefined;
  }
  return undefined;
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
  const after = before && later.filter(notIn(failed)).find((command) => isSameJob(before, command));
  if (!before || !after) return undefined;
  const [old, now] = [before, after].map(({ env, words }) => [...env, ...words]) as [
    string[],
    string[],
  ];
  return { before, after, added: without(now, old), removed: without(old, now) };
}

function without(words: readonly string[], others: readonly string[]): string[] {
  const unwanted = new Set(others);
  return words.filter((word) => !unwanted.has(word));
}

function isSameJob(before: ShellCommand, after: ShellCommand): boolean {
  const [old, now] = [programOf(before), programOf(after)];
  if (before.words[0] === after.words[0]) return true;
  // The same program in another folder is a guessed path, unless it was first looked for on PATH.
  if (old === now) return !before.words[0]?.includes("/");
  const wrapped =
    /^(?:run|exec|x|-m)$/.test(after.words[1] ?? "") || /x$/.test(now) || /^(?:ba)?sh$/.test(now);
  return (
    (wrapped && after.words.includes(before.words[0] ?? "")) ||
    FAMILIES.some((family) => family.includes(old) && family.includes(now))
  );
}

/** `test` and `test:unit` name one job. `lint` and `build` do not, and `biuld` is only a slip. */
function isOtherName(word: string, other: string): boolean {
  const [shorter = "", longer = ""] = [word, other].sort((a, b) => a.length - b.length);
  return shorter.length >= 3 && longer.replace(/[:-]/g, "").includes(shorter.replace(/[:-]/g, ""));
}

interface FailureFacts {
  error: string;
  output: string;
  known: (typeof KNOWN_CAUSES)[number] | undefined;
}

function lessonFrom(
  change: CommandChange,
  { error, output, known }: FailureFacts,
): string | undefined {
  const { before, after, added, removed } = change;
  if (
    added.length + removed.length > 6 ||
    added.some((word) => DODGE.some((dodge) => dodge.test(word)))
  )
    return undefined;
  const isNamed = (word: string): boolean => {
    const name = word.replace(/^--?|=.*/g, "");
    return name !== "" && output.split(/[^\w:-]+|(?<!\w)-+|:(?!\w)/).includes(name);
  };
  const isRefused = (word: string): boolean => UNKNOWN_WORD.test(output) && isNamed(word);
  const namesSetting = after.env.some((setting) => added.includes(setting) && isNamed(setting));
  const explained = known !== undefined || namesSetting || MISSING_SETUP.test(error);
  if (!explained && (RED_CHECK.test(output) || GUESSED_PATH.test(error))) return undefined;
  // With another operand it is another job, unless that very word was what the program refused.
  const lostOperand = before.words.some(
    (word, at) =>
      at > 0 &&
      removed.includes(word) &&
      !isFlag(word) &&
      word !== "run" &&
      !(isFlag(before.words[at - 1] ?? "") && removed.includes(before.words[at - 1] ?? "")) &&
      !(
        at <= 2 &&
        /^[a-z][a-z:-]*$/.test(word) &&
        isRefused(word) &&
        /command|script|rule|task/i.test(error) &&
        added.some((other) => isOtherName(word, other))
      ),
  );
  if (lostOperand) return undefined;

  const [bad, good] = [generalCommand(before, removed), generalCommand(after, added)];
  const hidden = [...before.words, ...after.words].filter(
    (word) => word.length > 2 && !`${bad} ${good}`.includes(word),
  );
  const said = `"${generalError(hidden.reduce((text, word) => text.replaceAll(` ${word} `, ` ${placeholderFor(word)} `), error))}"`;
  if (bad === good) return undefined;
  if (known) return `\`${bad}\` fails with ${said}: ${known.cause}. Run \`${good}\`.`;
  const wrongWord = removed.some(isRefused) || (added.includes("run") && UNKNOWN_WORD.test(output));
  if (before.words[0] !== after.words[0] || wrongWord)
    return `Run \`${good}\`, not \`${bad}\`, which fails with ${said}.`;
  const addsOption = added.some((word) => isFlag(word) || after.env.includes(word));
  return addsOption ? `If \`${bad}\` fails with ${said}, run \`${good}\`.` : undefined;
}
