/// <reference lib="es2024.string" />
import { isObject, type JsonObject } from "../text/json.js";

const COLOUR_IN_JSON = /\\u001b\[[\d;]*m/g;
const USUAL_BYTES = 1024 * 1024;
/** From this length on, Node encodes a string faster than a loop over its characters does. */
const LONG_STRING = 48;
// Keys may be data, such as file names, so there is no end to the shapes of objects.
const MOST_SHAPE_BYTES = 200_000;
const MOST_SHAPES_ALIKE = 16;

const [QUOTE, BACKSLASH, COMMA, LETTER_U] = [0x22, 0x5c, 0x2c, 0x75];

/** For each byte: 0 if JSON leaves it as it is, or else what follows the backslash in its escape. */
const ESCAPES = Uint8Array.from({ length: 256 }, (_, byte) => {
  const written = JSON.stringify(String.fromCharCode(byte));
  return written.length === 3 ? 0 : written.charCodeAt(2);
});

/** The keys of an object, and how its fields are written. Most objects have a shape seen before. */
interface Shape {
  keys: string[];
  /** Sorted by key. `place` is in `keys`, and `label` is the `size` bytes of `"key":`, in fours. */
  fields: { place: number; label: number[]; size: number }[];
}

/** By their last key. */
const shapes = new Map<string | undefined, Shape[]>();
let shapeBytes = 0;

const usual = Buffer.allocUnsafeSlow(USUAL_BYTES);
const usualWords = new DataView(usual.buffer);
let [bytes, words] = [usual, usualWords];

/**
 * What a record adds to its log's digest: its `canonicalJson` without colour codes, and a line
 * feed, in UTF-8. To build that text first would take a third of the time of reading a log. The
 * bytes are valid only until the next call.
 */
export function recordBytes(record: unknown): Uint8Array {
  const end = writeByte(0x0a, write(record, 0));
  const written = new Uint8Array(words.buffer, 0, end);
  [bytes, words] = [usual, usualWords];
  return written;
}

/** This and the next ones write at a place in `bytes`, and give the place after what they wrote. */
function write(value: unknown, start: number): number {
  if (typeof value === "string")
    return value.length < LONG_STRING ? writeShort(value, start) : writeLong(value, start);
  if (isObject(value)) return writeObject(value, start);
  if (!Array.isArray(value)) {
    const text = typeof value === "boolean" || Number.isFinite(value) ? String(value) : "null";
    makeRoom(start, text.length);
    for (let place = 0; place < text.length; place++) bytes[start + place] = text.charCodeAt(place);
    return start + text.length;
  }
  let at = writeByte(0x5b, start);
  for (let place = 0; place < value.length; place++)
    at = write(value[place], place > 0 ? writeByte(COMMA, at) : at);
  return writeByte(0x5d, at);
}

function writeObject(object: JsonObject, start: number): number {
  const { fields } = shapeOf(Object.keys(object));
  const values = Object.values(object);
  let at = writeByte(0x7b, start);
  for (const { place, label, size } of fields) {
    if (values[place] === undefined) continue;
    makeRoom(at, size + 4);
    const view = words;
    if (at > start + 1) view.setUint8(at++, COMMA);
    for (let each = 0; each < label.length; each++)
      view.setInt32(at + 4 * each, label[each] as number, true);
    at = write(values[place], at + size);
  }
  return writeByte(0x7d, at);
}

function shapeOf(keys: string[]): Shape {
  const alike = shapes.get(keys.at(-1)) ?? [];
  for (const shape of alike) {
    let same = 0;
    while (same < keys.length && shape.keys[same] === keys[same]) same++;
    if (same === keys.length && same === shape.keys.length) return shape;
  }
  return newShape(keys, alike);
}

function newShape(keys: string[], alike: readonly Shape[]): Shape {
  const fields = keys
    .map((key, place) => {
      const padded = Buffer.from(`${quoted(key)}:   `);
      const label = Array.from({ length: padded.length >> 2 }, (_, at) =>
        padded.readInt32LE(4 * at),
      );
      return { key, place, label, size: padded.length - 3 };
    })
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const shape = { keys, fields };
  shapes.set(keys.at(-1), [shape, ...alike.slice(0, MOST_SHAPES_ALIKE)]);
  for (const { size } of fields) shapeBytes += size;
  if (shapeBytes > MOST_SHAPE_BYTES) {
    shapes.clear();
    shapeBytes = 0;
  }
  return shape;
}

function writeShort(text: string, start: number): number {
  makeRoom(start, text.length + 2);
  const out = bytes;
  let at = start;
  out[at++] = QUOTE;
  for (let place = 0; place < text.length; place++) {
    const char = text.charCodeAt(place);
    if (char > 0x7f || ESCAPES[char] !== 0) return writeLong(text, start);
    out[at++] = char;
  }
  out[at++] = QUOTE;
  return at;
}

/** Encodes the text further on in `bytes`, and copies it back with its escapes. */
function writeLong(text: string, start: number): number {
  if (text.length > USUAL_BYTES || !text.isWellFormed()) return writeAny(text, start);
  // A character takes three bytes at most, and an escape here adds one.
  makeRoom(start, 4 * text.length + 8);
  const [out, view] = [bytes, words];
  let from = start + text.length + 2;
  const end = from + out.write(text, from);
  let at = start;
  out[at++] = QUOTE;
  while (from < end) {
    const word = view.getInt32(from, true);
    if (from + 4 <= end && !needsEscape(word)) {
      view.setInt32(at, word, true);
      at += 4;
      from += 4;
      continue;
    }
    const byte = word & 0xff;
    const letter = ESCAPES[byte] as number;
    from++;
    // A backslash that `u0` follows may open a colour code that is spelled out.
    if (letter === LETTER_U || (word & 0xffffff) === 0x30755c) return writeAny(text, start);
    if (letter !== 0) out[at++] = BACKSLASH;
    out[at++] = letter || byte;
  }
  out[at++] = QUOTE;
  return at;
}

/** Whether one of four bytes is a control, a quote or a backslash: only those make this borrow. */
function needsEscape(word: number): boolean {
  const borrows =
    (word - 0x20202020) | ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101);
  return (borrows & ~word & 0x80808080) !== 0;
}

/** The slow way, which is right for every string. */
function writeAny(text: string, start: number): number {
  const json = quoted(text);
  makeRoom(start, Buffer.byteLength(json));
  return start + bytes.write(json, start);
}

function quoted(text: string): string {
  return JSON.stringify(text).replace(COLOUR_IN_JSON, "");
}

function writeByte(byte: number, at: number): number {
  makeRoom(at, 1);
  bytes[at] = byte;
  return at + 1;
}

function makeRoom(used: number, more: number): void {
  if (used + more <= bytes.length) return;
  const larger = Buffer.allocUnsafeSlow(2 * used + more + USUAL_BYTES);
  bytes.copy(larger, 0, 0, used);
  [bytes, words] = [larger, new DataView(larger.buffer)];
}
