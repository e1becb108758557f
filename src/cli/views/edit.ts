import { type Bullet, hasFlag } from "../../playbook/bullet.js";
import { describeRemains } from "../../store/remains.js";
import type { Setup } from "../../store/setup.js";
import { oneLine } from "../../text/plain.js";
import type { EditReport } from "../../workflows/edit.js";
import type { RevertReport } from "../../workflows/revert.js";
import { describeOp } from "./ops.js";
import { indented, paint, shortCommit } from "./style.js";

export const DRY_RUN = "Dry run: nothing was changed.";

function describeCommit(commit: string | null): string {
  return commit ? `Committed ${shortCommit(commit)}.` : DRY_RUN;
}

export function describeSetup(setup: Setup | null): string[] {
  if (!setup || setup.files.length === 0) return [];
  const files = oneLine(setup.files.join(", "));
  return [
    setup.commit ? `Set up ${files} in ${shortCommit(setup.commit)}.` : `Would set up ${files}.`,
  ];
}

function describeOpposite(opposite: Bullet): string[] {
  const id = oneLine(opposite.id);
  const outcome = hasFlag(opposite, "held")
    ? "which ace had learned. That one is now held, for `ace review`"
    : `and both are rendered. \`ace revert ${id}\` takes that one out`;
  return [paint.yellow(`It says the opposite of [${id}], ${outcome}:`), indented(opposite.text, 4)];
}

export function describeEdit({ bullet, ops, commit, setup, opposites = [] }: EditReport): string[] {
  const clashes = opposites.flatMap(describeOpposite);
  if (ops.length === 0) return [`The playbook says this already, as [${bullet.id}].`, ...clashes];
  const totals =
    ops[0]?.op === "vote" ? ` It is at helpful=${bullet.helpful} harmful=${bullet.harmful}.` : "";
  return [
    ...describeSetup(setup),
    ...ops.flatMap(describeOp),
    ...clashes,
    describeCommit(commit) + (commit ? totals : ""),
  ];
}

export function describeRevert({ ops, commits, notes, remains }: RevertReport): string[] {
  if (ops.length + commits.length === 0)
    return [...notes.map(oneLine), "There is nothing left to undo.", ...describeRemains(remains)];
  const rejects = ops.some((op) => op.op === "remove" && op.reason === "reject");
  const ending =
    commits.length > 0
      ? `Committed ${commits.map(shortCommit).join(", ")}.${rejects ? " What is rejected is not learned again." : ""}`
      : DRY_RUN;
  return [...ops.flatMap(describeOp), ...notes.map(oneLine), ending, ...describeRemains(remains)];
}
