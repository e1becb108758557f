import { AceError } from "../errors.js";
import {
  type CommandOptions,
  commandFailure,
  neverRan,
  runWithDeadline,
} from "../system/run-program.js";
import { canonicalJson } from "../text/json.js";
import { clipMiddle, oneLine, visible } from "../text/plain.js";
import { parseKeepingDigits } from "./json-answers.js";
import type { ParsedTask } from "./tasks.js";

export interface Verdict {
  /** Null when there is nothing to judge by. */
  correct: boolean | null;
  feedback?: string;
}

export type Scorer = (task: ParsedTask, output: string) => Promise<Verdict>;

const FEEDBACK_CHARS = 4000;
// A minus sign counts only at the start of a word, so that "2020-2021" does not end in -2021.
const SIGN = /(?<!\w)[-−][$€£¥]?/.source;
// In this order, "1,200" is over a thousand, "0,125" is a fraction, and "1,2,3" is three numbers.
const GROUPED = /[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d+)?/.source;
const WITH_COMMA = /(?<![\d,.])(?:[1-9]\d{0,2}(?:[.\u00a0\u202f]\d{3})+|\d+),\d+(?![,.]?\d)/.source;
const PLAIN = /\d+(?:\.\d+)?|(?<![\w.])\.\d+/.source;
const NUMBER = new RegExp(
  String.raw`(?:${SIGN})?(?:${GROUPED}|(?<withComma>${WITH_COMMA})|${PLAIN})(?:e[-+]?\d+)?`,
  "gi",
);

function lastNumber(text: string): string | undefined {
  const last = [...text.matchAll(NUMBER)].at(-1);
  const written = last?.groups?.withComma
    ? last[0].replace(/[.\s]/g, "").replace(",", ".")
    : last?.[0];
  return written?.replace("−", "-").replace(/[,$€£¥]/g, "");
}

function isNumber(text: string): boolean {
  return text.match(NUMBER)?.length === 1 && /^[\s$€£¥%+]*$/.test(text.replace(NUMBER, ""));
}

function loose(text: string): string {
  return oneLine(text).normalize("NFKC").toLowerCase();
}

function numeric(output: string, answer: string): boolean {
  const [given = "none", wanted = "none"] = [lastNumber(output), lastNumber(answer)];
  // An order number may have more digits than a float.
  if (/^-?\d+$/.test(given) && /^-?\d+$/.test(wanted)) return BigInt(given) === BigInt(wanted);
  // Enough to forgive a float's last digits, and never a cent.
  return Math.abs(Number(given) - Number(wanted)) <= Math.abs(Number(wanted)) * 1e-15;
}

function alike(output: string, answer: string): boolean {
  const [given, wanted] = [output, answer].map((text) => {
    const json = /^\s*[[{]/.test(text) ? parseKeepingDigits(text) : undefined;
    return loose(json === undefined ? text : canonicalJson(json)).replace(/\.$/, "");
  });
  return given === wanted;
}

export const MATCHERS = {
  auto: (output: string, answer: string): boolean =>
    (isNumber(answer) ? numeric : alike)(output, answer),
  exact: (output: string, answer: string): boolean =>
    output.trim().normalize() === answer.trim().normalize(),
  numeric,
  contains: (output: string, answer: string): boolean => loose(output).includes(loose(answer)),
};

export function isMatcher(name: string): name is keyof typeof MATCHERS {
  return Object.hasOwn(MATCHERS, name);
}

export function matchScorer(name: keyof typeof MATCHERS): Scorer {
  return async ({ answer }, output) => ({
    correct: answer === undefined ? null : MATCHERS[name](output, answer),
  });
}

/** The exit status is the verdict, and what it prints is feedback. */
export function commandScorer(command: string, options: Omit<CommandOptions, "label">): Scorer {
  const label = "The score command";
  return async (task, output) => {
    const input = `${JSON.stringify({ task: task.whole, output })}\n`;
    const result = await runWithDeadline([command], { ...options, label, input });
    if (neverRan(result))
      throw new AceError(
        "usage",
        `--score takes exact, numeric, contains or a command. ${commandFailure(label, result).message}`,
      );
    if (result.status === null) throw commandFailure(label, result);
    const said = visible(`${result.stdout}${result.stderr}`).trim();
    return {
      correct: result.status === 0,
      feedback: clipMiddle(said, FEEDBACK_CHARS) || undefined,
    };
  };
}
