import { summarise } from "../../render/changes.js";
import { type HintOptions, hint } from "../../system/hint.js";
import { counted, oneLine } from "../../text/plain.js";
import type { RefineReport } from "../../workflows/refine/refine.js";
import { describePublished } from "./branches.js";
import { DRY_RUN } from "./edit.js";
import { describeUsage } from "./learn.js";
import { describeUnlessListed, isListed } from "./listed.js";
import { indented, lines, paint } from "./style.js";

const MOST_SHOWN = 30;

export function describeRefinement(report: RefineReport, asked: HintOptions = {}): string[] {
  const { steps, contradictions, tokens, commits, branch, usage, dryRun, pullRequest } = report;
  const more = ({ length }: readonly unknown[]): string[] =>
    length > MOST_SHOWN ? [`  …and ${length - MOST_SHOWN} more, which --json lists.`] : [];
  // Of a merge there is no more to say than the push has listed.
  const untold = steps.filter(({ ops }) => ops[0]?.op !== "merge" || !ops.every(isListed));
  const changes = untold
    .slice(0, MOST_SHOWN)
    .flatMap(({ ops, why }) => [
      ...ops.flatMap(describeUnlessListed),
      ...(ops[0]?.op === "merge" ? [] : [paint.dim(indented(why, 4))]),
    ]);
  const clashes = contradictions
    .slice(0, MOST_SHOWN)
    .flatMap((pair) => ["", ...pair.map(({ id, text }) => indented(`[${id}] ${text}`, 2))]);
  const proposed = steps.flatMap(({ ops }) => ops.slice(0, 1));
  const { toReword } = report;
  const ignored = toReword
    .slice(0, MOST_SHOWN)
    .flatMap(({ id, text, reason, problem }) => [
      indented(`[${id}] ${text}`, 2),
      paint.dim(indented(reason, 4)),
      ...(problem ? [paint.dim(indented(`Not reworded: ${problem}.`, 4))] : []),
    ]);
  const where =
    commits.length > 0 ? ` ${counted(commits.length, "commit")} on ${oneLine(branch)}.` : "";
  return lines(
    ...(steps.length > 0 ? [...changes, ...more(untold), ""] : []),
    ...(clashes.length > 0
      ? [
          paint.yellow("These seem to contradict each other, and were left for you:"),
          ...clashes,
          ...more(contradictions),
          "",
        ]
      : []),
    ...(ignored.length > 0
      ? [
          paint.yellow("Agents ignore these, so they are left for you to reword:"),
          ...ignored,
          ...more(toReword),
          "",
        ]
      : []),
    steps.length > 0
      ? `Refined: ${summarise(proposed)}, from about ${tokens.before} tokens to ${tokens.after}.${where}`
      : "Nothing new to merge or prune.",
    usage.calls > 0 && describeUsage(usage),
    ...(pullRequest
      ? describePublished(pullRequest)
      : commits.length > 0
        ? [`${hint("review", asked)} steps through what is pending.`]
        : []),
    dryRun && DRY_RUN,
  );
}
