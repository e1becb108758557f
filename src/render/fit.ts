import type { Bullet } from "../playbook/bullet.js";
import { firstLine } from "../text/rendered.js";
import { countTokens } from "../text/tokens.js";
import { renderBullet } from "./render.js";
import { isPinned } from "./select.js";

export interface Room {
  tokens?: number;
  /** A limit of the program that reads it, past which even a pinned bullet would be cut. */
  bytes?: number;
}

const CHARS_PER_WORD = 6;

export function isWithin(text: string, { tokens, bytes }: Room): boolean {
  return (
    (bytes === undefined || Buffer.byteLength(text) <= bytes) &&
    (tokens === undefined || countTokens(text, tokens) <= tokens)
  );
}

/**
 * Takes pinned bullets, then the others in the order given, each whole, for as long as the text
 * that `write` makes of them fits. One that is too long makes way for the next.
 */
export function fit(
  ranked: readonly Bullet[],
  room: Room,
  write: (bullets: ReadonlySet<Bullet>) => string,
  cite = true,
): Set<Bullet> {
  const { tokens = Number.POSITIVE_INFINITY, bytes = Number.POSITIVE_INFINITY } = room;
  const isOver = (text: string, chosen: readonly Bullet[]): boolean =>
    !isWithin(text, chosen.every(isPinned) ? { bytes: room.bytes } : room);
  const all = new Set(ranked);
  if (room.tokens === undefined && room.bytes === undefined) return all;
  // Where the bullets' own words are too many, the whole need not be written to find that out.
  const words = ranked.map(({ text }) => text).join(" ");
  const mayFit = words.length < tokens * CHARS_PER_WORD || isWithin(words, { tokens });
  if (mayFit && !isOver(write(all), ranked)) return all;
  const frame = write(new Set()) || firstLine(cite);
  const spent = {
    tokens: countTokens(frame),
    bytes: Buffer.byteLength(frame),
  };
  const sections = new Set<string>();
  const chosen: Bullet[] = [];
  for (const bullet of [...ranked.filter(isPinned), ...ranked.filter((each) => !isPinned(each))]) {
    const text = `${sections.has(bullet.section) ? "" : `\n## ${bullet.section}\n`}${renderBullet(bullet, false, cite)}\n`;
    const next = {
      tokens:
        room.tokens === undefined ? 0 : spent.tokens + countTokens(text, tokens - spent.tokens),
      bytes: room.bytes === undefined ? 0 : spent.bytes + Buffer.byteLength(text),
    };
    if (next.bytes > bytes || (next.tokens > tokens && !isPinned(bullet))) continue;
    Object.assign(spent, next);
    sections.add(bullet.section);
    chosen.push(bullet);
  }
  // The sum of the parts is only an estimate of the whole.
  while (chosen.length > 0 && isOver(write(new Set(chosen)), chosen))
    chosen.length -= Math.ceil((chosen.filter((each) => !isPinned(each)).length || 1) / 100);
  return new Set(chosen);
}
