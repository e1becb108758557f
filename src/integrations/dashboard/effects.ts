import type { Reader } from "../../workflows/render.js";

/** What needs a person's attention comes first. */
export const VERDICT_ORDER = ["harms", "ignored", "helps", "stopped", "unknown"] as const;

export interface EffectLine {
  verdict: (typeof VERDICT_ORDER)[number];
  summary: string;
}

export async function effectsFor(_options: Reader): Promise<Map<string, EffectLine>> {
  return new Map();
}
