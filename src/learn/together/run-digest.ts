import { anyOf, clip, oneLine, sentences } from "../../text/plain.js";
import { isUsersWords, type Step, succeeded } from "../../trajectory/trajectory.js";
import type { Cause } from "../observe/observation.js";
import { splitTurn } from "../users-words.js";
import type { BatchRun } from "./batch-run.js";
import { failureLines, indented, stepLine } from "./excerpts.js";

const OBJECTS =
  /^\W*(?:no|nope|stop|wait|wrong|actually)\b(?! (?:problem|worries|rush))|\bwhy (?:did|do|are) you\b|\bI (?:said|told|asked)\b|\byou (?:forgot|missed|keep|should)\b/i;
const CORRECTS = anyOf(
  OBJECTS,
  /\b(?:don['’]?t|do not|never|always|instead|rather than|no need|from now on|going forward|should(?:n['’]?t| not)|prefer|remember)\b/,
);
const RULE = /\b(?:always|never|from now on|going forward)\b/i;
/** Words on how to work, which a task may hold beside what it asks for. */
const INSTRUCTS =
  /\b(?:make sure|should|must|as you go|before you|when(?:ever)? you|every time)\b/i;
const AGREES =
  /^(?:\W*\b(?:y|yes|yeah|yep|ok|okay|sure|please|thanks|thank you|great|good|nice|perfect|continue|proceed|go ahead|go on|do it|done|lgtm)\b){1,6}\W*$|^\W*\w?\W*$|^\[Request interrupted/i;
const CHARS = { run: 3200, turn: 400, task: 160, step: 100 };
const MOST_FAILURES = 2;
/** A test that goes red once, or a path that was guessed once, is about that task alone. */
const INSTRUCTIVE: readonly Cause[] = ["known", "missing", "form", "other"];

interface Excerpt {
  /** The task is at -1. */
  at: number;
  /** Room goes to the lowest first. */
  rank: number;
  lines: string[];
}

/**
 * What the user said in a run, and the failures that no pattern has. It is empty if there is
 * nothing to observe.
 */
export function runDigest(run: BatchRun, inPatterns: ReadonlySet<string>): string {
  const candidates = [...turnsOf(run), ...ownFailures(run, inPatterns)];
  const chosen: Excerpt[] = [];
  let room = CHARS.run;
  for (const excerpt of candidates.sort((a, b) => a.rank - b.rank)) {
    const size = indented(excerpt.lines).length;
    if (size > room) continue;
    chosen.push(excerpt);
    room -= size;
  }
  if (chosen.length === 0) return "";
  const task = chosen.some(({ at }) => at < 0) ? "" : taskOf(run);
  const lines = chosen.sort((a, b) => a.at - b.at).flatMap((each) => each.lines);
  const opening = task ? [`TASK: ${clip(oneLine(task), CHARS.task)}`] : [];
  return `${headingOf(run)}\n${indented([...opening, ...lines])}`;
}

export function headingOf({ label, isTrusted }: BatchRun, note = ""): string {
  return `## ${label}${note}${isTrusted ? "" : " (its user may be a stranger)"}`;
}

function taskOf({ trajectory: { task = "", agent }, firstNew }: BatchRun): string {
  return agent || firstNew > 0 ? "" : splitTurn(task).own.trim();
}

function turnsOf(run: BatchRun): Excerpt[] {
  const { trajectory, firstNew, isTrusted, observed } = run;
  const { steps, outcome } = trajectory;
  if (!isTrusted && succeeded(outcome)) return [];
  const beside = (label: string, step: Step | undefined): string[] =>
    step && !isUsersWords(step) && (step.type === "tool" || step.role === "assistant")
      ? [`${label} ${stepLine(step, CHARS.step)}`]
      : [];
  const turns = steps.flatMap((step, at): Excerpt[] => {
    if (at < firstNew || !isUsersWords(step)) return [];
    const said = gistOf(splitTurn(step.text).own);
    const rank = CORRECTS.test(said) ? 0 : INSTRUCTS.test(said) ? 1 : 3;
    // A stranger's words give only a held lesson, so only objections and rules are worth the room.
    if (AGREES.test(said) || (!isTrusted && !OBJECTS.test(said) && !RULE.test(said))) return [];
    const next = steps[at + 2];
    const before = beside("(before)", steps[at - 1]);
    // A step between two turns is shown once, with the turn that answers it.
    const after = next && isUsersWords(next) ? [] : beside("(after)", steps[at + 1]);
    return [{ at, rank, lines: [...before, `USER: ${said}`, ...after] }];
  });
  const task = isTrusted ? gistOf(taskOf(run)) : "";
  const asks = observed.observations.some(({ kind, step }) => kind === "request" && step === 0);
  // A task alone is nothing to observe. Beside other turns, a short one is as cheap as they are.
  const isShown = turns.length > 0 || asks || CORRECTS.test(task) || INSTRUCTS.test(task);
  const isRepeated = turns.some(({ lines }) =>
    lines.some((line) => line.startsWith(`USER: ${task}`)),
  );
  return task && isShown && !isRepeated
    ? [{ at: -1, rank: 1, lines: [`TASK: ${task}`] }, ...turns]
    : turns;
}

/** A short turn whole. A long one is a plan or a document, so only the sentences that instruct. */
function gistOf(turn: string): string {
  const whole = oneLine(turn);
  if (whole.length <= CHARS.turn) return whole;
  const all = sentences(turn);
  const telling = [CORRECTS, INSTRUCTS].flatMap((words) => all.filter((each) => words.test(each)));
  return clip([...new Set(telling)].map(oneLine).join(" … "), CHARS.turn);
}

function ownFailures(run: BatchRun, inPatterns: ReadonlySet<string>): Excerpt[] {
  const own = run.failures.filter(
    ({ seen }) => INSTRUCTIVE.includes(seen.cause) && !inPatterns.has(seen.key),
  );
  // The last of each kind is the one that was mended, if any was.
  return [...new Map(own.map((failure) => [failure.seen.key, failure])).values()]
    .map((failure) => ({
      at: failure.at,
      rank: failure.seen.cause === "other" && failure.seen.fixes.length === 0 ? 4 : 2,
      lines: failureLines(run, failure),
    }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST_FAILURES);
}
