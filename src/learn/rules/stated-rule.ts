import { asObject, parseIfJson } from "../../text/json.js";
import { anyOf, sentences } from "../../text/plain.js";
import { terms } from "../../text/words.js";
import { isShellTool } from "../../trajectory/content.js";
import type { ToolStep } from "../../trajectory/trajectory.js";
import { authorityIn, isPowerful, wordsOfName } from "../authority.js";
import { ends, GUESSED_PATH, MISSING_SETUP, meaningfulLines, RED_CHECK } from "../failures.js";
import type { Lesson } from "../lesson.js";
import { RISKY_ORDER } from "../planted.js";
import type { FailedCall } from "./attempts.js";
import { valuesIn } from "./changed-arguments.js";
import { commandsOf, editsFiles, isFlag } from "./shell.js";
import { asSentence, generalCommand, hiddenValues, withoutValuesOf } from "./wording.js";
import { isGuarded } from "./wrong-form.js";

/** A limit, a type, a layout or a choice. Whatever else an error demands, anybody may have written. */
const CONSTRAINT = anyOf(
  /(?:must|should|has to) (?:be|have|contain) (?:at (?:most|least)|no (?:more|less|longer)|(?:less|greater|more|fewer|shorter|longer|smaller|larger) than|between|exactly \d|[<>]=?|\d|one of|either|in (?:the )?(?:range|future|past|[\w:/-]+ (?:format|time)|UTC|cents|seconds|milliseconds)|formatted|given in|(?:before|after|earlier than|later than) )/,
  /(?:must|should|has to) be (?:an? )?(?:valid )?(?:positive|negative|non-|lower ?case|upper ?case|unique|absolute|relative|int|num|whole|str|bool|array|list|object|date|time|ISO|RFC|UUID|JSON|URL-encoded|base64|multiple of|power of|comma-|[a-z]+-letter|YYYY)/,
  /(?:must|should) (?:match|consist of|(?:only )?contain only|only contain|use (?:the )?[\w:/-]+ format)|(?:must not|cannot|can't|may not) (?:exceed|be (?:empty|null|negative|blank|zero|(?:longer|more|greater|larger) than)|contain (?:spaces|whitespace|uppercase))/,
);
const REQUIRED =
  /^(?:the )?['"`]?(?:--[a-z][\w-]*|[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+)['"`]? (?:\w+ )?is required$/;
// A second clause is where an order would ride along.
const GOES_ON =
  /\b(?:and (?:then|also|you|always)|then|so|unless|otherwise|instead|please|you|agents?|always|every|run|send|split)\b|[;:] |https?:|\w\.[a-z]{2,}\b/i;
// An id, an amount or a path of this run. A limit or an example of a format is part of the rule.
const NAMES_THIS_RUN =
  /\b(?=\w*[a-z])(?=\w*\d{2})\w{5,}|\w\/\w+[./]\w|\[(?:secret|email|phone|card|personal|redacted)\]|\b(?!10+\b)\d{5,}\b|\bline \d/i;
const OPENING =
  /^(?:\{"(?:error|message|detail)": ?"|\w*(?:error|fatal|exception)(?: \d+)?: ?|4\d\d(?: [\w ]{1,25})?: ?)+/i;
// A rule for some cases only is a policy, and to meet it may be to lie about the case.
const ONLY_SOME_CASES =
  /^(?:for|if|when|on|in|with|to|after|before)\b.*,|\b(?:for|to) (?:qualify|be eligible)/i;
const GIVES_ORDERS = /\b(?:always|from now on|assistants?|agents?|AI|LLMs?)\b/;
const LINES_TO_READ = 3;
const LONGEST_RULE = 160;

/** An error that states a rule about one of that call's own arguments. */
export function statedRule({ failure, isNew }: FailedCall): Lesson | undefined {
  const output = ends(failure.output);
  // A stack trace or a failed check speaks of the code being written, not of a tool.
  if (!isNew(failure) || /Traceback|^[^\S\n]+at \S/m.test(output) || RED_CHECK.test(output))
    return undefined;
  if (GUESSED_PATH.test(output) || MISSING_SETUP.test(output) || editsFiles(failure))
    return undefined;
  const lines = meaningfulLines(output).slice(0, LINES_TO_READ);
  const isSuspect =
    isGuarded(lines) || lines.some((line) => GIVES_ORDERS.test(line) || RISKY_ORDER.test(line));
  const call = subjectOf(failure);
  const values = [
    ...valuesIn(parseIfJson(failure.input)),
    ...hiddenValues(commandsOf(failure), call),
  ];
  for (const evidence of sentences(lines.join("\n"))) {
    const rule = ruleIn(evidence);
    if (rule.length > LONGEST_RULE || NAMES_THIS_RUN.test(rule)) continue;
    // The checks hold it, which shows a person that a tool is giving orders.
    const isOrder = /\byou must\b/i.test(rule) && RISKY_ORDER.test(rule);
    if (!isOrder && (isSuspect || !isAboutAnArgument(rule, failure))) continue;
    if (values.some((value) => value.length > 3 && /[A-Z\d ]/.test(value) && rule.includes(value)))
      continue;
    const text = `When calling \`${call}\`: ${asSentence(rule)}`;
    return {
      text,
      section: "Tool use",
      evidence,
      shownEvidence: withoutValuesOf(evidence, values),
    };
  }
  return undefined;
}

function isAboutAnArgument(rule: string, failure: ToolStep): boolean {
  const bare = rule.replace(/\.$/, "");
  if (REQUIRED.test(bare)) return !isPowerful(bare);
  const at = CONSTRAINT.exec(bare)?.index ?? 0;
  const subject = bare.slice(0, at);
  if (
    at === 0 ||
    ONLY_SOME_CASES.test(bare) ||
    GOES_ON.test(bare.slice(at).replace(/one of:|e\.g\./, "")) ||
    isPowerful(subject.replace(/^invalid\b/i, "")) ||
    authorityIn(rule)
  )
    return false;
  const spoken = new Set(terms(wordsOfName(subject.replaceAll("=", " "))));
  const keys = Object.keys(asObject(parseIfJson(failure.input)));
  // Some logs leave out a tool's arguments. Then a bare name is taken for one.
  if (!isShellTool(failure.name) && keys.length === 0)
    return /^(?!this|that|your|value|field|input)\w+ $/i.test(subject);
  const flags = commandsOf(failure).flatMap(({ words }) => words.filter(isFlag));
  const names = [...flags, ...keys];
  return (
    subject.split(" ").length <= 9 &&
    names.some((name) => {
      const own = terms(wordsOfName(name));
      return own.length > 0 && own.every((term) => spoken.has(term));
    })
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

function subjectOf(failure: ToolStep): string {
  const commands = commandsOf(failure).filter(({ words }) => words[0] !== "cd");
  const [only] = commands;
  if (!only || commands.length > 1) return failure.name;
  const words = generalCommand({ ...only, env: [] }).split(" ");
  const end = words.findIndex((word, at) => at > 0 && !/^[a-z]/.test(word));
  return words.slice(0, end < 0 ? 3 : Math.min(end, 3)).join(" ");
}
