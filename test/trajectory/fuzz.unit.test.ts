import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { AceError } from "../../src/errors.js";
import { compact } from "../../src/learn/compact.js";
import { ruleReflector } from "../../src/learn/rule-reflector.js";
import { runToReflect } from "../../src/learn/run-to-reflect.js";
import { readRuns } from "../../src/trajectory/read.js";
import { trajectorySchema } from "../../src/trajectory/schema.js";
import { damaged, garbled } from "../support/arbitraries.js";
import { called, read } from "../support/runs.js";
import { SAMPLES, saved } from "./all-samples.js";

const reflector = ruleReflector({ bullets: [], redactPatterns: [] });

/** A log gives valid runs that can be learned from, or says why it gives none. */
async function expectRunsOrReason(content) {
  const { runs, faults } = await read(content).catch((error) => {
    if (!(error instanceof AceError)) throw error;
    return { runs: [], faults: [error.message] };
  });
  expect(runs.length + faults.length).toBeGreaterThan(0);
  for (const run of runs) {
    expect(trajectorySchema.safeParse(run.trajectory).error).toBeUndefined();
    const study = runToReflect(run, 0, new Map());
    expect(compact(study, 16_000).length).toBeLessThanOrEqual(16_000);
    await reflector.reflect(study);
  }
}

test.each(SAMPLES.filter(({ log }) => !log("one").text))(
  "$name: any field may be missing, misplaced or of another type",
  async ({ log }) => {
    const { json, jsonl } = log("one");
    const logs = damaged(jsonl ?? json).map((value) =>
      saved(jsonl ? { jsonl: value } : { json: value }),
    );
    await fc.assert(fc.asyncProperty(logs, expectRunsOrReason), { numRuns: 40 });
  },
);

const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(text, "latin1"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(text, "utf16le").swap16().subarray(0, -1),
  (text) => gzipSync(text).subarray(0, -12),
  (text) => gzipSync(text).fill(7, 20, 21),
];
const garbledLog = fc
  .tuple(
    fc.oneof(...SAMPLES.map(({ log }) => garbled(saved(log("先"))).filter(Boolean))),
    fc.constantFrom(...ENCODINGS),
  )
  .map(([text, encode]) => encode(text));

test("a log may be garbled, cut off and in any encoding", async () => {
  await fc.assert(fc.asyncProperty(garbledLog, expectRunsOrReason), { numRuns: 200 });
});

test("a log reads the same however a pipe cuts it up", async () => {
  const runsIn = async (chunks) => {
    const runs = [];
    const options = { warn: expect.unreachable, fault: expect.unreachable };
    for await (const run of readRuns({ name: "log", bytes: () => chunks }, options)) runs.push(run);
    return runs;
  };
  const choices = [fc.constantFrom(...SAMPLES), fc.nat(2), fc.integer({ min: 1, max: 50 })];
  await fc.assert(
    fc.asyncProperty(...choices, async ({ log }, encoding, size) => {
      const text = `${"\n".repeat(1024)}${saved(log("先😀"))}`.replaceAll("\n", "\r\n");
      const bytes = encoding === 1 ? gzipSync(text) : ENCODINGS[encoding](text);
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      expect(await runsIn(chunks)).toEqual(await runsIn([bytes]));
    }),
    { numRuns: 30 },
  );
});

test("every whole record is read, and every one that is cut short is reported", async () => {
  const cuts = fc.array(fc.option(fc.integer({ min: 1, max: 70 }), { freq: 2 }), { maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(cuts, async (some) => {
      const all = [null, ...some, null];
      const lines = all.map((cut, at) =>
        JSON.stringify({ steps: [called("a", [{}])], task: `task ${at}` }).slice(0, cut ?? 999),
      );
      const { runs, faults } = await read(lines.join("\n"));
      expect(runs.map(({ trajectory }) => trajectory.task)).toEqual(
        all.flatMap((cut, at) => (cut ? [] : `task ${at}`)),
      );
      expect(faults.map((fault) => fault.split(": ")[0])).toEqual(
        all.flatMap((cut, at) => (cut ? `log:${at + 1}` : [])),
      );
    }),
  );
});

test("hundreds of records that are cut short do not add up to deep nesting", async () => {
  const { runs, faults } = await read('{"steps":[],"task":"a"\n{"task":"b"}\n'.repeat(300));
  expect([runs.length, faults.length]).toEqual([300, 300]);
});

test("an invalid trajectory in an array does not take the later ones along", async () => {
  const { runs, faults } = await read('[{"task":"a"},{"task":"b","used":7},{"task":"c"}]');
  expect(runs.map(({ trajectory }) => trajectory.task)).toEqual(["a", "c"]);
  expect(faults).toEqual([expect.stringContaining("used")]);
});

test("plain text keeps every piece of feedback", async () => {
  const { runs } = await read("User: Sum it\nFeedback: Round last.\nAI: 3\nFeedback: Use cents.");
  expect(runs[0].trajectory.outcome.feedback).toBe("Round last.\nUse cents.");
});

test("JSON that is nested too deep inside a string is kept as text", async () => {
  const input = `{"a":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;
  const { runs } = await read({ steps: [called("search", input)] });
  expect(runs[0].trajectory.steps[0].input).toBe(input);
});
