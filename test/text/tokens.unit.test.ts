import fc from "fast-check";
import { estimateTokenCount } from "tokenx";
import { test } from "vitest";
import { countTokens } from "../../src/text/tokens.js";

const piece = fc.oneof(
  fc.stringMatching(/^[a-z]{1,12}$/),
  fc.stringMatching(/^[A-Za-z]{1,10}$/),
  fc.string({ maxLength: 6 }),
  fc.constantFrom("\n", "\n\n", "größer", "日本語"),
);
const text = fc.array(piece, { maxLength: 20 }).map((pieces) => pieces.join(" "));

test("the count is the library's, whatever short cuts it takes", () => {
  const agrees = (each) => countTokens(each) === estimateTokenCount(each);
  fc.assert(fc.property(text, agrees), { seed: 1, numRuns: 500 });
});

test("a count with a limit is exact within it, and over it otherwise", () => {
  const agrees = (each, most) =>
    countTokens(each) > most
      ? countTokens(each, most) > most
      : countTokens(each, most) === countTokens(each);
  const limit = fc.integer({ min: -4, max: 80 }).map((half) => half / 2);
  fc.assert(fc.property(text, limit, agrees), { seed: 1, numRuns: 500 });
});
