import { diffWordsWithSpace } from "diff";
import type { Op } from "../../playbook/delta.js";
import { describeMarks, describeVote } from "../../playbook/ops.js";
import { describeFlags } from "../../playbook/scope.js";
import { describeSeen } from "../../playbook/seen.js";
import { oneLine, visible } from "../../text/plain.js";
import { indented, paint } from "./style.js";

/** Marks changed words as `git diff --word-diff` does, so that they show without colour too. */
function wordChanges(before: string, after: string): string {
  return diffWordsWithSpace(visible(before), visible(after))
    .map(({ value, added, removed }) =>
      added ? paint.green(`{+${value}+}`) : removed ? paint.red(`[-${value}-]`) : value,
    )
    .join("");
}

export function describeOp(op: Op): string[] {
  const evidence =
    "evidence" in op && op.evidence ? [paint.dim(indented(`evidence: ${op.evidence}`, 4))] : [];
  const seen = describeSeen(op);
  return [...linesOf(op), ...(seen ? [paint.dim(indented(seen, 4))] : []), ...evidence];
}

function linesOf(op: Op): string[] {
  const id = `[${oneLine(op.id)}]`;
  switch (op.op) {
    case "add": {
      const marks = [
        op.section,
        ...describeFlags(op.flags),
        ...(op.tags ?? []).map((tag) => `#${tag}`),
      ];
      return [
        `  ${paint.green(`+ ${id}`)} ${paint.dim(oneLine(marks.join(", ")))}`,
        indented(op.text, 4),
      ];
    }
    case "vote":
      return [
        `  ${(op.harmful > 0 ? paint.red : paint.cyan)(`${op.harmful > op.helpful ? "↓" : "↑"} ${id}`)} ${describeVote(op)}`,
      ];
    case "remove":
      return [
        `  ${paint.red(`- ${id}`)} ${paint.dim(op.reason === "prune" ? "pruned" : "rejected")}`,
        indented(op.bullet.text, 4),
      ];
    case "merge":
      return [
        `  ${paint.yellow(`> ${id}`)} takes in`,
        ...op.bullets.map((bullet) => indented(`[${bullet.id}] ${bullet.text}`, 4)),
      ];
    case "update": {
      const marks = describeMarks(op).map(oneLine);
      const text =
        op.text === undefined
          ? []
          : [wordChanges(op.before.text ?? "", op.text).replace(/^/gm, "    ")];
      return [`  ${paint.yellow(`~ ${id}`)} ${marks.join("; ") || paint.dim("reworded")}`, ...text];
    }
  }
}
