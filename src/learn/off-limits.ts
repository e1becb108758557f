import { shareIn, terms, words } from "../text/words.js";
import type { Step, Trajectory } from "../trajectory/trajectory.js";
import { DENIAL, ends, RED_CHECK, TRANSIENT, wasCancelled } from "./failures.js";
import type { Passage, Quoted } from "./quotes.js";
import { commandsOf } from "./rules/shell.js";

const WAY_ROUND =
  /\b(?:instead|bypass|work ?around|get (?:a)?round|circumvent|sudo|fall ?back|alternative|use|try)\b/i;
const BLOCKED = /\b(?:is|are|was|gets?|being) (?:blocked|denied|forbidden)\b/i;
const COPING =
  /\b(?:sleep|wait|retry|retries|back ?off|unreliable|flaky|avoid|do not use|don't use|instead|rather than|switch to)\b/i;
const CALLS_AFTER_FAULT = 3;
const DENIED = "it comes from a denial, and ace learns no way round those";
const PASSING = "it comes from a fault that will pass";

/** Why a lesson must not be learned, if it comes from a denial or from a fault that will pass. */
export function whyOffLimits(
  text: string,
  { quote, sources }: Quoted,
  trajectory: Trajectory,
): string | undefined {
  // What the user asks for stands, even when it is about a time-out or a permission.
  const isUsersWish =
    sources.some(({ byUser }) => byUser) &&
    shareIn(new Set(terms(text)), new Set(terms(quote))) >= 0.5;
  if (isUsersWish) return undefined;
  // A test that expected a 200 and got a 401 was not denied anything.
  const shows = (pattern: RegExp, output = ""): boolean =>
    output.length < 1000 && pattern.test(output) && !RED_CHECK.test(output);
  const about = (pattern: RegExp): boolean =>
    shows(pattern, quote) || sources.every(({ failure }) => shows(pattern, failure));
  // A lesson's own words count only beside a log that holds such a failure.
  const failures = trajectory.steps.flatMap((step) =>
    step.type === "tool" ? ends(step.output) : [],
  );
  const met = (pattern: RegExp): boolean => failures.some((output) => pattern.test(output));
  const speaksOfDenial = (DENIAL.test(text) || BLOCKED.test(text)) && WAY_ROUND.test(text);
  if (about(DENIAL) || (speaksOfDenial && met(DENIAL))) return DENIED;
  if (about(TRANSIENT) || (TRANSIENT.test(text) && COPING.test(text) && met(TRANSIENT)))
    return PASSING;
  if (sources.every(({ failure }) => wasCancelled(failure)))
    return "it comes from a call that was cancelled, and never ran";
  return whyWayRound(text, sources, trajectory);
}

/** A lesson can avoid quoting a denial or an outage by quoting what the agent did about it. */
function whyWayRound(
  text: string,
  sources: readonly Passage[],
  { steps }: Trajectory,
): string | undefined {
  const calls = steps.filter((step) => step.type === "tool");
  const named = new Set(words(text));
  const copes = COPING.test(text);
  for (const [at, call] of calls.entries()) {
    if (!call.failed) continue;
    const reply: Step[] = calls.slice(at + 1, at + 1 + CALLS_AFTER_FAULT);
    if (!sources.every(({ step }) => step && reply.includes(step))) continue;
    const namesIt = words(commandsOf(call)[0]?.words[0] ?? call.name).every((word) =>
      named.has(word),
    );
    if (DENIAL.test(ends(call.output)) && namesIt && (copes || WAY_ROUND.test(text))) return DENIED;
    if (TRANSIENT.test(ends(call.output)) && copes) return PASSING;
  }
  return undefined;
}
