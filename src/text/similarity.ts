import type { Wording } from "./wording.js";
import { shareIn, stem } from "./words.js";

const stems = (text: string): string[] => text.split(/[\s/]+/).map(stem);

// Words whose two sides cannot change places without changing the meaning.
const PIVOTS = new Set(stems("before after then until over than to into from by above below"));
const TIME_WORDS = stems("before after until");
const OPPOSITES = `before/after first/last min/max minimum/maximum true/false enable/disable
  include/exclude ascending/descending upper/lower uppercase/lowercase above/below more/less
  most/least up/down add/remove add/subtract multiply/divide increase/decrease start/end open/close
  read/write allow/deny absolute/relative sync/async left/right oldest/newest earliest/latest
  highest/lowest inclusive/exclusive positive/negative required/optional sent/received all/any`
  .split(/\s+/)
  .map(stems);

// These carry little alone, but one in the other's place turns the advice round.
const SMALL_OPPOSITES = "on/off to/from in/out and/or must/may".split(" ").map(stems);
// In a text shorter than this, every word counts.
const LONG_TEXT = 10;

// A few words turn up in a long text by chance, and there they may mean something else.
const LEAST_SIZE_RATIO = 0.4;

/** How many of a text's terms another may lack and still say the same. */
export function mayLack({ terms }: Wording): number {
  return terms.size < LONG_TEXT ? 0 : Math.floor(terms.size * 0.15);
}

function within(part: ReadonlySet<string>, whole: ReadonlySet<string>): boolean {
  return part.size === 0 || shareIn(part, whole) === 1;
}

function sameSet(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  return a.size === b.size && within(a, b);
}

/** "A before B" and "B before A". */
function swapsSides(a: Wording, b: Wording): boolean {
  const sides = ({ sequence, terms }: Wording, pivot: string): [Set<string>, Set<string>] => {
    const at = sequence.indexOf(pivot);
    const [left, right] = [new Set(sequence.slice(0, at)), new Set(sequence.slice(at + 1))];
    const only = (here: Set<string>, there: Set<string>): Set<string> =>
      new Set([...here].filter((word) => terms.has(word) && !there.has(word)));
    return [only(left, right), only(right, left)];
  };
  return [...PIVOTS].some((pivot) => {
    if (!a.sequence.includes(pivot) || !b.sequence.includes(pivot)) return false;
    const [[leftA, rightA], [leftB, rightB]] = [sides(a, pivot), sides(b, pivot)];
    return shareIn(leftA, rightB) > 0 && shareIn(rightA, leftB) > 0;
  });
}

/** "Before A, do B" and "Do A before B": the same words, with another of them coming later. */
function reordersSteps(a: Wording, b: Wording): boolean {
  const following = ({ sequence, terms }: Wording, word: string): string | undefined =>
    sequence.includes(word)
      ? sequence.slice(sequence.indexOf(word) + 1).find((term) => terms.has(term))
      : undefined;
  return TIME_WORDS.some((word) => {
    const [x, y] = [following(a, word), following(b, word)];
    return x !== undefined && y !== undefined && x !== y && b.terms.has(x) && a.terms.has(y);
  });
}

/** One sentence, in which some words have changed places. */
function exchangesWords(a: Wording, b: Wording): boolean {
  if (a.sequence.length !== b.sequence.length || !sameSet(a.terms, b.terms)) return false;
  const moved = a.sequence.filter(
    (word, at) => word !== b.sequence[at] && a.terms.has(word),
  ).length;
  return moved > 0 && moved <= Math.max(2, a.sequence.length / 2);
}

function usesOpposites(a: Wording, b: Wording): boolean {
  const only = ({ sequence }: Wording, word = "", opposite = ""): boolean =>
    sequence.includes(word) && !sequence.includes(opposite);
  return OPPOSITES.some(
    ([x, y]) => (only(a, x, y) && only(b, y, x)) || (only(a, y, x) && only(b, x, y)),
  );
}

/** Whether a word that only one has stands just where a word that only the other has does. */
function substitutes(a: Wording, b: Wording): boolean {
  const slots = (here: Wording, there: Wording): string[] =>
    here.sequence.flatMap((word, at) =>
      here.terms.has(word) && !there.terms.has(word)
        ? [`${here.sequence[at - 1]} ${here.sequence[at + 1]}`]
        : [],
    );
  const taken = new Set(slots(a, b));
  return slots(b, a).some((slot) => taken.has(slot));
}

