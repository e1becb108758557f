import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { FORMATS } from "../../src/trajectory/formats.js";
import { read } from "../support/runs.js";
import { jsonLines } from "../support/sandbox.js";
import { SAMPLES, saved } from "./all-samples.js";
import { STORY } from "./story.js";

const ANY_FILE = {
  "a BOM": (text) => `\ufeff${text}`,
  "UTF-16 and CRLF": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
  "Windows-1252": (text) => (/[^\0-\xff]/.test(text) ? text : Buffer.from(text, "latin1")),
  "blank lines": (text) => `\n${text.replaceAll("\n", "\n\n")}`,
  "no last newline": (text) => text.trimEnd(),
  "colour codes": (text) => text.replace(/^.+$/gm, "\x1b[32m$&\x1b[0m"),
  gzip: (text) => gzipSync(text),
};

function jsonVariants({ json, jsonl }) {
  const values = jsonl ?? [json];
  return {
    "a banner": `Agent v1.2\n[12:00:01] starting\n\n${saved({ json, jsonl })}`,
    "pretty-printed": values.map((value) => JSON.stringify(value, null, "\t")).join("\n"),
    "run together": values.map((value) => JSON.stringify(value)).join(""),
    "in an array": JSON.stringify(values),
  };
}

test("every format has a sample", () => {
  expect([...new Set(SAMPLES.map(({ format }) => format))].sort()).toEqual(FORMATS);
});

describe.each(SAMPLES)("$name", ({ format, log, lacks = [] }) => {
  const [one, two] = [log("one"), log("two")];

  test("is told from its content, and read whole", async () => {
    const { runs, warnings, faults } = await read(saved(one));
    expect([runs.length, warnings, faults]).toEqual([1, [], []]);
    const { trajectory } = runs[0];
    const calls = trajectory.steps.filter(({ type }) => type === "tool");
    const saidBy = (who) =>
      trajectory.steps.filter(({ role }) => role === who).map(({ text }) => text);
    expect([trajectory.format, trajectory.task]).toEqual([
      format,
      lacks.includes("task") ? undefined : STORY.task,
    ]);
    expect(saidBy("assistant").join()).toContain(STORY.said);
    expect(saidBy("user")).toEqual(lacks.includes("correction") ? [] : [STORY.correction]);
    if (lacks.includes("calls")) return;
    expect(calls.slice(0, 2)).toMatchObject([
      {
        input: expect.stringContaining(STORY.badCommand),
        output: expect.stringContaining(STORY.error),
        failed: !lacks.includes("failure"),
      },
      {
        input: expect.stringContaining(STORY.goodCommand),
        output: expect.stringContaining(STORY.output),
        failed: false,
      },
    ]);
  });

  test("is the same run however it was saved, and with --format", async () => {
    const { runs } = await read(saved(one));
    const files = {
      ...Object.fromEntries(
        Object.entries(ANY_FILE).map(([name, save]) => [name, save(saved(one))]),
      ),
      ...(one.text ? {} : jsonVariants(one)),
    };
    for (const [name, content] of Object.entries(files))
      expect((await read(content)).runs, name).toEqual(runs);
    expect((await read(saved(one), { format })).runs).toEqual(runs);
  });

  test.skipIf(lacks.includes("boundary"))("two logs run together are two runs", async () => {
    const [first, second] = [(await read(saved(one))).runs, (await read(saved(two))).runs];
    expect((await read(saved(one) + saved(two))).runs).toEqual([...first, ...second]);
    expect(first[0].source.id).not.toBe(second[0].source.id);
  });

  test.skipIf(!one.jsonl)(
    "an unknown record is counted, and a cut-off last line only warns",
    async () => {
      const { runs, warnings, faults } = await read(
        `${jsonLines(one.jsonl.toSpliced(-1, 0, { novel: 1 }))}{"type": "us`,
      );
      expect([runs, faults]).toEqual([(await read(saved(one))).runs, []]);
      expect(warnings).toEqual([
        expect.stringContaining("cut off"),
        expect.stringContaining("skipped 1 record"),
      ]);
    },
  );
});

test("logs of every JSON format can be run together", async () => {
  const samples = SAMPLES.filter(
    ({ log, lacks }) => !log("x").text && !lacks?.includes("boundary"),
  );
  const { runs } = await read(samples.map(({ log }, at) => saved(log(`run${at}`))).join(""));
  expect(runs.map(({ trajectory }) => trajectory.format)).toEqual(
    samples.map(({ format }) => format),
  );
});
