import { whyHidden } from "../playbook/bullet.js";
import { renderBullet } from "../render/render.js";
import { findingsUpTo, scoresToShow } from "../statistics/differences.js";
import { countTokens } from "../text/tokens.js";
import { runsToShowStop } from "./before-and-after.js";
import type { BulletEffect, EffectVerdict, FailedRuns, HoldoutResult } from "./bullet-effect.js";
import { describeEffect } from "./describe.js";
import { type BulletEvidence, type EffectFacts, evidenceFor } from "./evidence.js";

/** Of each kind of finding, this share may be false, which makes one in twenty for the two. */
const FALSE_FINDINGS = 0.025;
const RUNS_TO_GO_ON = 3;
const COMMON = 0.1;
const USUAL_HOLDOUT = 0.2;
/** The effects that a holdout can look for, each when it has ruled out the one before. */
const SIZES = [0.15, 0.05, 0.02];

/** What each bullet has done, in the playbook's order. */
export function effectsOf(facts: EffectFacts, margin: number): BulletEffect[] {
  const evidence = evidenceFor(facts);
  // The two kinds are judged apart, since a sure fall in a failure must not lower the bar for a holdout.
  const falls = evidence.flatMap(({ failure }) => failure?.chance ?? []);
  const trials = evidence.flatMap(({ holdouts }) => holdouts.map(({ chance }) => chance));
  const [mostForFall = 0, mostForTrial = 0] = [falls, trials].map((chances) =>
    findingsUpTo(chances, FALSE_FINDINGS),
  );
  return evidence.map((each) => {
    const { bullet, runs, failure, holdouts } = each;
    const finding = holdouts.find(({ chance }) => chance <= mostForTrial);
    const verdict = finding ? byHoldout(finding) : byFailure(each, mostForFall);
    const effect = {
      id: bullet.id,
      text: bullet.text,
      verdict,
      tokens: whyHidden(bullet, margin) ? 0 : countTokens(renderBullet(bullet)),
      runs,
      failure,
      holdout: finding ?? holdouts[0] ?? null,
      needs:
        verdict === "unknown"
          ? needsOf(each, falls.length + Number(failure?.chance === null), facts.bullets.length)
          : null,
    };
    return { ...effect, summary: describeEffect(effect) };
  });
}

function byHoldout({ measure, difference }: HoldoutResult): EffectVerdict {
  return difference > 0 === (measure === "outcome") ? "helps" : "harms";
}

function hasHalved(before: FailedRuns, after: FailedRuns): boolean {
  return before.failed > 1 && after.failed / after.runs <= before.failed / before.runs / 2;
}

function byFailure({ failure, isCheck }: BulletEvidence, mostChance: number): EffectVerdict {
  if (!failure) return "unknown";
  const { before, after, lately, endedEarlier, chance, timeline } = failure;
  // With no baseline, a rare failure may be all that is left of a common one.
  const goesOn = (runs: FailedRuns): boolean =>
    runs.failed >= RUNS_TO_GO_ON &&
    (before.failed > 1 ? !hasHalved(before, runs) : runs.failed >= COMMON * runs.runs);
  const since = timeline.filter(({ isAfter }) => isAfter);
  const isRecent = since.slice(Math.floor(since.length / 2)).some(({ failed }) => failed > 0);
  if (goesOn(lately) || (goesOn(after) && isRecent)) return isCheck ? "unknown" : "ignored";
  const hasStopped = hasHalved(before, after) && !endedEarlier && (chance ?? 1) <= mostChance;
  return hasStopped ? "stopped" : "unknown";
}

function needsOf(
  { failure, isCheck, holdouts, holdoutShare = USUAL_HOLDOUT }: BulletEvidence,
  failures: number,
  bullets: number,
): BulletEffect["needs"] {
  const toStop =
    failure &&
    !isCheck &&
    !failure.endedEarlier &&
    runsToShowStop(
      failure,
      (after, chance) => hasHalved(failure.before, after) && chance <= FALSE_FINDINGS / failures,
    );
  if (toStop) return { runs: toStop, under: "prompt" };
  const sides = holdouts[0] ? [holdouts[0].with, holdouts[0].without] : [];
  const [keys = 0, runs = 0] = (["keys", "runs"] as const).map((count) =>
    sides.reduce((sum, side) => sum + side[count], 0),
  );
  const share = Math.min(holdoutShare, 0.9);
  const wanted = SIZES.map((size) => scoresToShow(size, share, FALSE_FINDINGS / bullets));
  const more = (wanted.find((count) => count > keys) ?? 2 * keys) - keys;
  const roughly = (count: number): number => Number(count.toPrecision(2));
  const shared = keys < runs && { keys: roughly(more) };
  return { runs: roughly(more * (runs / keys || 1)), under: "holdout", ...shared };
}
