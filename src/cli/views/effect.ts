import { type BulletEffect, type EffectVerdict, VERDICTS } from "../../effect/bullet-effect.js";
import { isMeasured, NO_EXPERIMENT } from "../../effect/describe.js";
import { type HintOptions, hint } from "../../system/hint.js";
import { clip, counted, oneLine } from "../../text/plain.js";
import type { EffectReport } from "../../workflows/effect.js";
import { indented, lines, paint } from "./style.js";

const TEXT_CHARS = 80;
const COLOURS: Record<EffectVerdict, (text: string) => string> = {
  harms: paint.red,
  ignored: paint.yellow,
  helps: paint.green,
  stopped: paint.green,
  unknown: paint.dim,
};

export function describeBulletEffect({
  id,
  text,
  verdict,
  summary,
  tokens,
}: BulletEffect): string[] {
  const cost = tokens > 0 ? counted(tokens, "token") : "hidden";
  return [
    `${COLOURS[verdict](verdict.padEnd(8))}${paint.cyan(`[${id}]`)} ${clip(oneLine(text), TEXT_CHARS)}`,
    indented(`${summary} ${paint.dim(`(${cost})`)}`, 8),
  ];
}

export function describeEffects(
  { runs, bullets }: EffectReport,
  { isRecord = false },
  asked: HintOptions = {},
): string[] {
  if (bullets.length === 0)
    return [`The playbook has no bullets yet. ${hint("learn", asked)} makes them.`];
  if (runs === 0)
    return [
      `Not measured yet: there is no run to look at. Name a log, or try ${hint("effect --sessions", asked)}.`,
    ];
  const groups = VERDICTS.map((verdict) => bullets.filter((each) => each.verdict === verdict));
  const ordered = groups.flat().sort((a, b) => Number(isMeasured(b)) - Number(isMeasured(a)));
  const counts = groups.flatMap(([first, ...more]) =>
    first ? `${more.length + 1} ${first.verdict}` : [],
  );
  const tokens = bullets.reduce((sum, each) => sum + each.tokens, 0);
  return lines(
    ...ordered.flatMap(describeBulletEffect),
    "",
    `In ${counted(runs, "run")}${isRecord ? " on record" : ""}: ${counts.join(", ")}. The bullets add about ${counted(tokens, "token")} to each prompt.`,
    bullets.some(({ verdict }) => verdict === "stopped" || verdict === "ignored") && NO_EXPERIMENT,
    bullets.every((each) => each.runs === 0) &&
      `A run had a bullet if its log shows the playbook, or gives a time at which a committed block held the bullet. ${hint("render --into AGENTS.md", asked)} makes a block.`,
  );
}
