import { type HintOptions, hint } from "../../system/hint.js";
import { counted, oneLine } from "../../text/plain.js";
import type { Comparison } from "../../workflows/measure/compare.js";
import type { EvalReport } from "../../workflows/measure/evaluate.js";
import { lines, paint } from "./style.js";

/** What changed, and then why that does or does not count. */
export function describeComparison(
  report: EvalReport,
  against: Comparison,
  asked: HintOptions = {},
): string[] {
  const { gained, lost, difference, differenceInterval, pValue, results } = against;
  if (results === report.results) return ["Both render the same, so the tasks were run once."];
  if (gained.length + lost.length === 0)
    return lines("No task flipped.", describeBullet(report, against, asked));
  const outcome =
    difference > 0 ? paint.green("A gain") : difference < 0 ? paint.red("A loss") : "Level";
  const size = differenceInterval
    ? `, for ${points(difference)} points (95% interval ${differenceInterval.map(points).join(" to ")}; `
    : " (";
  const p = pValue < 0.001 ? "p < 0.001" : `p = ${Number(pValue.toPrecision(2))}`;
  return lines(
    `${outcome}: ${counted(gained.length, "task")} gained and ${lost.length} lost${size}${p}).`,
    difference !== 0 && describeGrounds(report, against),
    describeBullet(report, against, asked),
  );
}

function points(share: number): string {
  return `${share > 0 ? "+" : ""}${Number((share * 100).toFixed(1))}`;
}

function describeGrounds({ trials, without }: EvalReport, against: Comparison): string {
  const { beyondNoise, repeats, reruns, difference } = against;
  const change = difference > 0 ? "gain" : "loss";
  if (beyondNoise) return `The ${change} is beyond noise.`;
  if (repeats) {
    const proof =
      reruns > 0
        ? `the tasks that changed scored the same in ${reruns} more runs`
        : `every task scored the same in all ${trials} trials`;
    return `The agent repeats itself exactly, so the ${change} is real: ${proof}.`;
  }
  const remedy = "More tasks, or more --trials, may tell.";
  if (repeats === null) return `It could be chance. ${remedy}`;
  const passes = difference < 0 && !without ? ", so it is no failure" : "";
  return `The agent's scores vary from run to run, and the ${change} is within that noise${passes}. ${remedy}`;
}

function describeBullet(
  { without }: EvalReport,
  { verdict }: Comparison,
  asked: HintOptions,
): string | false {
  if (!without) return false;
  const id = oneLine(without);
  return {
    gain: `${id} helps on these tasks.`,
    loss: `${id} harms on these tasks. ${hint(`revert ${id}`, asked)} takes it out.`,
    level: `${id} made no difference to the score on these tasks.`,
    unclear: `These tasks do not show whether ${id} helps.`,
  }[verdict];
}
