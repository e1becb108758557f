import { rmSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { drained, fire, installed } from "../support/hooks.js";
import { failed, ran } from "../support/runs.js";
import { jsonLines, Sandbox } from "../support/sandbox.js";
import { claude } from "../support/sessions.js";

const ERROR = "error: unrecognized subcommand 'yarn'";
const LESSON =
  "Run `yarn` directly, not as `shim yarn`, which fails with \"unrecognized subcommand 'yarn'\".";
const SIGNATURE = "shell: shim: unrecognized subcommand 'yarn'";
const SEEN = "Seen in 3 runs from 2026-03-01 to 2026-03-03, as in 3.json, task T3, step 1.";

const run = (day, more = {}) => ({
  task: `Work of day ${day}`,
  taskId: `T${day}`,
  time: `2026-03-0${day}T09:00:00Z`,
  steps: [failed("shim yarn outdated", ERROR), ran("yarn outdated")],
  ...more,
});

function withLogs(days = [1, 2, 3], box = Sandbox.repo()) {
  for (const day of days) box.write(`../logs/${day}.json`, JSON.stringify(run(day)));
  return box;
}
const LOGS = "../logs";
const oneSpaced = (text) => text.replace(/\s+/g, " ");
const idOf = async (box) => (await box.json(["list"]))[0].id;

test("a program that is missing in one run, and works in others, gives a lesson with its condition", async () => {
  const box = Sandbox.repo();
  const usual = ["A", "B"].map((task) => ({ task, steps: [ran("ruff check .")] }));
  const steps = [failed("ruff check .", "bash: ruff: command not found"), ran("uvx ruff check .")];
  await box.ok(["learn"], [...usual, { task: "C", steps }]);
  expect(await box.texts()).toEqual([expect.stringMatching(/^If `ruff check \.` fails with/)]);
});

describe("a failure in several runs", () => {
  test("gives one lesson, with its evidence wherever it is shown", async () => {
    const box = withLogs();
    expect(await box.ok(["learn", LOGS])).toContain(SEEN);
    expect(await box.texts()).toEqual([LESSON]);
    const [delta] = box.trailers();
    expect(delta.sources.map(({ name }) => name)).toEqual(["1.json", "2.json", "3.json"]);
    expect(delta.ops[0].signature).toBe(SIGNATURE);
    expect(oneSpaced(box.git("log", "-1", "--format=%b"))).toContain(SEEN);
    expect(await box.ok(["show", delta.ops[0].id])).toContain(SEEN);
    expect(await box.ok(["diff", "HEAD~1", "HEAD", "--format", "markdown"])).toContain(SEEN);
  });

  test("is learned from pipes that come one at a time, and is then seen again", async () => {
    const box = Sandbox.repo();
    expect((await box.json(["learn"], run(1))).patterns).toEqual([]);
    expect((await box.json(["learn"], run(2))).patterns).toHaveLength(1);
    await box.ok(["learn"], run(3));
    expect(box.trailers()[0].ops[0].basis).toBe("recurred");
    await box.ok(["learn"], run(4, { shown: [await idOf(box)] }));
    expect((await box.json(["list"]))[0].helpful).toBe(1);
  });

  test("is learned from logs that taught before there was a record, and they do not vote", async () => {
    const box = withLogs([1]);
    await box.ok(["learn", LOGS]);
    rmSync(box.path(".git/ace/runs"), { recursive: true });
    await withLogs([2], box).ok(["learn", LOGS]);
    expect(await box.texts()).toEqual([LESSON]);
    await box.ok(["learn", LOGS, "--again"]);
    expect((await box.json(["list"]))[0].helpful).toBe(0);
  });

  test("is not one run that has grown", async () => {
    const box = Sandbox.repo();
    const records = [
      claude.user("Go"),
      claude.call("c1", "shim yarn why"),
      claude.result("c1", ERROR, true),
    ];
    await box.ok(["learn"], jsonLines(claude.session("s", records)));
    await box.ok(["learn"], jsonLines(claude.session("s", [...records, claude.user("More")])));
    expect((await box.json(["failures"])).failures[0].runs).toBe(1);
  });

  test("leaves no record after a dry run", async () => {
    const box = withLogs();
    expect(await box.ok(["learn", LOGS, "--dry-run"])).toContain(LESSON);
    expect((await box.json(["failures"])).runs).toBe(0);
  });

  test("keeps no quote under --evidence none, and is still known again", async () => {
    const box = withLogs();
    await box.ok(["learn", LOGS, "--evidence", "none"]);
    expect(box.trailers()[0].ops[0].signature).toMatch(/^#[0-9a-f]+$/);
    expect((await box.json(["failures"])).failures[0].bullet).toBe(await idOf(box));
  });

  test("is not learned if an instruction file says it", async () => {
    const box = withLogs();
    box.commit({ "AGENTS.md": "# Notes\n\n- Never run `shim yarn`.\n" });
    expect(await box.ok(["learn", LOGS])).toContain("AGENTS.md says it already");
    expect(await box.texts()).toEqual([]);
  });

  test("does not come back in other words once it is rejected in review", async () => {
    const box = Sandbox.repo();
    const unmended = { steps: [failed("shim yarn outdated", ERROR)] };
    await box.ok(["learn", "--review"], jsonLines([run(1, unmended), run(2, unmended)]));
    expect(await box.ok(["review"])).toContain("Seen in 2 runs");
    await box.ok(["review", "--reject", "all"]);
    const report = await withLogs([3, 4], box).json(["learn", LOGS, "--review"]);
    expect(report.patterns).toEqual([]);
  });

  test("goes with revert --source only when too few runs are left", async () => {
    const box = withLogs();
    await box.ok(["learn", LOGS]);
    expect(await box.ok(["revert", "--source", "1.json"])).toContain("2 other runs support it");
    expect(await box.texts()).toEqual([LESSON]);
    await box.ok(["revert", "--source", "2.json"]);
    expect(await box.texts()).toEqual([]);
  });

  test("reaches review from hooks, and a hook's runs support nothing that skips review", async () => {
    const { box } = await installed("claude");
    for (const day of [1, 2]) {
      withLogs([day], box);
      const transcript_path = box.path(`../logs/${day}.json`);
      await fire(box, "claude", "SessionEnd", { session_id: `s${day}`, transcript_path });
      await drained(box);
    }
    expect(await box.ok(["review"])).toContain(LESSON);
    expect((await box.json(["learn"], run(3))).patterns).toEqual([]);
  });
});

describe("a file that has not changed", () => {
  /** Makes it unreadable as a log, with the same size and time. */
  function spoil(box, path, time) {
    box.write(path, "x".repeat(box.read(path).length));
    utimesSync(box.path(path), time, time);
  }

  test("is not read again, until it is needed", async () => {
    const [box, path] = [withLogs(), "../logs/1.json"];
    utimesSync(box.path(path), 1000, 1000);
    await box.ok(["learn", LOGS]);
    spoil(box, path, 1000);
    const { trajectories } = await box.json(["learn", LOGS]);
    expect(trajectories.map(({ status }) => status)).toEqual(["known", "known", "known"]);
    expect((await box.json(["learn", LOGS, "-p", "other"])).trajectories).toHaveLength(2);
  });

  test("gives its pattern to another branch", async () => {
    const box = withLogs();
    box.git("branch", "other");
    await box.ok(["learn", LOGS]);
    box.git("switch", "-q", "other");
    await box.ok(["learn", LOGS]);
    expect(await box.texts()).toEqual([LESSON]);
  });
});

describe("ace failures", () => {
  test("lists the most frequent first, with the fix, and writes nothing", async () => {
    const box = withLogs();
    box.write(
      "../logs/0.json",
      JSON.stringify({ task: "X", steps: [failed("tree", "tree: command not found")] }),
    );
    const { failures } = await box.json(["failures", LOGS]);
    expect(failures.map(({ runs }) => runs)).toEqual([3, 1]);
    const [{ signature, calls, first, last, example, fix, bullet }] = failures;
    expect(signature).toBe(SIGNATURE);
    expect(calls).toBe(3);
    expect(first).toMatch(/^2026-03-01/);
    expect(last).toMatch(/^2026-03-03/);
    expect(example).toContain("shim yarn outdated");
    expect(fix).toBe("run it without `shim`");
    expect(bullet).toBeNull();
    expect(box.has(".git/ace/runs")).toBe(false);
  });

  test("reads the record, and names a bullet that waits and then one that has landed", async () => {
    const box = withLogs();
    const [{ ops }] = (await box.json(["learn", LOGS, "--review"])).patterns;
    expect(await box.ok(["failures"])).toContain(`bullet: ${ops[0].id}, which waits for review`);
    await box.ok(["review", "--accept", "all"]);
    expect((await box.json(["failures"])).failures[0].bullet).toBe(ops[0].id);
    expect((await box.json(["failures", "--since", "2026-03-03"])).runs).toBe(1);
  });

  test("knows a person's bullet for the same failure", async () => {
    const box = withLogs(undefined, await Sandbox.withPlaybook("[own-1] Avoid `shim yarn`.\n"));
    expect((await box.json(["failures", LOGS])).failures[0].bullet).toBe("own-1");
    expect((await box.json(["learn", LOGS])).patterns).toEqual([]);
  });

  test("reads a pipe, outside any repository", async () => {
    const box = Sandbox.empty();
    expect(await box.ok(["failures"], jsonLines([run(1), run(2)]))).toContain("2 calls in 2 runs");
    expect((await box.ace(["failures"])).stderr).toContain("no run record");
  });
});
