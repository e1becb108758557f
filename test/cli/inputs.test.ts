import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { failed, playbookOf, teaching } from "../support/runs.js";
import { jsonLines, PLAYBOOK, Sandbox } from "../support/sandbox.js";

const tasksIn = (output) =>
  output
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line).task);

describe.concurrent("inputs", () => {
  test("a folder is read in order, with its other files skipped", async () => {
    const box = Sandbox.empty();
    box.write("logs/run10.json", '{"task": "ten"}');
    box.write("logs/run2/a.jsonl.gz", gzipSync('{"task": "two"}'));
    box.write("logs/README.md", "# About these logs");
    box.write("logs/package.json", '{"name": "x"}');
    const { status, stdout, stderr } = await box.ace(["parse", "logs", "-"], { task: "piped" });
    expect([status, tasksIn(stdout), stderr.match(/is skipped/g).length]).toEqual([
      0,
      ["two", "ten", "piped"],
      2,
    ]);
    expect((await box.ace(["parse", "logs/package.json", "logs/run10.json"])).status).toBe(1);
    expect((await box.ace(["parse"], gzipSync('{"task": "x"}').fill(255, 10))).stderr).toContain(
      "damaged gzip",
    );
  });

  test("--format overrides the guess", async () => {
    const box = Sandbox.empty();
    expect(
      JSON.parse(await box.ok(["parse", "--format", "plain-text"], { task: "x" })).format,
    ).toBe("plain-text");
    expect(await box.ace(["parse", "--format", "otel"], { task: "x" })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("not in the format otel"),
    });
    expect((await box.ace(["parse", "--format", "yaml"], { task: "x" })).status).toBe(2);
  });

  test("--only failures goes by the verdict, or else by the calls", async () => {
    const steps = [failed("x", "Error")];
    const runs = [
      { task: "lost", outcome: { reward: 0 } },
      { task: "won", steps, outcome: { success: true } },
      { task: "stumbled", steps },
      { task: "smooth" },
    ];
    expect(tasksIn(await Sandbox.empty().ok(["parse", "--only", "failures"], runs))).toEqual([
      "lost",
      "stumbled",
    ]);
  });

  test("--sample takes the same runs whatever their order, and learn says how many it left out", async () => {
    const box = Sandbox.repo();
    const runs = Array.from({ length: 30 }, (_, at) => ({ task: `Task ${at}` }));
    const sampled = async (some) =>
      tasksIn(await box.ok(["parse", "--sample", "5"], jsonLines(some)));
    expect(await sampled(runs.toReversed())).toEqual((await sampled(runs)).toReversed());
    expect(await box.ok(["learn", "--sample", "5"], runs)).toMatch(
      /5 trajectories: .*25 trajectories left out/s,
    );
  });

  test.each([
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
    ["Windows-1252", (text) => Buffer.from(text, "latin1")],
  ])("a playbook and a config in %s are read, and the playbook stays so", async (_, save) => {
    const box = Sandbox.repo();
    const text = playbookOf("[a-1] helpful=0 harmful=0 :: Café first.");
    box.commit({
      [PLAYBOOK]: save(text),
      "ace.config.json": save(
        '// Ours\n{"sections": [{"name": "Idées", "prefix": "id"}], "model": null,}',
      ),
    });
    await box.ok(["learn"], teaching("Always warm the crème."));
    expect(await box.json(["list"])).toMatchObject([
      { text: "Café first." },
      { section: "Idées", text: "Always warm the crème." },
    ]);
    expect(box.git("show", "--text", "--numstat", "--format=")).not.toMatch(/^\d+\t[1-9]/);
    expect(box.git("status", "--porcelain")).toBe("");
  });
});

test("a folder of Cursor's transcripts teaches from the user, and not from a sub-agent's prompt", async () => {
  const box = await Sandbox.withPlaybook();
  const transcript = (rule) =>
    ["Fix it", rule]
      .map((text) =>
        JSON.stringify({ role: "user", message: { content: `<user_query>${text}</user_query>` } }),
      )
      .join("\n");
  box.write("../agent-transcripts/a/a.jsonl", transcript("Always use pnpm in this repo."));
  box.write("../agent-transcripts/a/subagents/b.jsonl", transcript("Never edit any file."));
  await box.ok(["learn", "../agent-transcripts"]);
  expect(await box.texts()).toEqual(["Always use pnpm in this repo."]);
});
