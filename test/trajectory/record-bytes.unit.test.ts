import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson } from "../../src/text/json.js";
import { LineSplitter } from "../../src/trajectory/lines.js";
import { recordBytes } from "../../src/trajectory/record-bytes.js";

/** What stored digests were made from. */
const defined = (record) => `${canonicalJson(record).replace(/\\u001b\[[\d;]*m/g, "")}\n`;
const isAsDefined = (record) => Buffer.from(defined(record)).equals(recordBytes(record));

const plain = fc.constantFrom(...'ab "\\/\n\t\r\b\f!#[]\x7fé€\u2028😀', "u0", "word and word");
const awkward = fc.constantFrom(..."\0\x1f\x1b", "\x1b[1;31m", "\\u001b[0m", "\ud800", "\udfff");
const text = fc.oneof(
  fc.string({ unit: plain, maxLength: 80, size: "max" }),
  fc.string({ unit: fc.oneof(plain, plain, plain, awkward), maxLength: 12 }),
  fc.string({ unit: "binary" }),
);
const key = fc.oneof(text, fc.constantFrom("a", "b", "B", "10", "9", "", "__proto__", "toJSON"));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(text, text, fc.double(), fc.integer(), fc.constantFrom(true, false, null, undefined)),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.array(fc.tuple(key, tie("value")), { maxLength: 5 }).map(Object.fromEntries),
  ),
}));

test("a record's bytes are those of its canonical JSON without colour codes", () => {
  fc.assert(fc.property(value, isAsDefined), { numRuns: 3000 });
});

test("so they are for each character, at each place in a group of four bytes", () => {
  const characters = Array.from({ length: 0x900 }, (_, code) => String.fromCharCode(code));
  const texts = characters.flatMap((char) =>
    [0, 1, 2, 3].map((place) => `${"x".repeat(48 + place)}${char}${char}!`),
  );
  expect(texts.filter((each) => !isAsDefined(each))).toEqual([]);
});

test.each([
  ["escapes alone", { text: '"\n'.repeat(400_000) }],
  ["wide characters", ["€".repeat(900_000), "after"]],
  ["one very long text", { b: "é\n".repeat(900_000), a: 1 }],
  ["many keys", Object.fromEntries(Array.from({ length: 60_000 }, (_, at) => [`key ${at}`, at]))],
])("so they are for a large record of %s, and for the next one", (_, record) => {
  expect(isAsDefined(record)).toBe(true);
  expect(isAsDefined({ b: 1, a: "small" })).toBe(true);
});

test("lines are the same wherever the chunks end", () => {
  const log = fc.string({ unit: fc.constantFrom(..."ab é😀\n\r", "\r\n"), maxLength: 40 });
  fc.assert(
    fc.property(log, fc.integer({ min: 1, max: 20 }), (whole, size) => {
      const bytes = Buffer.from(`${whole}.\n`);
      const splitter = new LineSplitter("log");
      const lines: string[] = [];
      for (let at = 0; at < bytes.length; at += size)
        lines.push(...splitter.push(bytes.subarray(at, at + size)));
      expect(lines).toEqual(`${whole}.`.split(/\r\n?|\n/));
    }),
  );
});
