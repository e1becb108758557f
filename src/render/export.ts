import { type Bullet, whyHidden } from "../playbook/bullet.js";
import { inertJson } from "../text/plain.js";
import { bySection, sectionsAsText } from "./render.js";

export const EXPORT_FORMATS = ["paper", "json"] as const;

/**
 * For other tools. These formats carry the counters, so a harmful bullet goes along for the tool to
 * judge. They cannot hold one back, so one that is held or deprecated does not.
 */
export function exportBullets(
  bullets: readonly Bullet[],
  format: (typeof EXPORT_FORMATS)[number],
): string {
  const shown = bullets.filter((bullet) => whyHidden(bullet, Number.POSITIVE_INFINITY) === null);
  if (format === "paper")
    return sectionsAsText(shown, true)
      .map((section) => `${section}\n`)
      .join("\n");
  // The shape that the ace-playbook package loads. It passes over `flags`.
  const entries = shown.map(({ id, section, text, helpful, harmful, flags, tags }) => ({
    id,
    section,
    content: text,
    helpful_count: helpful,
    harmful_count: harmful,
    flags,
    tags,
  }));
  return `${inertJson({ sections: [...bySection(shown).keys()], bullets: entries }, 2)}\n`;
}
