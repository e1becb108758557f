import { anyOf, escapeRegExp, sentences } from "../../text/plain.js";
import { isUsersWords, type Step, type ToolStep } from "../../trajectory/trajectory.js";
import { isOffLimits, wasCancelled } from "../failures.js";
import type { RunToReflect } from "../lesson.js";
import { splitTurn } from "../users-words.js";
import { names } from "./wrong-form.js";

/** A failed call, and the calls that its agent made next. */
export interface FailedCall {
  failure: ToolStep;
  next: ToolStep[];
  /** Whether a step is one that has not taught before. */
  isNew(step: ToolStep): boolean;
  /**
   * Whether the user may have objected to this fix, or allowed it only once. `words` are what it
   * added. With `surely`, a turn that only speaks of "that" is not taken for an objection.
   */
  isUnwanted(fix: ToolStep, words: readonly string[], surely?: boolean): boolean;
}

// Further on, the agent has usually moved to something else.
const CALLS_TO_FOLLOW = 5;
const STEPS_TO_FOLLOW = 40;
const STEPS_TO_OBJECT = 12;

export const ONLY_ONCE = anyOf(
  /\b(?:just|only) (?:for )?(?:this )?once\b|\bthis (?:one )?(?:time|once)\b|\bone[- ](?:off|time)\b|\bas an exception\b|\btemporar(?:y|ily)\b/,
  /\b(?:just|only) for (?:this|today|now)\b|\bfor (?:now|today)\b|\bfor this (?:task|session|run|pr|ticket|branch) only\b|\bmake (?:it |that |this )?a habit\b/,
);
const NEGATIVE = /\b(?:no|not|never|don'?t|stop|avoid|shouldn'?t|can'?t|wrong|banned|forbidden)\b/i;
const OBJECTION = anyOf(
  /^\W*(?:no|nope|stop|wait|whoa|ugh|hey|wrong)\b(?! (?:problem|worries|need|rush))|\b(?:never|don'?t|do not|shouldn'?t|should not|must not)(?: ever)? (?:do|run|use|have|touch|install|add|pass)\b/,
  /\b(?:undo|revert|roll back|put it back)\b|\bwhy (?:did|would) you\b|\bnot (?:what|how) (?:I|we)\b|\bnot (?:ok|okay|allowed|acceptable)\b|\byou (?:just )?(?:broke|wiped|deleted|messed)\b|\bwe (?:don'?t|do not|never)\b/,
);
// No list has every way to object. So a turn that speaks of what was done must be known to be content.
const SPEAKS_OF_IT = /\b(?:that|those|you|your)\b/i;
const MOVES_ON =
  /^\W*(?:thanks|thank you|good|great|nice|perfect|cool|ok|okay|yes|yep|right|fine|lgtm|looks|that(?:'s| is)? (?:work|look|did|great|good|fine|it\b|right)\w*|now|next|also|and|then|please|let'?s|(?:can|could|would|will) you|add|fix|run|write|make|update|commit|push|create|open|show|check|continue|go|always|from now on)\b/i;

type RunSoFar = Pick<RunToReflect, "trajectory" | "firstNew">;

/** Every failure that may teach: not a denial, not one that will pass, and not a cancelled call. */
export function attemptsIn(run: RunSoFar): FailedCall[] {
  const attemptAt = attemptsAt(run, CALLS_TO_FOLLOW);
  return run.trajectory.steps.flatMap((step, at) =>
    step.type === "tool" && step.failed && !isOffLimits(step.output) ? attemptAt(step, at) : [],
  );
}

/** Gives a failed step, whose place is `at`, with the calls that followed it. */
export function attemptsAt(
  { trajectory: { steps, task }, firstNew }: RunSoFar,
  callsToFollow: number,
): (failure: ToolStep, at: number) => FailedCall {
  let refusals: string[] | undefined;
  const forbids = (words: readonly string[]): boolean => {
    refusals ??= [splitTurn(task ?? "").own, ...saidIn(steps)]
      .flatMap(sentences)
      .flatMap((sentence) => sentence.split(NEGATIVE).slice(1))
      .map((rest) => rest.split(/[,;:—]/, 1)[0] ?? "");
    const named = words.map(
      (word) => new RegExp(`(?<![\\w-])${escapeRegExp(word)}(?![\\w-])`, "i"),
    );
    return refusals.some((refusal) => named.some((pattern) => pattern.test(refusal)));
  };
  return (failure, at) => {
    const following = steps.slice(at + 1, at + STEPS_TO_FOLLOW);
    const next = following
      .filter((step): step is ToolStep => step.type === "tool" && step.agent === failure.agent)
      .filter(({ output }) => !wasCancelled(output))
      .slice(0, callsToFollow);
    // What works after a denial may be the way round it.
    const denied = next.findIndex((step) => step.failed && isOffLimits(step.output));
    const isUnwanted = (fix: ToolStep, words: readonly string[], surely = false): boolean => {
      const place = at + 1 + following.indexOf(fix);
      const before = saidIn(steps.slice(Math.max(0, at - 2), place));
      const after = saidIn(steps.slice(place, place + STEPS_TO_OBJECT)).slice(0, 1);
      return (
        [...before, ...after].some((said) => ONLY_ONCE.test(said)) ||
        after.some((said) => mayObject(said, words, surely)) ||
        forbids(words)
      );
    };
    const isNew = (step: ToolStep): boolean => steps.indexOf(step, at) >= firstNew;
    return { failure, next: denied < 0 ? next : next.slice(0, denied), isNew, isUnwanted };
  };
}

function mayObject(said: string, words: readonly string[], surely: boolean): boolean {
  const isAboutFix =
    (!surely && SPEAKS_OF_IT.test(said)) || words.some((word) => names(said, word));
  // An objection opens its turn. Further down are new tasks, which have their own "don't".
  return (
    OBJECTION.test(surely ? (sentences(said)[0] ?? "") : said) ||
    (isAboutFix && !MOVES_ON.test(said))
  );
}

function saidIn(steps: readonly Step[]): string[] {
  return steps.flatMap((step) => (isUsersWords(step) ? splitTurn(step.text).own : []));
}