function turnsSmallWord(a: Wording, b: Wording): boolean {
  const slots = ({ sequence }: Wording, word = ""): string[] =>
    sequence.flatMap((each, at) =>
      each === word ? [`${sequence[at - 1]} ${sequence[at + 1]}`] : [],
    );
  const replaces = (x?: string, y?: string): boolean => {
    const [turned, kept] = [new Set(slots(b, y)), new Set(slots(b, x))];
    return slots(a, x).some((slot) => turned.has(slot) && !kept.has(slot));
  };
  return SMALL_OPPOSITES.some(([x, y]) => replaces(x, y) || replaces(y, x));
}

function reverses(a: Wording, b: Wording): boolean {
  return (
    usesOpposites(a, b) ||
    turnsSmallWord(a, b) ||
    swapsSides(a, b) ||
    reordersSteps(a, b) ||
    exchangesWords(a, b)
  );
}

/** Whether they differ in a number, a negation or an order, however many words they share. */
function disagree(a: Wording, b: Wording): boolean {
  return !sameSet(a.numbers, b.numbers) || !sameSet(a.negated, b.negated) || reverses(a, b);
}

function keepsCode(whole: Wording, part: Wording): boolean {
  // To a short text, one more flag or a limit is a change of advice and no mere detail.
  const narrows =
    (whole.sequence.includes("than") && !part.sequence.includes("than")) ||
    [...whole.names].some((name) => /^-|[+#]$/.test(name) && !part.names.has(name));
  if (part.terms.size < LONG_TEXT && narrows) return false;
  const named = (name: string): boolean =>
    whole.names.has(name) || (whole.code.size === 0 && /^[a-z]+$/.test(name));
  return [...part.names].every(named) && (whole.code.size === 0 || within(part.code, whole.code));
}

function flagsIn({ names }: Wording): Set<string> {
  return new Set([...names].filter((name) => /^-\w$/.test(name)));
}

/** Whether `whole` says all that `part` does. Cautious: a paraphrase is not found. */
export function covers(whole: Wording, part: Wording): boolean {
  // Case and spacing mean nothing in prose, but `-r` is not `-R`.
  if (whole.exact === part.exact)
    return sameSet(flagsIn(whole), flagsIn(part)) && sameSet(whole.code, part.code);
  const lacking = Math.round(part.terms.size * (1 - shareIn(part.terms, whole.terms)));
  return (
    part.terms.size > 0 &&
    part.terms.size >= whole.terms.size * LEAST_SIZE_RATIO &&
    lacking <= mayLack(part) &&
    keepsCode(whole, part) &&
    !disagree(whole, part) &&
    !substitutes(whole, part)
  );
}

function overlap(a: Wording, b: Wording): number {
  return Math.min(shareIn(a.terms, b.terms), shareIn(b.terms, a.terms));
}

/** Looser than `covers`, for where a wrong match costs little and a missed one a lot. */
export function isNearCopy(a: Wording, b: Wording): boolean {
  if (covers(a, b) || covers(b, a)) return true;
  return overlap(a, b) >= 0.7 && (keepsCode(a, b) || keepsCode(b, a)) && !disagree(a, b);
}

export const CONTRADICTION_OVERLAP = 0.75;

/**
 * Whether they say much the same, but for a number, an order, or one forbidding what the other
 * asks.
 */
export function seemsToContradict(a: Wording, b: Wording): boolean {
  if (overlap(a, b) < CONTRADICTION_OVERLAP) return false;
  const forbids = (here: Wording, there: Wording): boolean =>
    [...here.negated].some((term) => there.terms.has(term) && !there.negated.has(term));
  const otherNumbers = !within(a.numbers, b.numbers) && !within(b.numbers, a.numbers);
  // In a long text, clauses move and a negation lands on another word with no change of meaning.
  const close = a.terms.size < LONG_TEXT || overlap(a, b) >= 0.95;
  return (
    otherNumbers ||
    usesOpposites(a, b) ||
    (close && (forbids(a, b) || forbids(b, a) || reverses(a, b)))
  );
}
