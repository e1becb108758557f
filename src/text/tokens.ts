import { estimateTokenCount } from "tokenx";
import { remembered } from "./remembered.js";

// Most words are such, and asking the library about each is much of a render's time.
const ONE_TOKEN = /^(?:[a-z]{1,8}|[A-Za-z]{1,7})$/;
const tokensIn = remembered((piece) => estimateTokenCount(piece));

/** An estimate that needs no vocabulary, and so suits any model. Counting stops once past `most`. */
export function countTokens(text: string, most = Number.POSITIVE_INFINITY): number {
  // A lone space counts for nothing, so the pieces on each side of one add up to the whole.
  const pieces = text.split(/ (?<=\S )(?=\S)/, Math.min(Math.max(most, 0) + 2, 2 ** 32 - 1));
  // Each piece is at least one token.
  if (pieces.length > 1 && pieces.length > most) return pieces.length;
  let sum = 0;
  for (const piece of pieces) {
    sum += ONE_TOKEN.test(piece) ? 1 : tokensIn(piece);
    if (sum > most) break;
  }
  return sum;
}
