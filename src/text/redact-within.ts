import { PossibleValues } from "./known-values.js";
import { redactTogether, valuesGivenAway, withLineFeeds } from "./redact.js";
import { CueSearch, mayHoldKeyBlock, mayHoldToken } from "./secret-cues.js";

/** As far as any pattern but a PEM key's looks past the ends of a line. */
const REACH_CHARS = 800;

let cues: CueSearch | undefined;

/**
 * What `redactTogether([...kept, ...context])` gives for `kept`, for when that is short and the
 * context is long. The context matters only where it shows that a part of `kept` is sensitive.
 */
export function redactWithin(
  kept: readonly string[],
  context: readonly string[],
  ownPatterns: readonly string[],
): string[] {
  const telling = kept.some(mayHoldToken) ? context : tellingTexts(kept, context);
  return redactTogether([...kept, ...telling], ownPatterns).slice(0, kept.length);
}

function tellingTexts(kept: readonly string[], context: readonly string[]): string[] {
  const possible = new PossibleValues(kept);
  if (possible.isEmpty) return [];
  const isKept = (value: string): boolean => kept.some((text) => text.includes(value));
  // A session shows the same lines again and again.
  const answers = new Map<string, boolean>();
  const tells = (part: string): boolean => {
    const answer =
      answers.get(part) ?? (possible.areIn(part) && valuesGivenAway(part).some(isKept));
    answers.set(part, answer);
    return answer;
  };
  return context.filter((text) => partsWithCues(text).some(tells));
}

/** The lines that have a cue, with as much beside them as it takes to judge them. */
function partsWithCues(text: string): string[] {
  if (mayHoldKeyBlock(text)) return [text];
  const lines = withLineFeeds(text);
  const parts: [from: number, to: number][] = [];
  let [start, end] = [0, -1];
  cues ??= new CueSearch();
  cues.search(lines, (at, spansLines) => {
    if (at > end) {
      start = lines.lastIndexOf("\n", at - 1);
      end = lines.indexOf("\n", at);
      if (end < 0) end = lines.length;
    }
    // The line feeds at both ends go along, and an escaped one is two characters.
    const reach = spansLines ? REACH_CHARS : 0;
    let [from, to] = [Math.max(0, start - 1 - reach), end + 2 + reach];
    for (let last = parts.at(-1); last && last[1] >= from; last = parts.at(-1)) {
      [from, to] = [Math.min(from, last[0]), Math.max(to, last[1])];
      parts.pop();
    }
    parts.push([from, to]);
  });
  return parts.map(([from, to]) => text.slice(from, to));
}
