import { summarise } from "../../render/changes.js";
import { counted, oneLine } from "../../text/plain.js";
import type { RefineReport } from "../../workflows/refine/refine.js";
import { describePublished } from "./branches.js";
import { DRY_RUN } from "./edit.js";
import { describeUsage } from "./learn.js";
import { describeOp } from "./ops.js";
import { indented, lines, paint } from "./style.js";

const MOST_SHOWN = 30;

export function describeRefinement(report: RefineReport): string[] {
  const { steps, contradictions, tokens, commits, branch, usage, dryRun, pullRequest } = report;
  const more = ({ length }: readonly unknown[]): string[] =>
    length > MOST_SHOWN ? [`  …and ${length - MOST_SHOWN} more, which --json lists.`] : [];
  const changes = steps
    .slice(0, MOST_SHOWN)
    .flatMap(({ ops, why }) => [
      ...ops.flatMap(describeOp),
      ...(ops[0]?.op === "remove" ? [paint.dim(`    ${why}`)] : []),
    ]);
  const clashes = contradictions
    .slice(0, MOST_SHOWN)
    .flatMap((pair) => ["", ...pair.map(({ id, text }) => indented(`[${id}] ${text}`, 2))]);
  const merges = steps.flatMap(({ ops }) => ops.filter(({ op }) => op !== "update"));
  const where =
    commits.length > 0 ? ` ${counted(commits.length, "commit")} on ${oneLine(branch)}.` : "";
  return lines(
    ...(steps.length > 0 ? [...changes, ...more(steps), ""] : []),
    ...(clashes.length > 0
      ? [
          paint.yellow("These seem to contradict each other, and were left for you:"),
          ...clashes,
          ...more(contradictions),
          "",
        ]
      : []),
    steps.length > 0
      ? `Refined: ${summarise(merges)}, from about ${tokens.before} tokens to ${tokens.after}.${where}`
      : "Nothing new to merge or prune.",
    usage.calls > 0 && describeUsage(usage),
    ...(pullRequest
      ? describePublished(pullRequest)
      : commits.length > 0
        ? ["`ace review` steps through what is pending."]
        : []),
    dryRun && DRY_RUN,
  );
}
