import { effect } from "../../workflows/effect.js";
import type { Reader } from "../../workflows/render.js";

/** What needs a person's attention comes first. */
export const VERDICT_ORDER = ["harms", "ignored", "helps", "stopped", "unknown"] as const;

export interface EffectLine {
  verdict: (typeof VERDICT_ORDER)[number];
  summary: string;
}

/** By id, what the runs on record show. It is empty if there are none, which the report says once. */
export async function effectsFor(options: Reader): Promise<Map<string, EffectLine>> {
  const { runs, bullets } = await effect(null, { ...options, fault: options.warn });
  if (runs === 0) return new Map();
  return new Map(bullets.map(({ id, verdict, summary }) => [id, { verdict, summary }]));
}
