import { describePlace, describeSpan } from "../../playbook/seen.js";
import { type HintOptions, hint } from "../../system/hint.js";
import { counted, oneLine } from "../../text/plain.js";
import { type FailureReport, isOrdinary, type RecurringFailure } from "../../workflows/failures.js";
import { indented, lines, paint } from "./style.js";

const MOST_SHOWN = 20;

export function describeRecurring(
  { runs, failures }: FailureReport,
  { isRecord = false },
  asked: HintOptions = {},
): string[] {
  const where = `${counted(runs, "run")}${isRecord ? " on record" : ""}`;
  if (runs === 0)
    return [
      `There is no run to look at. Name a log, or try ${hint("failures --sessions", asked)}.`,
    ];
  if (failures.length === 0) return [`No call failed in ${where}.`];
  const telling = failures.filter((each) => !isOrdinary(each));
  const recurring = telling.filter((each) => each.runs > 1);
  const shown = (recurring.length > 0 ? recurring : telling).slice(0, MOST_SHOWN);
  const ordinary = failures.length - telling.length;
  const rest = lines(
    telling.length > shown.length && `${telling.length - shown.length} rarer`,
    ordinary > 0 && `${ordinary} from ordinary work, such as a red test or an edit that missed`,
  );
  return lines(
    ...shown.flatMap((failure) => [...describeFailure(failure), ""]),
    `In ${where}, ${counted(recurring.length, "failure")} came back.`,
    rest.length > 0 && `--json also lists ${rest.join(", and ")}.`,
  );
}

function describeFailure(failure: RecurringFailure): string[] {
  const { signature, runs, calls, first, last, example, at, fix, bullet, pending } = failure;
  const cover = bullet ?? (pending ? `${pending}, which waits for review` : "none");
  return lines(
    paint.bold(oneLine(signature.replace(/^shell: /, ""))),
    indented(`${counted(calls, "call")} in ${counted(runs, "run")}${describeSpan(first, last)}`, 2),
    paint.dim(indented(`example: ${oneLine(`${example} (${describePlace(at)})`)}`, 2)),
    fix && indented(`fix: ${oneLine(fix)}`, 2),
    indented(`bullet: ${oneLine(cover)}`, 2),
  );
}
