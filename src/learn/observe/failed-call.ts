import { anyOf, stripEscapeCodes } from "../../text/plain.js";
import { isShellTool } from "../../trajectory/content.js";
import { isDelegation, type ToolStep } from "../../trajectory/trajectory.js";
import {
  DENIAL,
  ERROR_WORDS,
  ends,
  errorLine,
  GUESSED_PATH,
  meaningfulLines,
  RED_CHECK,
  TRANSIENT,
  wasCancelled,
} from "../failures.js";
import { printedError } from "../printed-error.js";
import { KNOWN_CAUSES, type KnownCause } from "../rules/known-causes.js";
import { editsFiles, programOf, type ShellCommand } from "../rules/shell.js";
import { isGuarded, names, wrongFormIn } from "../rules/wrong-form.js";
import {
  bareCommandsOf,
  checkKindOf,
  FAULTS_FOUND,
  isReader,
  isShellWord,
  jobOf,
  ONLY_LOOKS,
  TASK_FAILED,
} from "./commands.js";
import type { Cause } from "./observation.js";

/** What went wrong in one step, in the step's own words. */
export interface Diagnosis {
  cause: Cause;
  line: string;
  known?: KnownCause;
  /** The one that failed, of a shell's commands. */
  command?: ShellCommand;
  /** The word of that command that the error names. */
  word?: string;
}

export type OfCommand = Diagnosis & { command: ShellCommand };

/** The tools that every coding agent has. Each explains its own slips. */
const OWN_TOOL =
  /^(?:read|view|glob|grep|ls|find|search|(?:read|view|list|search|grep|glob)_(?:files?|dir\w*|image)|\w*_(?:stdin|bash|shell)|todo\w*|task\w*|update_plan|\w*plan_?mode|ask\w*|(?:close|resume)_agent|send_input|web_?(?:fetch|search))$/i;
