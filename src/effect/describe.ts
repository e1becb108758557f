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
  const kind = needs?.under === "holdout" ? "under a holdout" : "with it in the prompt";
  const more =
    needs &&
    `about ${needs.runs.toLocaleString("en")} more ${needs.runs === 1 ? "run" : "runs"} ${kind} would tell`;
  return [...known, more].filter(Boolean).join("; ");
}

/** Whether any run says anything of it. */
export function isMeasured({ runs, failure }: Figures): boolean {
  return runs > 0 || (failure?.before.runs ?? 0) > 0;
}

function describeFailure({ before, after }: BeforeAndAfter): string | undefined {
  const earlier = `failed in ${before.failed} of ${counted(before.runs, "run")}`;
  if (after.runs === 0) return before.runs > 0 ? `${earlier} without it` : undefined;
  return before.runs > 0
    ? `${earlier} before, ${after.failed} of ${after.runs} since`
    : `failed in ${after.failed} of ${counted(after.runs, "run")} that had it`;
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
