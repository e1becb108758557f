import { AceError } from "../errors.js";
import {
  type CommandOptions,
  commandFailure,
  neverRan,
  runWithDeadline,
} from "../system/run-program.js";
import { asObject, asString, parseIfJson } from "../text/json.js";
import { clipMiddle, visible } from "../text/plain.js";
import { isNumber, matchNumber } from "./match-number.js";
import { matchText, matchWords } from "./match-text.js";
import type { Match } from "./stated-answer.js";
import type { Mark } from "./statistics.js";
import type { ParsedTask } from "./tasks.js";

export interface Verdict {
  /** Null when there is nothing to judge by. */
  correct: boolean | null;
  /** Only for an answer that is partly right: above 0 and below 1. `correct` is then false. */
  reward?: number;
  /** Why the answer could be read as right or as wrong. It is then not counted as right. */
  ambiguous?: string;
  feedback?: string;
}

export type Scorer = (task: ParsedTask, output: string) => Promise<Verdict>;

/** As in a log, 1 or more is right, and 0 or less is wrong. */
export function verdictFor(reward: number): Verdict {
  return reward > 0 && reward < 1 ? { correct: false, reward } : { correct: reward >= 1 };
}

export function markOf({ correct, reward }: Verdict): Mark {
  return reward ?? correct;
}

const FEEDBACK_CHARS = 4000;

type Matcher = (output: string, answer: string, question?: string) => Match;

export const MATCHERS: Record<"auto" | "exact" | "numeric" | "contains", Matcher> = {
  auto: (output, answer, question) =>
    isNumber(answer) ? matchNumber(output, answer, question) : matchText(output, answer),
  exact: (output, answer) => output.trim().normalize() === answer.trim().normalize(),
  numeric: matchNumber,
  contains: matchWords,
};

export function isMatcher(name: string): name is keyof typeof MATCHERS {
  return Object.hasOwn(MATCHERS, name);
}

export function matchScorer(name: keyof typeof MATCHERS): Scorer {
  return async ({ question, answer }, output) => {
    if (answer === undefined) return { correct: null };
    const match = MATCHERS[name](output, answer, question);
    return typeof match === "boolean" ? { correct: match } : { correct: false, ...match };
  };
}

/** The exit status is the verdict and what it prints is feedback, unless it prints a `reward`. */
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
    const { reward, feedback } = rewardIn(result.stdout.toString().trim());
    const isRewarded = reward !== undefined;
    const printed = isRewarded ? (asString(feedback) ?? "") : result.stdout;
    const said = visible(`${printed}${result.stderr}`).trim();
    return {
      ...(isRewarded ? verdictFor(reward) : { correct: result.status === 0 }),
      feedback: clipMiddle(said, FEEDBACK_CHARS) || undefined,
    };
  };
}

/** A scorer may log before or after its verdict. One that cannot be read must not pass for a success. */
function rewardIn(printed: string): { reward?: number; feedback?: unknown } {
  const candidates = [printed, ...printed.split("\n").reverse()];
  for (const { reward, feedback } of candidates.map((each) => asObject(parseIfJson(each))))
    if (typeof reward === "number") return { reward, feedback };
  if (!/^\s*\{[^{]*["']reward["']\s*:/m.test(printed)) return {};
  throw new AceError(
    "command-failed",
    `The score command printed a reward that is not a number in JSON, as in {"reward": 0.9}: ${clipMiddle(visible(printed), 200)}`,
  );
}
