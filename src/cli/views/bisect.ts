import { type HintOptions, hint } from "../../system/hint.js";
import { shellWord } from "../../system/own-paths.js";
import { counted, oneLine } from "../../text/plain.js";
import type { BisectReport } from "../../workflows/bisect.js";
import { describeOp } from "./ops.js";
import { indented, paint, shortCommit } from "./style.js";

export function revertCommandFor({ revertTarget }: BisectReport, playbook?: string): string | null {
  return (
    revertTarget &&
    `ace revert ${shellWord(oneLine(revertTarget))}${playbook ? ` -p ${shellWord(playbook)}` : ""}`
  );
}

export function describeCulprit(
  { change, op, bullet, deltas, runs }: BisectReport,
  revert: string | null,
  asked: HintOptions = {},
): string[] {
  const source = change?.delta?.source;
  const origin = change
    ? `${paint.yellow(shortCommit(change.commit))} by ${oneLine(change.author)} on ${change.date.slice(0, 10)}${source ? `, from ${oneLine(source.name)}` : ""}`
    : "an edit that is not committed, or was made in a merge";
  const others = op.op !== "add" && change && change.ops.length > 1 && !revert?.includes(op.id);
  const remedy = revert
    ? [`To undo it${others ? ", with the rest of its delta" : ""}:`, `  ${paint.bold(revert)}`]
    : [
        change
          ? `That bullet has since been merged or removed. ${hint(`show ${oneLine(op.id)}`, asked)} tells where it went.`
          : "Undo it in the file.",
      ];
  return [
    `Among ${counted(deltas, "delta")}, in ${counted(runs, "run")}, the command first fails with this, from ${origin}:`,
    "",
    ...describeOp(op),
    ...(bullet && (op.op === "vote" || (op.op === "update" && !op.text))
      ? [indented(bullet.text, 4)]
      : []),
    "",
    ...remedy,
  ];
}
