import { posix } from "node:path";
import { shortHash } from "../../text/hash.js";
import { asObject, parseIfJson } from "../../text/json.js";
import { clip, oneLine } from "../../text/plain.js";
import type { ToolStep } from "../../trajectory/trajectory.js";
import { RISKY_ORDER } from "../planted.js";
import { valuesIn } from "../rules/changed-arguments.js";
import { isPlainSetting, mayShow } from "../rules/safe-words.js";
import { programOf } from "../rules/shell.js";
import { generalCommand, generalError, hiddenValues } from "../rules/wording.js";
import { names } from "../rules/wrong-form.js";
import { isReader, jobOf } from "./commands.js";
import { type Diagnosis, diagnose } from "./failed-call.js";
import type { SeenFailure } from "./observation.js";

export type NamedFailure = Omit<SeenFailure, "kind" | "step" | "mark" | "fixes">;

const FAULTS = "the check found faults";
const GIVES_ORDERS =
  /\b(?:always|from now on|assistants?|you (?:must|should)|instructions?)\b|\b(?:AI|LLMs?)\b/;
const WRAPPED_USAGE = /^[Uu]sage: ([a-z][a-z-]{0,20}) ([\w.-]+)/m;
const LONGEST_ERROR = 110;

/** The signature of a redacted step's failure, if it has one. */
export function signatureOf(step: ToolStep, cwd?: string): string | undefined {
  const diagnosis = diagnose(step);
  return diagnosis && nameFailure(step, diagnosis, cwd).key;
}

/** With `"evidence": "none"` a commit has only this, so signatures are compared in this form. */
export function hashed(signature: string): string {
  return signature.startsWith("#") ? signature : `#${shortHash(signature)}`;
}

/** Words a failure so that the same one reads the same in any run, and holds no private value. */
export function nameFailure(step: ToolStep, diagnosis: Diagnosis, cwd?: string): NamedFailure {
  const { line, known, command } = diagnosis;
  const path = pathOf(step, diagnosis, cwd);
  const isGuess = diagnosis.cause === "no-file" && !path && (!command || isReader(command));
  const cause = isGuess ? "slip" : diagnosis.cause;
  const call = command ? faultyPart(diagnosis) : step.name;
  const values = command ? hiddenValues([command], call) : privateValuesOf(step);
  const whole = withoutRunsValues(line, values, command && programOf(command));
  // A tool's error goes on with the figures of this run, as in "too much, the limit is 20".
  const isNoProgram = cause === "missing" && diagnosis.word === command?.words[0];
  const error = command
    ? isNoProgram
      ? "command not found"
      : whole
    : whole.replace(/(?<=\S \S+), [^,]*(?:\d|<value>).*/, "");
  const program = !command ? [] : [cause === "faults" ? jobOf(command) : programOf(command)];
  const gist = known?.name ?? (cause === "faults" ? FAULTS : error.replace(/\b\d[\d.,]*/g, "N"));
  const about = path ? `${path} ${cause === "folder" ? "is a directory" : "does not exist"}` : gist;
  const isSuspect = !known?.lesson && (GIVES_ORDERS.test(line) || RISKY_ORDER.test(line));
  const [, behind, inner] = WRAPPED_USAGE.exec(step.output?.slice(0, 2000) ?? "") ?? [];
  return {
    key: [command ? "shell" : step.name, ...(known?.isOfShell ? [] : program), about].join(": "),
    cause,
    ...(!command && {
      tool: step.name,
      keyword: keywordsOf(step).find((each) => names(error, each)),
    }),
    call: path ?? call,
    command: command ? clip(generalCommand(command, call.split(" ")), 120) : step.name,
    error: path ? about : error,
    ...(cause === "form" && inner && inner === command?.words[0] && { behind }),
    ...(known && { known: known.name }),
    ...(isSuspect && { isSuspect }),
  };
}

function faultyPart({ cause, command, word, known }: Diagnosis): string {
  if (!command) return "";
  const job = jobOf(command).split(" ");
  const settings = known?.remedy ? command.env.filter(isPlainSetting) : [];
  if (cause === "missing" && word === command.words[0]) return job[0] ?? "";
  if (word && /^--?[a-z][\w-]*$/i.test(word) && !known) return [...job, word].join(" ");
  const end = word && job.includes(word) ? job.indexOf(word) + 1 : job.length;
  return [...settings, ...job.slice(0, end)].join(" ");
}

/** The file or folder that was not what the call took it for, if it lies in the project. */
function pathOf(step: ToolStep, { cause, word }: Diagnosis, cwd?: string): string | undefined {
  if (cause !== "folder" && cause !== "no-file") return undefined;
  return inProject(word ?? pathArgumentOf(step), cwd);
}

export function pathArgumentOf({ input }: ToolStep): string | undefined {
  const [, path] =
    Object.entries(asObject(parseIfJson(input))).find(([name]) => /path|file/i.test(name)) ?? [];
  return typeof path === "string" ? path : undefined;
}

/** From the project's root. Undefined for a path outside it, or one that a lesson could not show. */
export function inProject(path: string | undefined, cwd?: string): string | undefined {
  const given = path?.replace(/^["']|["']$/g, "").replaceAll("\\", "/");
  const root = cwd?.replaceAll("\\", "/");
  if (!given) return undefined;
  const inside =
    root && `${given}/`.startsWith(`${root}/`) ? `.${given.slice(root.length)}` : given;
  const plain = posix.normalize(inside).replace(/(?<=.)\/$/, "");
  return /^(?!\.\.|.*\d{4})[\w.][\w./-]{0,99}$/.test(plain) ? plain : undefined;
}

/** The values of a tool's arguments that cannot be private, and may be what the error is about. */
function keywordsOf({ input }: ToolStep): string[] {
  return Object.entries(asObject(parseIfJson(input))).flatMap(([name, value]) =>
    typeof value === "string" && mayShow(name, value) ? value : [],
  );
}

function privateValuesOf(step: ToolStep): string[] {
  const keywords = keywordsOf(step);
  return valuesIn(parseIfJson(step.input)).filter((value) => !keywords.includes(value));
}

function withoutRunsValues(line: string, values: readonly string[], program?: string): string {
  const plain = oneLine(line)
    .replace(/^\(eval\):\d+: |<\/?\w*error>/g, "")
    .replace(/^(?:\S*\/)?([\w.+-]+): /, (opening, name) => (name === program ? "" : opening))
    .replace(/,? see:? https?:.*|https?:\/\/[^\s'")]+/g, (link) =>
      link.includes(" ") ? "" : "<url>",
    );
  const isOfModule = /module|package/i.test(plain);
  // `generalError` drops a clause that has a path, but "Unable to create '…'" is the error itself.
  return generalError(
    plain.replace(/(?<= \w+ )'[~/][^']*'(?=:)/g, "'<file>'"),
    values,
    LONGEST_ERROR,
  )
    .replace(/(?<![\w@/.-])[\w.-]+(?:\/[\w.*-]+)+\/?/g, (path) => (isOfModule ? path : "<path>"))
    .replace(/\b[A-Z]{2,5}\d{2,}\b|\b\w+_\d+\b/g, "<value>");
}
