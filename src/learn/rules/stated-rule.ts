import { asObject, parseIfJson } from "../../text/json.js";
import { anyOf, sentences } from "../../text/plain.js";
import { isShellTool } from "../../trajectory/content.js";
import type { ToolStep } from "../../trajectory/trajectory.js";
import { ends, GUESSED_PATH, MISSING_SETUP, meaningfulLines, RED_CHECK } from "../failures.js";
import type { Lesson } from "../lesson.js";
import type { FailedCall } from "./attempts.js";
import { commandsOf } from "./shell.js";
import { asSentence, generalCommand } from "./wording.js";

const STATES_RULE = anyOf(
  /\b(?:must|should)(?: not| always| first)? (?:be|have|contain|start|end|match|include|use|specify|provide|pass|exceed|read|call)\b/,
  /\b(?:cannot|can't|can not|may not) be (?!found|re(?:solved|ached|ad)|opened|loaded|parsed|completed|determined|processed|established)\w+ed\b|\bcannot be (?:empty|null|negative|blank)/,
  /\bcan only\b|\bonly\b[^.]{1,60}\b(?:can be|(?:is|are) (?:allowed|supported|accepted))|\b(?:is|are) required\b/,
  /\b(?:use|run|call|pass) [^.]{1,60}\binstead\b|\b(?:read|call|run) [^.]{1,40}\bfirst\b/,
  /^please (?:run|use|provide|specify|pass|call|set) (?![^.]*(?:help|again|valid))/,
);
// An id, an amount or a path of this run. A limit or an example of a format is part of the rule.
const NAMES_THIS_RUN =
  /\b(?=\w*[a-z])(?=\w*\d{2})\w{5,}|\w\/\w+[./]\w|\[(?:secret|email|phone|card|redacted)\]|\b\d{5,}\b|\bline \d/i;
const OPENING = /^(?:\{"(?:error|message|detail)": ?"|\w*(?:error|fatal|exception)(?: \d+)?: ?)+/i;
const LINES_TO_READ = 3;

/** An error that says how the tool must be used. */
export function statedRule({ failure, isNew }: FailedCall): Lesson | undefined {
  const output = ends(failure.output);
  // A stack trace or a failed check speaks of the code being written, not of a tool.
  if (!isNew(failure) || /Traceback|^[^\S\n]+at \S/m.test(output) || RED_CHECK.test(output))
    return undefined;
  if (GUESSED_PATH.test(output) || MISSING_SETUP.test(output)) return undefined;
  const said = sentences(meaningfulLines(output).slice(0, LINES_TO_READ).join("\n"));
  const at = said.findIndex((sentence) => STATES_RULE.test(sentence.replace(OPENING, "")));
  const evidence = said[at];
  const rule = evidence && ruleIn(evidence);
  if (
    !evidence ||
    !rule ||
    rule.length > 240 ||
    NAMES_THIS_RUN.test(rule) ||
    rule.split(" ").length < 3
  )
    return undefined;
  if (isAboutThisCall(rule, failure)) return undefined;
  // "Do this instead" needs the sentence before it, to say what was wrong.
  const problem = /^(?:please|use|run|call|pass|read)\b/i.test(rule)
    ? ruleIn(said[at - 1] ?? "")
    : "";
  if (NAMES_THIS_RUN.test(problem)) return undefined;
  const text = [problem, rule.replace(/^please /i, "")].filter(Boolean).map(asSentence).join(" ");
  return {
    text: `When calling \`${subjectOf(failure, output)}\`: ${text}`,
    section: "Tool use",
    evidence,
  };
}

/**
 * "This booking cannot be cancelled" is a fact about one booking, and "A value is required" says
 * nothing.
 */
function isAboutThisCall(rule: string, { input }: ToolStep): boolean {
  const subject = rule.split(" ", 1)[0];
  const values = Object.values(asObject(parseIfJson(input)));
  return (
    /^(?:this|that|your|(?:an? |the )?(?:value|field|argument|parameter|input) (?:is|must))\b/i.test(
      rule,
    ) || values.includes(subject)
  );
}

/** Leaves out the value that this call happened to pass. */
function ruleIn(sentence: string): string {
  return sentence
    .replace(OPENING, "")
    .replace(/"[,}].*$/, "")
    .replace(/[,;]? \(?(?:but )?(?:got|received|was given)\b.*$/i, "")
    .replace(/^(invalid [\w` ]{1,30}?):? ['"][^'"]*['"]/i, "$1")
    .trim();
}

function subjectOf(failure: ToolStep, output: string): string {
  const commands = commandsOf(failure).filter(({ words }) => words[0] !== "cd");
  const [only] = commands;
  // With several commands, or talk of "commands", the rule is the shell tool's own.
  if (!isShellTool(failure.name) || !only || commands.length > 1 || /\bcommands\b/i.test(output))
    return failure.name;
  const words = generalCommand({ ...only, env: [] }).split(" ");
  const end = words.findIndex((word, at) => at > 0 && !/^[a-z]/.test(word));
  return words.slice(0, end < 0 ? 3 : Math.min(end, 3)).join(" ");
}
