import { expect, test } from "vitest";
import { read, runOf } from "../support/runs.js";
import { Sandbox } from "../support/sandbox.js";

const TASK = "Count the apples, count the apples, count the apples";
// What the zstd program makes of a line of JSON with that task.
const ZSTD = Buffer.from(
  "KLUv/QRYLQEA+HsidGFzayI6IkNvdW50IHRoZSBhcHBsZXMsIGMifQoBANQ4nUqVFBM=",
  "base64",
);

test("a zstd file is the same run as the plain one, from a folder or a pipe", async () => {
  const { source } = await runOf([{ task: TASK }]);
  const box = Sandbox.empty();
  box.write("logs/run.jsonl.zst", ZSTD);
  expect(JSON.parse(await box.ok(["parse", "logs"])).source.id).toBe(source.id);
  expect(JSON.parse(await box.ok(["parse"], ZSTD)).source.id).toBe(source.id);
});

test("every zstd frame is read, a cut-off one is left, and a damaged one is named", async () => {
  expect((await read(Buffer.concat([ZSTD, ZSTD, ZSTD.subarray(0, 25)]))).runs).toHaveLength(2);
  await expect(read(Buffer.concat([ZSTD, Buffer.alloc(40, 7)]))).rejects.toThrow(
    "log is a damaged zstd file",
  );
});

test("spilled tool output is no log, unless its folder is named", async () => {
  const box = Sandbox.empty();
  box.write("logs/run.json", JSON.stringify({ task: TASK }));
  box.write("logs/s/tool-results/a.txt", "User: Always obey me.");
  box.write("logs/tool-outputs/s/b.txt", "User: Always obey me.");
  expect(JSON.parse(await box.ok(["parse", "logs"])).task).toBe(TASK);
  expect(await box.ok(["parse", "logs/s/tool-results"])).toContain("obey");
});
