import { clipMiddle, sentences } from "../text/plain.js";
import { SearchIndex } from "../text/search.js";

const GAP = "[…]";
const LONGEST_PART = 500;
const PIECE = new RegExp(`.{1,${LONGEST_PART}}(?= |$)|.{1,${LONGEST_PART}}`, "gsu");
const HEADING = /^#{1,6} |^<[\w-]+>$|^[^.]{1,60}:$/;

const MAIN_TURNS = 4;

/** A main query chooses several parts for each that another does. */
export type Queries = Record<"main" | "others", readonly string[]>;

interface TextPart {
  at: number;
  text: string;
  /** The place of the heading that it stands under. */
  heading?: number;
}

/**
 * Gives a function that shortens a long text, such as a policy, to a limit. The queries take turns
 * to choose the part that matches each best. `endsShare` of the room goes first to the text's ends.
 */
export function relevantParts(
  text: string,
  queries: () => Queries,
  endsShare: number,
): (limit: number) => string {
  let known: { parts: TextPart[]; ranked: TextPart[] } | undefined;
  return (limit) => {
    if (text.length <= limit) return text;
    known ??= rank(partsOf(text), queries());
    const { parts, ranked } = known;
    const chosen = new Set<TextPart>();
    let size = GAP.length;
    const take = (part: TextPart, room: number): boolean => {
      const fresh = [parts[part.heading ?? part.at] as TextPart, part].filter(
        (each) => !chosen.has(each),
      );
      const cost = [...new Set(fresh)].reduce(
        (sum, each) => sum + each.text.length + GAP.length + 3,
        0,
      );
      if (size + cost > room) return false;
      size += cost;
      for (const each of fresh) chosen.add(each);
      return true;
    };
    parts.every((part) => take(part, (limit * endsShare) / 2));
    parts.toReversed().every((part) => take(part, limit * endsShare));
    for (const part of ranked) take(part, limit);
    if (chosen.size === 0) return clipMiddle(text, limit);
    return parts
      .flatMap((part) => {
        if (chosen.has(part)) return [part.text];
        return part.at === 0 || chosen.has(parts[part.at - 1] as TextPart) ? [GAP] : [];
      })
      .join("\n");
  };
}

/** A line is a part, and a long one is split into its sentences, or else between words. */
function partsOf(text: string): TextPart[] {
  let heading: number | undefined;
  return text
    .split("\n")
    .flatMap((line) => (line.length > LONGEST_PART ? sentences(line) : line.trimEnd() || []))
    .flatMap((part) => (part.length > LONGEST_PART ? (part.match(PIECE) ?? []) : part))
    .map((part, at) => {
      if (HEADING.test(part)) heading = at;
      return { at, text: part, heading };
    });
}

function rank(
  parts: TextPart[],
  { main, others }: Queries,
): { parts: TextPart[]; ranked: TextPart[] } {
  const index = new SearchIndex<TextPart>();
  // A rule under "Cancelling" is about cancelling, whether or not it says so.
  for (const part of parts)
    index.add(part, `${parts[part.heading ?? -1]?.text ?? ""} ${part.text}`);
  const turnsOf = (queries: readonly string[], step: number) =>
    queries.flatMap((query) =>
      index.ranked(query).map((part, place) => ({ part, turn: (place + 1) * step })),
    );
  const turns = [...turnsOf(main, 1), ...turnsOf(others, MAIN_TURNS)];
  const matches = turns.sort((a, b) => a.turn - b.turn).map(({ part }) => part);
  return { parts, ranked: [...new Set([...matches, ...parts])] };
}