const USER_SAID_NO =
  /user (?:doesn't want|rejected|denied|declined)|tool use was rejected|\[Request interrupted|aborted by user/i;
const FOLDER = /\bis a directory\b|\bEISDIR\b/i;
export const WITHDRAWN = /\b(?:is|was|being|been) (?:deprecated|discontinued|retired|sunset)\b/i;
const SHELL_SPEAKS = /^(?:\S*\/)?(?:(?:ba|z|da)?sh|\(eval\))(?::\s?(?:line )?\d+)?: /;
const ERROR_OPENING = /^(?:error|fatal|unknown (?:flag|option|command))\b|^(?:E +)?\w+Error: /i;
/** One cheap look, which most output does not pass. */
const MAY_COMPLAIN = anyOf(
  /not found|no such|no matches|no module|cannot find|illegal|unknown|unrecogni|unexpected|invalid|is a directory|not permitted|read-only var|format error|deprecated|^sed: /,
);
const LINES_AT_EACH_END = 12;
const CHARS_AT_EACH_END = 1000;

const diagnoses = new WeakMap<ToolStep, Diagnosis | undefined>();

/** Undefined if the call worked, never ran, or failed without a word, as a search does. */
export function diagnose(step: ToolStep): Diagnosis | undefined {
  if (!step.output || step.unfinished || (!step.failed && !isShellTool(step.name)))
    return undefined;
  if (!diagnoses.has(step))
    diagnoses.set(step, step.failed ? ofFlagged(step) : ofHidden(bareCommandsOf(step), step));
  return diagnoses.get(step);
}

function ofFlagged(step: ToolStep): Diagnosis | undefined {
  const output = stripEscapeCodes(ends(step.output));
  if (wasCancelled(output) || USER_SAID_NO.test(output.slice(0, 300))) return undefined;
  const commands = bareCommandsOf(step);
  if (commands.length === 0) return ofTool(step, output);
  const attributed = attributedIn(commands, output);
  if (attributed) return attributed;
  const doers = commands.filter((each) => each.reports && !isReader(each) && !isShellWord(each));
  // A `git commit` fails when the checks in its hook do.
  const command = doers.findLast(checkKindOf) ?? doers.at(-1) ?? onlyOne(commands);
  const diagnosis = command && ofCommand(command, output);
  // Beside a reader, the status and the text may both be the reader's.
  const isSure = commands.every((each) => !isReader(each) || !each.reports || each === command);
  const isOfReader = command && isReader(command) && diagnosis?.cause !== "known";
  return !isOfReader && (isSure || diagnosis?.cause !== "other") ? diagnosis : undefined;
}

function onlyOne(commands: readonly ShellCommand[]): ShellCommand | undefined {
  const [only, ...others] = commands.filter((each) => !isShellWord(each));
  return others.length === 0 ? only : undefined;
}

/** What a failed command's output says. `printed` is its error line, if that is known. */
function ofCommand(command: ShellCommand, whole: string, printed?: string): Diagnosis | undefined {
  const output = whole.replace(TASK_FAILED, "");
  const complaint = complaintIn(output);
  const word = complaint && wordNamed(command, complaint.line);
  const isOfCall =
    complaint && (complaint.cause !== "form" || (word !== undefined && !/[/.]/.test(word)));
  const kind = checkKindOf(command);
  // Whatever a linter says, it is about the code.
  const isRed =
    FAULTS_FOUND.test(output) || RED_CHECK.test(output) || (kind === "lint" && output !== whole);
  if (isRed && !isOfCall) return { cause: "faults", line: summaryIn(output), command };
  if (complaint) return { ...complaint, command, word };
  const found = errorLine(output) ?? printed;
  // With no word of an error in any line, the wordiest is more likely the error than a banner.
  const byWords = (a: string, b: string): number => b.split(" ").length - a.split(" ").length;
  const line = found && !ERROR_WORDS.test(found) ? meaningfulLines(output).sort(byWords)[0] : found;
  return line ? { cause: causeOf(line, output), line, command } : undefined;
}

/** A pipe or a later command hid the status. Only what is surely this line's own error counts. */
function ofHidden(commands: ShellCommand[], { output = "" }: ToolStep): Diagnosis | undefined {
  const hidden = commands.filter((each) => !each.reports && !isShellWord(each));
  if (hidden.length === 0) return undefined;
  const edges = stripEscapeCodes(
    output.length <= 2 * CHARS_AT_EACH_END
      ? output
      : `${output.slice(0, CHARS_AT_EACH_END)}\n${output.slice(-CHARS_AT_EACH_END)}`,
  );
  const attributed = MAY_COMPLAIN.test(edges) ? attributedIn(hidden, edges) : undefined;
  if (attributed) return attributed;
  const doers = hidden.filter((each) => !isReader(each));
  const command = onlyOne(doers.filter(checkKindOf)) ?? onlyOne(doers);
  if (!command || ONLY_LOOKS.test(jobOf(command))) return undefined;
  const isCheck = checkKindOf(command) !== undefined;
  // Any other program may print a file, so it must be the only source of the text.
  const isOnlySource = commands.every(
    (each, at) =>
      each === command || isShellWord(each) || (at > commands.indexOf(command) && isReader(each)),
  );
  if (!isCheck && (!isOnlySource || /^(?:curl|wget|ssh|gh api)/.test(jobOf(command))))
    return undefined;
  const printed = printedError({ output: edges });
  const hasFailed = printed !== undefined || (isCheck && FAULTS_FOUND.test(edges));
  return hasFailed ? ofCommand(command, edges, printed) : undefined;
}

/** The first error that says which command it is about: by its program, or by one of its words. */
function attributedIn(commands: readonly ShellCommand[], output: string): Diagnosis | undefined {
  const all = meaningfulLines(output);
  const lines = [...all.slice(0, LINES_AT_EACH_END), ...all.slice(LINES_AT_EACH_END).slice(-3)];
  for (const line of lines.filter((each) => each.length < 500 && MAY_COMPLAIN.test(each))) {
    const speaker = /^(?:\S*\/)?([\w.+-]+): /.exec(line)?.[1];
    const isShells = SHELL_SPEAKS.test(line) || /^\S+: command not found$/.test(line);
    const own = commands.filter((each) => programOf(each) === speaker);
    if (own.length === 0 && !isShells && !ERROR_OPENING.test(line)) continue;
    const complaint = complaintIn(line) ?? { cause: causeOf(line, line), line };
    const said = line.replace(SHELL_SPEAKS, "");
    if (isShells && complaint.cause === "missing") {
      const command = commands.find(({ words }) => names(said, words[0] ?? ""));
      if (command) return { ...complaint, command, word: command.words[0] };
      continue;
    }
    if (!isShells && own.length === 0 && complaint.cause !== "form") continue;
    const named = (own.length > 0 ? own : commands).flatMap((command) => {
      const word = wordNamed(command, said.replace(`${speaker}: `, ""));
      return word ? [{ command, word }] : [];
    });
    const blamed = named[0] ?? (own[0] && { command: own[0] });
    if (blamed) return { ...complaint, ...blamed };
  }
  return undefined;
}

/** A flag or a subcommand that the error quotes or ends on, or else a path that it has. */
function wordNamed(command: ShellCommand, error: string): string | undefined {
  const quoted = [...error.matchAll(/['"`‘]([^\s'"`’]+)['"`’]|(?<=[\s:])(\S+)$|(?<=\s)(-[\w-]+)/g)];
  const said = quoted.map(([, inQuotes, last, flag]) => inQuotes ?? last ?? flag ?? "");
  const rest = command.words.slice(1);
  const job = jobOf(command).split(" ");
  const flags = rest.flatMap((word) => /^--?[a-z][\w-]{0,40}(?==|$)/i.exec(word) ?? []);
  // An error may name one letter of `-name` or `-rP`.
  const hasLetter = (flag: string): boolean =>
    /^-\w/.test(flag) &&
    said.some((each) => /^-?[a-z]$/i.test(each) && flag.includes(each.slice(-1)));
  return (
    [...flags, ...job.slice(1)].find((word) => said.includes(word)) ??
    flags.find((flag) => said.includes(flag.replace(/^-+/, ""))) ??
    flags.find((flag) => said.includes(flag.slice(0, 2)) && hasLetter(flag)) ??
    flags.find(hasLetter) ??
    command.words
      .map((word) => word.replace(/^["']|["']$/g, ""))
      .find((word) => /[/.*?[]/.test(word) && word.length > 2 && error.includes(word))
  );
}

function ofTool(step: ToolStep, output: string): Diagnosis | undefined {
  const line = errorLine(output) ?? meaningfulLines(output)[0];
  if (!line) return undefined;
  const cause = causeOf(line, output);
  if (cause === "folder" || cause === "no-file") return { cause, line };
  if (editsFiles(step) || isDelegation(step) || OWN_TOOL.test(step.name))
    return { cause: "slip", line };
  const complaint = complaintIn(output);
  if (RED_CHECK.test(output) && complaint?.cause !== "missing" && !/expected/i.test(line))
    return { cause: "faults", line: summaryIn(output) };
  const isForm = cause === "other" && /^(?:\w+: )?unknown \w+/i.test(line);
  return complaint ?? { cause: isForm ? "form" : cause, line };
}

/** An error whose cause is well known, or that finds fault with the call's form. */
function complaintIn(output: string): Omit<Diagnosis, "command"> | undefined {
  const known = KNOWN_CAUSES.find(({ error }) => error.test(output));
  if (known) return { cause: "known", known, line: errorLine(output, known.error) ?? "" };
  if (DENIAL.test(output) || TRANSIENT.test(output)) return undefined;
  const { line, forms = [] } = wrongFormIn(output) ?? {};
  const isScript = line && SHELL_SPEAKS.test(line) && line.includes("/") && /no such/i.test(line);
  if (!line || isScript || FOLDER.test(line)) return undefined;
  if (forms[0]?.startsWith("no-")) return { cause: "missing", line };
  return GUESSED_PATH.test(line) ? undefined : { cause: "form", line };
}

function causeOf(line: string, output: string): Cause {
  if (TRANSIENT.test(output)) return "passing";
  if (DENIAL.test(output)) return "refusal";
  if (isGuarded(meaningfulLines(output).slice(0, 12))) return "guard";
  if (FOLDER.test(line)) return "folder";
  if (GUESSED_PATH.test(line)) return "no-file";
  return WITHDRAWN.test(line) ? "form" : "other";
}

/** The rest of the line is about the code of this run. */
function summaryIn(output: string): string {
  return (
    FAULTS_FOUND.exec(output)?.[0]
      .replace(/\S{20,}/g, "…")
      .trim() ?? "the check found faults"
  );
}
