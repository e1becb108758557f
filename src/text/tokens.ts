import { estimateTokenCount } from "tokenx";
import { remembered } from "./remembered.js";

const tokensIn = remembered((piece) => estimateTokenCount(piece));

/** An estimate that needs no vocabulary, and so suits any model. Counting stops once past `most`. */
export function countTokens(text: string, most = Number.POSITIVE_INFINITY): number {
  let sum = 0;
  // A lone space counts for nothing, so the pieces on each side of one add up to the whole.
  for (const piece of text.split(/ (?<=\S )(?=\S)/)) {
    sum += tokensIn(piece);
    if (sum > most) break;
  }
  return sum;
}
