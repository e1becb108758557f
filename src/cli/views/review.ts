import { isRejection } from "../../playbook/invert.js";
import { describeVote } from "../../playbook/ops.js";
import { describeRemains } from "../../store/remains.js";
import { counted, oneLine } from "../../text/plain.js";
import { adviceOn, type ReviewItem } from "../../workflows/review/items.js";
import type { ReviewReport } from "../../workflows/review/report.js";
import { describePublished } from "./branches.js";
import { describeOp } from "./ops.js";
import { indented, lines, paint } from "./style.js";

export const NOTHING_WAITS = "Nothing is waiting for review.";
const MOST_IDS_SHOWN = 30;

function listed(ids: readonly string[]): string {
  const more = ids.length - MOST_IDS_SHOWN;
  const shown = ids.slice(0, MOST_IDS_SHOWN).join(", ");
  return more > 0 ? `${shown} and ${more} more` : shown;
}

export function describeItem(item: ReviewItem): string[] {
  const { id, branch, bullet, held, ops, deltas } = item;
  const advice = adviceOn(item);
  const sources = [...new Set(deltas.flatMap(({ source, note }) => source?.name ?? note ?? []))];
  const from =
    sources.length > 0
      ? `: ${sources.slice(0, 3).join(", ")}${sources.length > 3 ? ", …" : ""}`
      : "";
  const votes = ops.filter((op) => op.op === "vote");
  const total = describeVote({
    helpful: votes.reduce((sum, op) => sum + op.helpful, 0),
    harmful: votes.reduce((sum, op) => sum + op.harmful, 0),
  });
  const others = ops.filter(({ op }) => op !== "vote");
  const showsText = others.some((op) => "text" in op && op.text === bullet?.text);
  return lines(
    paint.dim(oneLine(`${branch ?? (held ? "held" : "voted down")}${from}`)),
    ...(bullet && !showsText
      ? [`  ${paint.bold(`[${oneLine(id)}]`)}`, indented(bullet.text, 4)]
      : []),
    ...others.flatMap(describeOp),
    total !== "" && `  ${paint.cyan("votes")} ${total}`,
    deltas.some(({ unreviewed }) => unreviewed) &&
      paint.dim("  It is not pushed until you accept it."),
    deltas.some(({ kind }) => kind === "revert") &&
      ops.some(isRejection) &&
      paint.yellow(
        "  A person proposes to take it out for good. Rejecting leaves things as they are.",
      ),
    advice && paint.yellow(`  ${oneLine(advice)}`),
  );
}

export function describeReview(report: ReviewReport): string[] {
  const { accepted, rejected, waiting, branch, pullRequests, remains } = report;
  if (accepted.length + rejected.length === 0)
    return [
      waiting > 0
        ? `Nothing was decided. ${counted(waiting, "item")} still waiting.`
        : NOTHING_WAITS,
    ];
  return lines(
    accepted.length > 0 && oneLine(`Accepted on ${branch}: ${listed(accepted)}`),
    rejected.length > 0 && oneLine(`Rejected: ${listed(rejected)}`),
    waiting > 0 ? `${counted(waiting, "item")} still waiting.` : "Nothing else is waiting.",
    accepted.length > 0 &&
      pullRequests.length > 0 &&
      "What is accepted stays pending until the request is merged.",
    ...pullRequests.flatMap(describePublished),
    ...describeRemains(remains),
  );
}
