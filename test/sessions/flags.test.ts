import { expect, test } from "vitest";
import { needs } from "../support/programs.js";
import { jsonLines, Sandbox } from "../support/sandbox.js";
import { claude, codex } from "../support/sessions.js";

const LONG_AGO = "2020-01-01T00:00:00Z";
const namesIn = (stdout) => JSON.parse(stdout).trajectories.map(({ source }) => source.name);

async function withSessions() {
  const box = await Sandbox.withPlaybook();
  const [cwd, timestamp] = [box.dir, LONG_AGO];
  for (const id of ["a", "b"])
    box.write(
      `../.codex/sessions/rollout-${id}.jsonl`,
      jsonLines([codex.meta(id, { cwd, timestamp }), codex.said("user", `Fix ${id}`)]),
    );
  box.write(
    "../.claude/projects/p/c.jsonl",
    jsonLines(claude.session("c", [{ ...claude.user("Fix c"), cwd, timestamp: "2019-01-01" }])),
  );
  box.write("runs/old.json", jsonLines({ task: "Old", time: LONG_AGO }));
  box.write("runs/new.json", jsonLines({ task: "New", time: new Date().toISOString() }));
  box.write("runs/undated.json", jsonLines({ task: "Undated" }));
  return box;
}

test("--sessions says what it found, and --since keeps old sessions that went on", async () => {
  const box = await withSessions();
  const { stdout, stderr } = await box.ace("learn runs --sessions --since 2w --json".split(" "));
  expect(stderr).toContain("Found 3 sessions of this repository: 2 of Codex, 1 of Claude Code.");
  expect(namesIn(stdout)).toEqual([
    "c.jsonl",
    "rollout-a.jsonl",
    "rollout-b.jsonl",
    "new.json",
    "undated.json",
  ]);
});

test.each([
  ["12h", ["new.json", "undated.json"]],
  ["2020-01-02", ["new.json", "undated.json"]],
  ["2020-01-01T00:30+01:00", ["new.json", "old.json", "undated.json"]],
])("--since %s narrows named logs by the time of each run", async (since, names) => {
  const box = await withSessions();
  expect(namesIn(await box.ok(["learn", "runs", "--since", since, "--json"]))).toEqual(names);
});

test.each(["30", "3m", "0d", "2026-02-30", "2026-13-01", "yesterday"])(
  "--since %s is refused",
  async (since) => {
    const { status, stderr } = await Sandbox.repo().ace(["learn", "--sessions", "--since", since]);
    expect(stderr).toContain("--since takes a time such as 12h, 30d or 2w, or a date");
    expect(status).toBe(2);
  },
);

test("with no session to find, it says where it looked", async () => {
  const box = await Sandbox.withPlaybook();
  const { status, stderr } = await box.ace(["learn", "--sessions"]);
  expect(stderr).toContain("Found no session of this repository. ace looked in:");
  expect(stderr).toContain(box.path("../.codex/archived_sessions"));
  expect(status).toBe(1);
});

test("with no input on a terminal, it points to --sessions and does not look", async (context) => {
  needs(context, "script");
  const box = await withSessions();
  const { status, screen } = await box.converse(["learn"], []);
  expect(screen).toContain("ace learn --sessions");
  expect(screen).not.toContain("Found");
  expect(status).toBe(2);
});
