import { isAceError } from "../errors.js";
import { ask } from "../model/ask.js";
import type { Model } from "../model/model.js";
import { type Bullet, hasFlag } from "../playbook/bullet.js";
import type { BulletIndex } from "../playbook/bullet-index.js";
import { indentedText } from "../playbook/bullet-line.js";
import { isWithheld } from "../playbook/fingerprinted.js";
import { standingAlone } from "../playbook/forbidding.js";
import { byId } from "../playbook/ops.js";
import { clip } from "../text/plain.js";
import { redact } from "../text/redact.js";
import type { CheckOptions } from "./check.js";
import type { Lesson } from "./lesson.js";
import { curatorPrompt } from "./prompts.js";
import { CURATION, type CuratorOp } from "./replies.js";

export interface AskCuratorOptions extends CheckOptions {
  index: BulletIndex;
  rejections: BulletIndex;
  sections: readonly string[];
  warn(message: string): void;
}

interface CuratorQuestion {
  lessons: readonly Lesson[];
  /** Alike lessons that another call decides on. They are numbered on from `lessons`. */
  elsewhere: readonly Lesson[];
  misapplied: readonly string[];
}

/** The bullets that one call shows, by id. */
export type NearBullets = Record<"shown" | "rejected", ReadonlyMap<string, Bullet>>;

export interface CuratorAnswer extends NearBullets {
  ops: CuratorOp[];
}

export const NEAREST = 8;
const NEAREST_REJECTED = 3;
const BULLET_CHARS = 2000;

export function nearBullets(
  lessons: readonly Lesson[],
  misapplied: readonly string[],
  { index, rejections }: AskCuratorOptions,
): NearBullets {
  const near = lessons
    .flatMap(({ text }) => index.nearest(text, NEAREST))
    .filter((bullet) => !hasFlag(bullet, "held"));
  const rejected = lessons
    .flatMap(({ text }) => rejections.nearest(text, NEAREST_REJECTED))
    .filter((bullet) => !isWithheld(bullet));
  return {
    shown: byId([...near, ...misapplied.flatMap((id) => index.get(id) ?? [])]),
    rejected: byId(rejected),
  };
}

/** Makes one call. A reply that cannot be used has no ops. */
export async function askCurator(
  model: Model,
  { lessons, elsewhere, misapplied }: CuratorQuestion,
  options: AskCuratorOptions,
): Promise<CuratorAnswer> {
  const near = nearBullets(lessons, misapplied, options);
  const marksOf = (bullet: Bullet): string =>
    [
      `helpful=${bullet.helpful} harmful=${bullet.harmful}`,
      ...(hasFlag(bullet, "pinned") ? ["(pinned)"] : []),
      ...(misapplied.includes(bullet.id) ? ["(misapplied)"] : []),
      ":: ",
    ].join(" ");
  const list = (bullets: NearBullets["shown"], marks?: (bullet: Bullet) => string): string => {
    const lines = [...bullets.values()].map(
      (bullet) =>
        `[${bullet.id}] ${marks?.(bullet) ?? ""}${indentedText(clip(standingAlone(bullet).text, BULLET_CHARS))}`,
    );
    return redact(lines.join("\n"), options.redactPatterns) || "(none)";
  };
  const user = [
    `# Bullets\n${list(near.shown, marksOf)}`,
    ...(near.rejected.size > 0 ? [`\n# Rejected\n${list(near.rejected)}`] : []),
    ...(elsewhere.length > 0 ? ["\n# Earlier lessons, which need no op"] : []),
    ...elsewhere.map(({ text }, at) => `(${lessons.length + at + 1}) ${indentedText(text)}`),
    "\n# Lessons",
    ...lessons.map(
      ({ text, evidence, seen }, at) =>
        `${at + 1}. ${indentedText(text)}\n  Evidence${seen && seen.runs > 1 ? `, from one of ${seen.runs} runs` : ""}: ${evidence}`,
    ),
  ].join("\n");
  try {
    const { ops } = await ask(model, CURATION, { system: curatorPrompt(options.sections), user });
    return { ...near, ops };
  } catch (error) {
    // The lessons are paid for, so at a limit they are curated by rule.
    if (isAceError(error, "limit-reached")) return { ...near, ops: [] };
    if (!isAceError(error, "unusable-reply")) throw error;
    options.warn(`${error.message} Its lessons are curated by rule.`);
    return { ...near, ops: [] };
  }
}
