import { counted } from "../text/plain.js";
import type { BeforeAndAfter, BulletEffect, HoldoutResult } from "./bullet-effect.js";

type Figures = Omit<BulletEffect, "summary">;

export const NO_EXPERIMENT =
  "Before and after is no experiment: anything else that changed meanwhile counts too. A holdout is one: see `ace render --holdout`.";

/** The evidence for a verdict, in one line. It has no text of a log. */
export function describeEffect({ verdict, runs, failure, holdout, needs }: Figures): string {
  if (holdout && (verdict === "helps" || verdict === "harms")) return describeHoldout(holdout);
  const counts = failure && describeFailure(failure);
  if (verdict !== "unknown") return counts ?? "";
  const known = [counts, holdout && describeHoldout(holdout)].filter(Boolean);
  if (runs === 0) known.push("no run is known to have had it");
  else if (known.length === 0) known.push(`${counted(runs, "run")} had it`);
  return [...known, needs && describeNeeds(needs, failure !== null)].filter(Boolean).join("; ");
}

function describeNeeds(
  { runs, under, keys }: NonNullable<Figures["needs"]>,
  hasFailure: boolean,
): string {
  const [count, unit] = keys ? [keys, "key"] : [runs, "run"];
  const holdout = hasFailure ? "under a holdout" : "with an outcome, under a holdout,";
  const kind = under === "holdout" ? holdout : "with it in the prompt";
  return `about ${count.toLocaleString("en")} more ${unit}${count === 1 ? "" : "s"} ${kind} would tell`;
}

/** Whether any run says anything of it. */
export function isMeasured({ runs, failure }: Figures): boolean {
  return runs > 0 || (failure?.before.runs ?? 0) > 0;
}

function describeFailure(failure: BeforeAndAfter): string | undefined {
  const { before, after, lately, endedEarlier } = failure;
  const earlier = `failed in ${before.failed} of ${counted(before.runs, "run")}`;
  const ended = endedEarlier ? ", but had stopped already" : "";
  if (after.runs === 0) return before.runs > 0 ? `${earlier} without it${ended}` : undefined;
  const isBack =
    lately.failed > 1 && lately.failed / lately.runs >= (2 * after.failed) / after.runs;
  const back = isBack ? `, and in ${lately.failed} of the last ${lately.runs}` : "";
  return before.runs > 0
    ? `${earlier} before, ${after.failed} of ${after.runs} since${back || ended}`
    : `failed in ${after.failed} of ${counted(after.runs, "run")} that had it${back}`;
}

function describeHoldout({ measure, interval, ...sides }: HoldoutResult): string {
  const [had, lacked] = [sides.with, sides.without].map(({ mean, runs, keys }) => {
    const shared = keys < runs ? ` (${counted(keys, "key")})` : "";
    return `${Math.round(100 * mean)}% ${measure === "outcome" ? "in" : "of"} ${counted(runs, "run")}${shared}`;
  });
  const [low, high] = interval.map((end) => `${end > 0 ? "+" : ""}${Math.round(100 * end)}`);
  const what = measure === "outcome" ? "scored" : "failed in";
  return `${what} ${had} with it, ${lacked} without (${low} to ${high} points)`;
}
