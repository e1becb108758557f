import { expect } from "vitest";
import { findSensitive, redactTogether } from "../../src/text/redact.js";
import { redactWithin } from "../../src/text/redact-within.js";

/** Each finding in a text, in a place where nothing else gives it away. */
export function hiddenIn(text: string): string[] {
  return findSensitive(text).map(({ start, end }) => `saw x-${text.slice(start, end)}_x there`);
}

/** Whatever this text gives away, `redactWithin` must take out as `redactTogether` does. */
export function expectAsTogether(text: string): void {
  for (const context of [text, JSON.stringify({ text }), `above\n${text}\nbelow`])
    for (const kept of hiddenIn(context))
      expect(redactWithin([kept], [context], []), context).toEqual([
        redactTogether([kept, context], [])[0],
      ]);
}
