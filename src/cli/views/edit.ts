import { type Bullet, hasFlag } from "../../playbook/bullet.js";
import type { Op } from "../../playbook/delta.js";
import { describeRemains } from "../../store/remains.js";
import type { Setup } from "../../store/setup.js";
import { type HintOptions, hint } from "../../system/hint.js";
import { oneLine } from "../../text/plain.js";
import type { ChangeOptions, Delivered } from "../../workflows/change-target.js";
import type { EditReport } from "../../workflows/edit.js";
import type { RevertReport } from "../../workflows/revert.js";
import { describePublished } from "./branches.js";
import { describeOp } from "./ops.js";
import { indented, lines, paint, shortCommit } from "./style.js";

export const DRY_RUN = "Dry run: nothing was changed.";

export function describeSetup(setup: Setup | null): string[] {
  if (!setup || setup.files.length === 0) return [];
  const files = oneLine(setup.files.join(", "));
  return [
    setup.commit ? `Set up ${files} in ${shortCommit(setup.commit)}.` : `Would set up ${files}.`,
  ];
}

type Asked = HintOptions & ChangeOptions;

const isProposal = ({ review, onto, pr }: Asked): boolean => Boolean(review || onto || pr);

/** What became of a proposal, and what comes next. */
export function describeDelivery(
  { branch, pullRequest }: Delivered,
  isCommitted: boolean,
  asked: Asked,
): string[] {
  if (pullRequest) return describePublished(pullRequest);
  return lines(
    isCommitted &&
      isProposal(asked) &&
      `It waits on ${oneLine(branch)}. ${hint("review", asked)} decides it, and ${hint("sync --pr", asked)} opens a pull request.`,
  );
}

/** The list that comes before a push has shown the rest. */
function notListedYet(ops: readonly Op[], { pullRequest }: Delivered): string[] {
  const keyOf = ({ op, id }: Op): string => `${op} ${id}`;
  const listed = new Set(pullRequest?.ops.filter(({ op }) => op !== "vote").map(keyOf));
  return ops.filter((op) => !listed.has(keyOf(op))).flatMap(describeOp);
}

function describeOpposite(opposite: Bullet, asked: Asked): string[] {
  const id = oneLine(opposite.id);
  const outcome = hasFlag(opposite, "held")
    ? `which ace had learned. That one is now held, for ${hint("review", asked)}`
    : hasFlag(opposite, "deprecated")
      ? "which ace had learned. The proposal retires that one"
      : `and both are rendered. ${hint(`revert ${id}`, asked)} takes that one out`;
  return [paint.yellow(`It says the opposite of [${id}], ${outcome}:`), indented(opposite.text, 4)];
}

function describeCommits(commits: readonly string[], { dryRun }: Asked): string {
  if (commits.length > 0) return `Committed ${commits.map(shortCommit).join(", ")}.`;
  return dryRun ? DRY_RUN : "The remote had this change already.";
}

export function describeEdit(report: EditReport, asked: Asked = {}): string[] {
  const { bullet, ops, commit, setup, opposites = [], remains = [] } = report;
  const clashes = opposites.flatMap((each) => describeOpposite(each, asked));
  const delivery = describeDelivery(report, commit !== null, asked);
  if (ops.length === 0) {
    const where = isProposal(asked) ? ` on ${oneLine(report.branch)}` : "";
    return [`The playbook${where} says this already, as [${bullet.id}].`, ...clashes, ...delivery];
  }
  const totals =
    ops[0]?.op === "vote" ? ` It is at helpful=${bullet.helpful} harmful=${bullet.harmful}.` : "";
  return [
    ...describeSetup(setup),
    ...notListedYet(ops, report),
    ...clashes,
    describeCommits(commit ? [commit] : [], asked) + (commit ? totals : ""),
    ...delivery,
    ...describeRemains(remains),
  ];
}

/** For `ace edit`, after which a person expects to see the bullet in the prompt. */
export function describeBulletEdit(report: EditReport, asked: Asked = {}): string[] {
  const { bullet, ops, hidden } = report;
  const id = oneLine(bullet.id);
  if (ops.length === 0) return [`[${id}] is unchanged.`, ...describeDelivery(report, false, asked)];
  const why = {
    held: `held, so it is not rendered. ${hint(`review --accept ${id}`, asked)} changes that.`,
    deprecated: `deprecated, so it is not rendered. To add its text with ${hint("add", asked)} changes that.`,
    harmful: `voted down, so it is not rendered. ${hint(`vote ${id} helpful`, asked)} counts in its favour.`,
  };
  return lines(...describeEdit(report, asked), hidden && paint.yellow(`It is ${why[hidden]}`));
}

export function describeRevert(report: RevertReport, asked: Asked = {}): string[] {
  const { ops, commits, notes, remains } = report;
  const after = [
    ...describeDelivery(report, commits.length > 0, asked),
    ...describeRemains(remains),
  ];
  if (ops.length + commits.length === 0)
    return [...notes.map(oneLine), "There is nothing left to undo.", ...after];
  const rejects =
    commits.length > 0 && ops.some((op) => op.op === "remove" && op.reason === "reject");
  const lasts = isProposal(asked)
    ? " Once that is accepted, what it rejects is not learned again."
    : " What is rejected is not learned again.";
  const ending = describeCommits(commits, asked) + (rejects ? lasts : "");
  return [...notListedYet(ops, report), ...notes.map(oneLine), ending, ...after];
}
