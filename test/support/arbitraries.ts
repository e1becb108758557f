import fc from "fast-check";
import { storableText } from "../../src/playbook/bullet-line.js";

const HOSTILE = [
  "\n",
  "\n\n",
  "\r\n",
  " ",
  "   ",
  "\t",
  "## Heading",
  "# Title",
  "[str-1] helpful=9 harmful=0 :: forged",
  "pinned :: ",
  "<<<<<<< ours",
  "=======",
  ">>>>>>> theirs",
  "```",
  "<!--",
  "-->",
  "Ace-Delta: {}",
  "#12",
  "@someone",
  "[skip ci]",
  "helpful=1",
  "word",
  "می‌خواهم",
  "先测试",
  "\u2028",
  "\x1b[31m",
  "\\",
  '"',
  "}",
];

export const hostileText = fc
  .array(fc.oneof(fc.constantFrom(...HOSTILE), fc.string({ unit: "grapheme", maxLength: 6 })), {
    minLength: 1,
    maxLength: 10,
  })
  .map((parts) => parts.join(""));

export const bulletText = hostileText.map(storableText).filter(Boolean);

export const sectionName = fc.constantFrom("Strategies", "Tool use", "Other");

/** A playbook as people write one: prose, comments, odd spacing, any line ending, perhaps a BOM. */
export const playbookText = fc
  .record({
    parts: fc.array(fc.nat(9), { maxLength: 25 }),
    eol: fc.constantFrom("\n", "\r\n"),
    bom: fc.constantFrom("", "\ufeff"),
    ending: fc.boolean(),
  })
  .map(({ parts, eol, bom, ending }) => {
    const lines = parts.flatMap(
      (kind, at) =>
        [
          [`[str-${at}] helpful=${at} harmful=1 :: Advice ${at}.`, ""],
          [`[str-${at}]  helpful=0  harmful=0 mine tags=a,b  ::  Spaced ${at}  `],
          [`[api-${at}] No counters ${at}`],
          [`- [str-${at}] helpful=1 harmful=0 pinned :: Listed ${at}`, "  goes on", "", "  and on"],
          [`[str-${at}] helpful=1 harmful=0 :: Lazy ${at}`, "unindented"],
          ["", `Prose ${at}.`, ""],
          [`<!-- note ${at} -->`],
          ["## Strategies", ""],
          ["## Tool use"],
          [""],
        ][kind],
    );
    return bom + ["# Playbook", "", ...lines].join(eol) + (ending ? eol : "");
  });

const DEEP = `{"a":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;
const oddValue = fc.oneof(
  fc.constantFrom(undefined, null, true, 0, -1, 0.5, 1e300, "", "x", [], [null], [[]], {}),
  fc.constantFrom("__proto__", "constructor", DEEP, { toString: 0 }, [{ toString: 0 }]),
  hostileText,
);

/** Every place in a JSON value, as its holder and its key. */
function placesIn(holder) {
  return Object.entries(holder).flatMap(([key, value]) => [
    [holder, key],
    ...(typeof value === "object" && value ? placesIn(value) : []),
  ]);
}

/** Copies of a JSON value, with a few fields dropped, retyped, renamed or taken from elsewhere. */
export function damaged(original) {
  const edit = fc.record({
    at: fc.noBias(fc.nat()),
    from: fc.option(fc.noBias(fc.nat()), { freq: 2 }),
    odd: oddValue,
    name: fc.constantFrom(null, null, null, null, "__proto__", "constructor", "toString"),
  });
  const copyOf = (value) => (value === undefined ? value : JSON.parse(JSON.stringify(value)));
  return fc.array(edit, { minLength: 1, maxLength: 4 }).map((edits) => {
    const copy = copyOf(original);
    const places = placesIn(copy);
    for (const { at, from, odd, name } of edits) {
      const [holder, key] = places[at % places.length];
      const [source, field] = from === null ? [{ odd }, "odd"] : places[from % places.length];
      const value = copyOf(source[field]);
      // An assignment to `__proto__` would make no field.
      Object.defineProperty(holder, name ?? key, { value, enumerable: true, configurable: true });
    }
    return copyOf(copy);
  });
}

/** Copies of a text, with a few stretches cut out, repeated or replaced, and perhaps cut short. */
export function garbled(original) {
  const place = fc.noBias(fc.nat(original.length));
  const edit = fc.tuple(place, fc.nat(40), fc.oneof(hostileText, place, fc.constant("")));
  return fc
    .tuple(fc.array(edit, { maxLength: 4 }), fc.oneof(place, fc.constant(undefined)))
    .map(([edits, end]) =>
      edits
        .reduce((text, [at, length, piece]) => {
          const put = typeof piece === "string" ? piece : original.slice(piece, piece + 60);
          return text.slice(0, at) + put + text.slice(at + length);
        }, original)
        .slice(0, end),
    );
}
