import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DEFAULTS } from "../src/config/defaults.js";
import { errorLine } from "../src/learn/failures.js";
import { modelReflector } from "../src/learn/model-reflector.js";
import { runToReflect } from "../src/learn/run-to-reflect.js";
import { parsePlaybook } from "../src/playbook/parse.js";
import { byFullness, findByWords } from "../src/refine/pairs.js";
import { modelServer, reflection } from "./support/model-server.js";
import { bullet, read } from "./support/runs.js";
import { PLAYBOOK, Sandbox } from "./support/sandbox.js";

// Real logs and playbooks, which are not part of this repository.
const CORPUS = process.env.ACE_CORPUS;
const file = (...parts) => readFileSync(join(CORPUS, ...parts));
const manifest = (folder) => (CORPUS ? JSON.parse(file(folder, "manifest.json")) : []);

describe.skipIf(!CORPUS).concurrent("the corpus in ACE_CORPUS", () => {
  const logs = manifest("trajectories").filter(({ trajectories }) => trajectories > 0);
  const squeezed = (text) => text.replace(/\s+/g, " ").trim();

  test.each(logs)("$file is read as its manifest says", async (entry) => {
    const { runs, faults, warnings } = await read(file("trajectories", entry.file));
    const trajectories = runs.map(({ trajectory }) => trajectory);
    expect([faults, warnings, trajectories.map(({ format }) => format)]).toEqual([
      [],
      [],
      Array(entry.trajectories).fill(entry.format),
    ]);
    const all = trajectories.flatMap(({ steps }) => steps).filter(({ type }) => type === "tool");
    const calls = entry.extraSubagentCallsInProgressRecords
      ? all.filter(({ agent }) => !agent)
      : all;
    // Where the manifest counts none and notes that the commands may be counted, they are.
    if (entry.toolCalls === 0 && entry.countNote) expect(calls.length).toBeGreaterThan(0);
    else expect(calls).toHaveLength(entry.toolCalls + (entry.extraCallsInResponse ?? 0));
    if (entry.failedToolCalls !== null)
      expect(calls.filter(({ failed }) => failed)).toHaveLength(entry.failedToolCalls);
    const [{ task, outcome }] = trajectories;
    if (entry.taskStartsWith === null) expect(task).toBeUndefined();
    else expect(squeezed(task).startsWith(squeezed(entry.taskStartsWith))).toBe(true);
    const { rewards, results, ...ending } = entry.outcome ?? {};
    if (rewards) expect(trajectories.map((each) => each.outcome.reward)).toEqual(rewards);
    else if (results)
      expect(trajectories.map((each) => each.outcome.success)).toEqual(
        results.map((result) => result === "correct"),
      );
    else if (entry.outcome) expect(Object.values(ending)).toContain(outcome.status);
  });

  test("no log makes a prompt of over 30,000 characters, and each shows the task, the ending and every kind of failure", async () => {
    const { bullets } = parsePlaybook(file("playbooks", "appworld-offline.txt").toString());
    const prompts = [];
    const model = {
      name: "listener",
      complete: async ({ system, user }) => prompts.push(system + user) && '{"lessons": []}',
    };
    const reflector = modelReflector(model, {
      bullets,
      sections: ["Strategies"],
      rounds: 1,
      context: DEFAULTS.contextBullets,
      trajectoryChars: DEFAULTS.trajectoryChars,
      redactPatterns: [],
    });
    for (const entry of logs) {
      for (const run of (await read(file("trajectories", entry.file))).runs) {
        await reflector.reflect(runToReflect(run, 0, new Map()));
        const prompt = prompts.at(-1);
        const { task = "", steps } = run.trajectory;
        const last = steps.at(-1);
        const errors = steps
          .filter(({ failed }) => failed)
          .map(({ output }) => errorLine(output) ?? "");
        // Two errors are of one kind if they differ only in their numbers and paths.
        const kinds = new Map(
          errors.toReversed().map((error) => [error.replace(/\S*[\d/]\S*/g, ""), error]),
        );
        const wanted = [task, last?.text ?? last?.input ?? "", ...kinds.values()].map((text) =>
          squeezed(text).slice(0, 40),
        );
        expect([
          entry.file,
          prompt.length <= 30_000,
          wanted.filter((text) => !squeezed(prompt).includes(text)),
        ]).toEqual([entry.file, true, []]);
      }
    }
  });

  const copilotLogs = manifest("histories").flatMap(({ folder, files }) =>
    files.filter(({ agent }) => agent === "Copilot CLI").map((each) => ({ folder, ...each })),
  );
  test.each(copilotLogs)(
    "Copilot CLI's $file has its start and no nameless call",
    async (entry) => {
      const { runs, faults, warnings } = await read(file("histories", entry.folder, entry.file));
      expect([runs.length, faults, warnings]).toEqual([1, [], []]);
      const { format, time, steps } = runs[0].trajectory;
      expect([format, time.slice(0, 19)]).toEqual(["copilot-cli", entry.start.slice(0, 19)]);
      expect(steps.filter(({ name }) => name === "tool")).toEqual([]);
    },
  );

  test("text logs of different programs can be run together", async () => {
    const texts = logs.filter(({ format }) => format === "plain-text" || format === "aider");
    const { runs } = await read(texts.map((entry) => file("trajectories", entry.file)).join("\n"));
    expect(runs).toHaveLength(texts.reduce((sum, { trajectories }) => sum + trajectories, 0));
  });

  test("of two snapshots of a session, the later shows the model only its new steps", async () => {
    const server = await modelServer({ reflection: reflection() });
    const box = Sandbox.repo().at(".", server.env);
    for (const name of [
      "session-earlier-snapshot.json",
      "session.json",
      "session-earlier-snapshot.json",
    ])
      await box.ok(["learn"], file("trajectories", "gemini-cli", name));
    expect(server.requests.map(({ user }) => user.match(/^CALL /gm).length)).toEqual([4, 5]);
  });

  test.each(manifest("playbooks").filter((entry) => entry.file.endsWith(".txt")))(
    "$file is read whole, and a vote changes one line",
    async (entry) => {
      const box = Sandbox.repo();
      box.commit({ [PLAYBOOK]: file("playbooks", entry.file) });
      const { stdout, stderr } = await box.ace(["list", "--json"]);
      const bullets = JSON.parse(stdout);
      expect([bullets.length, stderr]).toEqual([entry.bullets, ""]);
      await box.ok(["vote", bullets.at(-1).id, "helpful"]);
      expect(box.git("show", "--numstat", "--format=")).toBe(`1\t1\t${PLAYBOOK}`);
    },
  );

  test.each(manifest("playbooks"))("$file is imported with its votes, once", async (entry) => {
    const box = await Sandbox.withPlaybook();
    const path = join(CORPUS, "playbooks", entry.file);
    const [{ added, folded, problems, otherLines }] = (await box.json(["import", path])).files;
    const bullets = await box.json(["list"]);
    const sum = (name) => bullets.reduce((total, each) => total + each[name], 0);
    expect(problems).toEqual([]);
    if (entry.kind === "agents-md") {
      // The manifest counts list items. Some share a bullet, and paragraphs give more.
      const items = file("playbooks", entry.file)
        .toString()
        .match(/(?<=^ *(?:-|\d+\.) ).+/gm);
      const all = bullets.map(({ text }) => text).join("\n");
      expect(items).toHaveLength(entry.bullets);
      expect(items.filter((item) => !all.includes(item))).toEqual([]);
    } else expect(added + folded).toBe(entry.bullets);
    expect([sum("helpful"), sum("harmful")]).toEqual([entry.helpfulSum, entry.harmfulSum]);
    if (entry.kind !== "agents-md") expect(otherLines).toBe(0);
    expect((await box.json(["import", path])).files).toMatchObject([{ commit: null }]);
  });

  test("refine by words merges the labelled duplicates with precision, and no contradiction", async () => {
    const pairs = file("dedupe", "pairs.jsonl")
      .toString()
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const merged = [];
    for (const pair of pairs) {
      const sorted = await byFullness([bullet("a-1", pair.a), bullet("a-2", pair.b)]);
      if ((await findByWords(sorted, () => true)).duplicates.length > 0) merged.push(pair);
    }
    const labelled = (some, wanted) => some.filter(({ label }) => label === wanted).length;
    expect(labelled(merged, "duplicate") / merged.length).toBeGreaterThanOrEqual(0.95);
    expect(labelled(merged, "duplicate") / labelled(pairs, "duplicate")).toBeGreaterThanOrEqual(
      0.25,
    );
    expect(labelled(merged, "contradictory")).toBe(0);
  });

  test("the rules learn to compile a foreign test, and no way round a blocked command", async () => {
    const box = Sandbox.repo();
    const log = file("trajectories", "codex-rollout", "v0.139-subagent.jsonl");
    await box.ok(["learn"], log);
    expect(await box.texts()).toEqual([expect.stringMatching(/only compiled.*go test -c/)]);
    expect(await box.ok(["learn"], log)).toContain("No commit");
  });
});
