import { describe, expect, test } from "vitest";
import { decode, encodeLike } from "../../src/text/encoding.js";
import { readRuns } from "../../src/trajectory/read.js";
import { runOf } from "../support/runs.js";

const TEXT = "Pay €5 at the “café”.";
const IN_WINDOWS_1252 = (text) =>
  Buffer.from(text.replace("€", "\x80").replace("“", "\x93").replace("”", "\x94"), "latin1");

describe.each([
  ["UTF-8", (text) => Buffer.from(text)],
  ["UTF-8 with a BOM", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["UTF-16LE with no BOM", (text) => Buffer.from(text, "utf16le")],
  ["UTF-16BE with no BOM", (text) => Buffer.from(text, "utf16le").swap16()],
  ["Windows-1252", IN_WINDOWS_1252],
])("%s", (_, save) => {
  test("is read, and written back byte for byte", () => {
    const text = decode(save(TEXT), "a.md");
    expect(text.replace("\ufeff", "")).toBe(TEXT);
    expect(encodeLike(text, save(TEXT))).toEqual(save(TEXT));
  });

  test("gives a log the same text and source", async () => {
    const log = JSON.stringify({ task: TEXT });
    expect(await runOf(save(log))).toEqual(await runOf(log));
  });
});

test.each([
  ["two encodings", Buffer.concat([Buffer.from(TEXT), IN_WINDOWS_1252(TEXT)])],
  [
    "a UTF-8 BOM before Windows-1252",
    Buffer.concat([Buffer.from("\ufeff"), IN_WINDOWS_1252(TEXT)]),
  ],
  ["UTF-16 that is cut off", Buffer.from(`\ufeff${TEXT}`, "utf16le").subarray(0, -1)],
  ["a zero byte", Buffer.from(`${TEXT}\0`)],
])("a file with %s is refused by name", (_, bytes) => {
  expect(() => decode(bytes, "a.md")).toThrow("a.md is not text in one encoding");
});

test("a character that Windows-1252 lacks is named, and not written as another", () => {
  expect(() => encodeLike(`${TEXT} →`, IN_WINDOWS_1252(TEXT))).toThrow('has no "→"');
});

test.each(["", "a", "ab"])(
  "UTF-8 is text wherever its first chunk is cut (%j)",
  async (padding) => {
    const bytes = Buffer.from(JSON.stringify({ task: padding + "あいうえお".repeat(500) }));
    const log = { name: "log", bytes: () => [bytes.subarray(0, 2000), bytes.subarray(2000)] };
    const { value } = await readRuns(log, {
      warn: expect.unreachable,
      fault: expect.unreachable,
    }).next();
    expect(value.trajectory.task).toContain("あいうえお");
  },
);

test("some Windows-1252 in a log does not garble the rest", async () => {
  const log = Buffer.concat([Buffer.from(`User: ${TEXT} `), IN_WINDOWS_1252(`${TEXT}\n`)]);
  expect(await runOf(log)).toEqual(await runOf(`User: ${TEXT} ${TEXT}\n`));
});
