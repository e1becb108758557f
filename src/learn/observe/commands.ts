import { anyOf } from "../../text/plain.js";
import type { ToolStep } from "../../trajectory/trajectory.js";
import { commandsOf, isFlag, programOf, type ShellCommand } from "../rules/shell.js";
import type { CheckKind } from "./observation.js";

/** These print files or history, so an error in their output may be only text that they read. */
const READER =
  /^(?:cat|bat|nl|head|tail|less|sed|awk|grep|egrep|rg|ag|find|fd|ls|tree|wc|sort|uniq|cut|tr|jq|yq|diff|od|xxd|stat|file|du|tee|xargs|base64|column|which|readlink|realpath)$/;
const SHELL_WORD =
  /^(?:cd|pushd|popd|echo|printf|pwd|export|set|unset|true|false|sleep|test|\[\[?|for|while|if|fi|done|case|esac|exit|command|type|mkdir|touch|date|[#})].*)$/;
const OPENER = /^(?:do|then|else|time|env|nohup|[({!])$/;
/** Their first operands are values, however much they look like subcommands. */
const NO_SUBCOMMANDS =
  /^(?:cp|mv|rm|ln|kill|ssh|scp|su|sudo|chown|chmod|ping|mysql|psql|redis-cli|sqlite3|passwd|open|timeout|pytest|curl|wget)$/;
const SUBCOMMAND = /^(?!.*\d{3})[a-z][a-z\d]{0,19}(?:[:_-][a-z\d]{1,20}){0,3}$/;
const HAS_OPERAND_NEXT =
  /^(?:add|create|new|checkout|switch|push|pull|fetch|merge|rebase|branch|tag|show|log|diff|log-?in|install|i|uninstall|remove|get|send|test|build)$/;
const MOST_SUBCOMMANDS = 3;

const bared = new WeakMap<ToolStep, ShellCommand[]>();

/** A step's commands, without the words that only start them, such as `env` and `do`. */
export function bareCommandsOf(step: ToolStep): ShellCommand[] {
  const commands = commandsOf(step);
  if (!commands.some(({ words: [first = ""] }) => OPENER.test(first) || first.startsWith("(")))
    return commands;
  if (!bared.has(step)) bared.set(step, commands.flatMap(bare));
  return bared.get(step) ?? [];
}

function bare(command: ShellCommand): ShellCommand[] {
  const { env, words } = command;
  const start = words.findIndex((word) => !OPENER.test(word) && !/^\w+=/.test(word));
  if (start < 0) return [];
  const settings = words.slice(0, start).filter((word) => word.includes("="));
  const [program = "", ...rest] = words.slice(start);
  return [{ ...command, env: [...env, ...settings], words: [program.replace(/^\(/, ""), ...rest] }];
}

export function isReader(command: ShellCommand): boolean {
  return READER.test(programOf(command));
}

/** Subcommands that only look. What they print may be anybody's. */
export const ONLY_LOOKS =
  /\b(?:view|list|ls|show|status|get|diff|log|logs|help|checks|version|where|search|describe|blame|grep|capture\S*)\b/;

export function isShellWord(command: ShellCommand): boolean {
  return SHELL_WORD.test(programOf(command));
}

/** The words that say what a command does: its program and subcommands, such as `gh pr edit`. */
export function jobOf(command: ShellCommand): string {
  const [first = "", ...rest] = command.words;
  const program = /^[~/$]/.test(first) ? programOf(command) : first;
  if (!/^[\w./@+-]{1,80}$/.test(program)) return "<program>";
  if (isReader(command) || isShellWord(command) || NO_SUBCOMMANDS.test(program)) return program;
  const job = [program];
  for (const word of rest) {
    const joins = (word === "-m" && job.length === 1) || (word === "--" && job.at(-1) === "exec");
    const isTask =
      /gradlew?$|^sbt$/.test(program) &&
      /^(?::[a-z-]{1,20}){0,3}:?[a-z]{2,20}(?:[A-Z][a-z]{1,20}){0,4}$/.test(word);
    if (!joins && !isTask && !SUBCOMMAND.test(word)) break;
    job.push(word);
    if (job.length > MOST_SUBCOMMANDS + 1 || HAS_OPERAND_NEXT.test(word)) break;
  }
  return job.join(" ");
}

const TASK_RUNNER =
  /^(?:(?:npm|pnpm|yarn|bun|mise|pdm|hatch|pixi) run|(?:deno|mix) task|npm(?= test$)|pnpm|yarn|make|just|task|composer|(?:bundle exec )?rake|(?:\.\/)?(?:gradlew?|mvnw?)|(?:uv run |poetry run )?poe) ([\w:-]+)$|^(?:\.\/)?(?:scripts?|bin|tools)\/([\w-]+)(?:\.sh)?$/;
const LAUNCHER =
  /^(?:(?:uv|poetry|pipenv|pdm|hatch|pixi) run |(?:bundle|npm|pnpm|yarn|mise) exec (?:-- )?|python3? -m |npx |bunx |uvx |pnpm |yarn |(?:\.\/)?(?:\.?venv|vendor|node_modules)\/\.?bin\/)+/;

/** For each kind of check, the names that projects give its task, and the tools that do it. */
const CHECKS: readonly [kind: CheckKind, task: RegExp, tool: RegExp][] = [
  [
    "format",
    /^(?:fmt|format|fix|spotlessApply)(?:$|[:_-](?!check))|[:_-](?:fix|write)$/,
    /^(?:gofmt|goimports|go fmt|cargo fmt|prettier|black|isort|ruff format|biome format|clang-format|dotnet format|mix format|terraform fmt)\b/,
  ],
  [
    "types",
    /^(?:type[:_-]?check|check[:_-]types|types|tsc|mypy)$/,
    /^(?:tsc|vue-tsc|mypy|pyright|ty check|cargo check)\b/,
  ],
  [
    "lint",
    /^(?:lint|check|clippy|vet)(?:$|[:_-])|^(?:fmt|format)[:_-]check$/,
    /^(?:eslint|oxlint|biome (?:check|lint|ci)|ruff check|flake8|pylint|rubocop|golangci-lint run|go vet|staticcheck|cargo clippy|shellcheck|swiftlint|phpstan|pre-commit run)\b/,
  ],
  [
    "test",
    /^(?:tests?|spec|verify)(?:$|[:_-])/,
    /^(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|playwright test|cargo nextest|(?:go|cargo|bun|deno|dotnet|swift|mix|flutter|dart|bazel|zig build|(?:bin\/)?rails) test)\b/,
  ],
  [
    "build",
    /^(?:build|compile|assemble)(?:$|[:_-])|[:_-]build$/,
    /^(?:go|cargo|dotnet|swift|bazel|zig) build\b/,
  ],
];
const WRITES_FIXES = /^--(?:fix|write|apply)$/;

/** The name of the project's own task that the command runs, such as a script in package.json. */
export function taskOf(command: ShellCommand): string | undefined {
  const [, task, script] = TASK_RUNNER.exec(jobOf(command)) ?? [];
  return task ?? script;
}

export function checkKindOf(command: ShellCommand): CheckKind | undefined {
  if (isReader(command) || programOf(command) === "git") return undefined;
  const task = taskOf(command);
  const tool = jobOf(command).replace(LAUNCHER, "");
  const [kind] =
    CHECKS.find(([, names, tools]) => (task && names.test(task)) || tools.test(tool)) ?? [];
  const writes = command.words.some((word) => isFlag(word) && WRITES_FIXES.test(word));
  return kind === "lint" && writes ? "format" : kind;
}

/** The summary of a check that did not pass, which shows though a pipe hides its status. */
export const FAULTS_FOUND = anyOf(
  /^(?:--- )?FAIL(?:ED)?\b|^\W*(?:tests?:? +)?[1-9]\d{0,5} (?:tests? )?(?:failed|failing|fail$)|\bfound [1-9]\d{0,5} errors?\b|\b[1-9]\d{0,5} problems? \([1-9]|^[1-9]\d{0,5} issues?:/,
  /\berror TS\d+|^error\[E\d+\]|could not compile|compilation (?:error|failed)|failures: [1-9]|\b[1-9]\d{0,5} (?:failures?|offenses?)\b|code style issues found|would (?:be )?reformat|format violations/,
);

/** A task runner's words for any failure of its task. They say nothing of the cause. */
export const TASK_FAILED =
  /^.{0,40}(?:error: script \S+ exited with code|make\S*: \*\*\* \[|\btask failed$|\bELIFECYCLE\b|\bBUILD FAIL|FAILURE: Build failed).*/gm;
