import { describe, expect, test } from "vitest";
import { readRuns } from "../../src/trajectory/read.js";
import { openPipe } from "../support/pipe.js";
import { APPLES, BRIDGES, read, teaching } from "../support/runs.js";
import { jsonLines } from "../support/sandbox.js";
import { SAMPLES, saved } from "./all-samples.js";

/** Reads the pieces with a pause after each. It notes what had come, and what was open, by then. */
async function withPausesAfter(...pieces) {
  const pipe = openPipe();
  const [runs, pauses] = [[], []];
  const feed = () => (pieces.length > 0 ? pipe.write(Buffer.from(pieces.shift())) : pipe.end());
  const onUnfinished = async (unfinished) => {
    pauses.push({ whole: [...runs], unfinished });
    if (!pipe.items.writableEnded) feed();
  };
  const options = { warn: expect.unreachable, fault: expect.unreachable, onUnfinished };
  feed();
  for await (const run of readRuns({ name: "log", isPipe: true, bytes: () => pipe.items }, options))
    runs.push(run);
  return { runs, pauses };
}

const sample = (format) => saved(SAMPLES.find((each) => each.format === format).log("one"));

describe.concurrent("a pipe that stays open", () => {
  test.each([
    ["a line", jsonLines(teaching(APPLES))],
    ["a line with no ending", JSON.stringify(teaching(APPLES))],
    ["indented JSON with no ending", JSON.stringify(teaching(APPLES), null, 2)],
    ["a stream whose last event says how the run ended", sample("claude-code-stream")],
    ["a Codex turn that is complete", sample("codex-exec")],
  ])("gives at once, and once only, %s", async (_, log) => {
    const { runs, pauses } = await withPausesAfter(log);
    expect(pauses[0].whole).toEqual((await read(log)).runs);
    expect(pauses[0].unfinished).toEqual([]);
    expect(runs).toEqual(pauses[0].whole);
  });

  test.each(["claude-code-session", "aider"])(
    "has a log of %s wait, as unfinished",
    async (format) => {
      const { pauses } = await withPausesAfter(sample(format));
      expect(pauses[0].whole).toEqual([]);
      expect(pauses[0].unfinished).toEqual((await read(sample(format))).runs);
      expect(pauses.at(-1).unfinished).toEqual([]);
    },
  );

  test("does not take a brace inside a string for the end of a line", async () => {
    const log = jsonLines([teaching(APPLES), teaching(BRIDGES, "Mind the } here")]);
    const cut = log.indexOf("} here") + 1;
    const { runs } = await withPausesAfter(log.slice(0, cut), log.slice(cut));
    expect(runs).toEqual((await read(log)).runs);
  });
});

test("a log of any format ends as the same run, wherever its pipe pauses", async () => {
  const check = async ({ name, log }) => {
    const text = saved(log("one"));
    const cuts = [0, 0.3, 0.7, 1].map((share) => Math.round(text.length * share));
    const { runs } = await withPausesAfter(
      ...cuts.slice(1).map((end, at) => text.slice(cuts[at], end)),
    );
    expect(runs.at(-1), name).toEqual((await read(text)).runs.at(-1));
  };
  await Promise.all(SAMPLES.map(check));
});
