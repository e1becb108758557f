import { redactTogether } from "./redact.js";

/** What `redactTogether([...kept, ...context])` gives for `kept`. */
export function redactWithin(
  kept: readonly string[],
  context: readonly string[],
  ownPatterns: readonly string[],
): string[] {
  return redactTogether([...kept, ...context], ownPatterns).slice(0, kept.length);
}
