import { clip, oneLine, stripEscapeCodes } from "../../text/plain.js";
import { meaningfulLines } from "../failures.js";
import type { BatchRun, FailedStep } from "./batch-run.js";

const FAULT = /\.\w{1,5}[:(]\d+|\berror\b|\bfail(?:ed)?\b|[✖✗×]/i;
const MOST = { calls: 200, linesOfACall: 20, shown: 6, chars: 200 };

/**
 * The few lines that best show what a check keeps finding. Each is the one whose words occur in the
 * most runs, not counting the words of those before it.
 */
export function commonFaults(
  failures: readonly { run: BatchRun; failure: FailedStep }[],
): { run: BatchRun; line: string }[] {
  const lines = failures.slice(0, MOST.calls).flatMap(({ run, failure }) =>
    meaningfulLines(stripEscapeCodes(failure.step.output ?? ""))
      .map((line) => clip(oneLine(line), MOST.chars))
      .filter((line) => FAULT.test(line))
      .slice(0, MOST.linesOfACall)
      .map((line) => ({ run, line, words: new Set(line.toLowerCase().match(/\p{L}{3,}/gu)) })),
  );
  const runsWith = new Map<string, Set<BatchRun>>();
  for (const { run, words } of lines)
    for (const word of words) runsWith.set(word, (runsWith.get(word) ?? new Set()).add(run));
  const weightOf = (words: Set<string>): number =>
    [...words].reduce((sum, word) => sum + Math.log(runsWith.get(word)?.size ?? 1), 0);
  const chosen: typeof lines = [];
  while (chosen.length < MOST.shown) {
    const [best] = lines
      .map((each) => ({ ...each, weight: weightOf(each.words) }))
      .sort((a, b) => b.weight - a.weight);
    if (!best || best.weight < 1) break;
    chosen.push(best);
    for (const word of best.words) runsWith.delete(word);
  }
  return chosen;
}
