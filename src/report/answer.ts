import type { BulletEffect, EffectVerdict } from "../effect/bullet-effect.js";
import { isMeasured } from "../effect/describe.js";
import { type HintOptions, hint } from "../system/hint.js";
import { counted } from "../text/plain.js";

/** What a report opens with: is the playbook helping? */
export interface PlaybookFindings {
  /** How many are on record. */
  runs: number;
  effects: BulletEffect[];
  /** The failures that keep coming back, and that no bullet covers. */
  uncovered: { signature: string; runs: number; fix: string | null; pending: string | null }[];
  stale: { id: string; text: string; why: string }[];
}

/** One line of the answer, on a bullet or on a failure. */
export interface FindingItem {
  id?: string;
  text: string;
  note: string;
  effect?: BulletEffect;
}

export interface FindingGroup {
  title: string;
  items: FindingItem[];
}

const noRunOnRecord = (hints: HintOptions): string =>
  `Not measured yet: this clone has no run on record. ${hint("learn --sessions", hints)} or ${hint("learn LOGS", hints)} records runs, and ${hint("effect LOGS", hints)} measures without learning.`;
const notInAPrompt = (hints: HintOptions): string =>
  `Not measured yet: no run on record is known to have had one of these bullets. Commit a block with ${hint("render --into AGENTS.md", hints)} or run ${hint("hook install", hints)}, and then learn from the new runs.`;

const TITLES: Record<EffectVerdict, string> = {
  stopped: "Stopped",
  helps: "Helps",
  harms: "Harms",
  ignored: "Ignored",
  unknown: "Too early to say",
};

/** The groups that have something in them. */
export function groupsOf({ effects, uncovered, stale }: PlaybookFindings): FindingGroup[] {
  const withVerdict = (verdict: EffectVerdict): FindingGroup => ({
    title: TITLES[verdict],
    items: effects
      .filter((effect) => effect.verdict === verdict && isMeasured(effect))
      .map((effect) => ({ id: effect.id, text: effect.text, note: effect.summary, effect })),
  });
  const recurring = uncovered.map(({ signature, runs, fix, pending }) => ({
    text: signature.replace(/^shell: /, ""),
    note: [
      `in ${counted(runs, "run")}`,
      fix && `fix: ${fix}`,
      pending && `${pending} waits for review`,
    ]
      .filter(Boolean)
      .join("; "),
  }));
  return [
    ...(["stopped", "helps", "harms", "ignored"] as const).map(withVerdict),
    { title: "Recurs with no bullet", items: recurring },
    { title: "Stale", items: stale.map(({ id, text, why }) => ({ id, text, note: why })) },
    withVerdict("unknown"),
  ].filter(({ items }) => items.length > 0);
}

/** The answer in a sentence or two, with code in backticks. */
export function headlineOf(
  { runs, effects, uncovered, stale }: PlaybookFindings,
  hints: HintOptions = {},
): string {
  const count = (verdict: EffectVerdict): number =>
    effects.filter((each) => each.verdict === verdict).length;
  const rest = `${counted(uncovered.length, "failure")} came back with no bullet.`;
  const old = stale.length > 0 ? ` ${counted(stale.length, "bullet")} went stale.` : "";
  if (runs === 0) return noRunOnRecord(hints) + old;
  if (effects.every((each) => each.runs === 0)) return `${notInAPrompt(hints)} ${rest}${old}`;
  const verdicts = [
    `${counted(count("stopped"), "failure")} stopped`,
    ...(count("helps") > 0 ? [`${counted(count("helps"), "bullet")} helped`] : []),
    ...(count("harms") > 0 ? [`${counted(count("harms"), "bullet")} did harm`] : []),
    `${counted(count("ignored"), "bullet")} went ignored`,
  ];
  const open =
    count("unknown") > 0
      ? ` For ${counted(count("unknown"), "bullet")} it is too early to say.`
      : "";
  return `In ${counted(runs, "run")} on record, ${verdicts.join(", ")}, and ${rest}${old}${open}`;
}
