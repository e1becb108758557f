import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { modelServer, reflection } from "../support/model-server.js";
import { jsonLines, Sandbox } from "../support/sandbox.js";
import { claude, codex, NO_PYTHON } from "../support/sessions.js";

const AGENTS = {
  "Claude Code": {
    log: (id, steps) => claude.session(id, [claude.user("Draw the chart"), ...steps]),
    said: claude.user,
    mends: (id) => [
      claude.call(`${id}1`, "python chart.py"),
      claude.result(`${id}1`, NO_PYTHON, true),
      claude.call(`${id}2`, "python3 chart.py"),
      claude.result(`${id}2`, "drawn"),
    ],
  },
  Codex: {
    log: (id, steps, more = {}) => [
      ...(id === "parent" ? [] : [codex.meta(id, { forked_from_id: "parent", ...more })]),
      codex.meta("parent"),
      codex.said("user", "Draw the chart"),
      ...steps,
    ],
    said: (text) => codex.said("user", text),
    mends: (id) => [
      ...codex.ran(`${id}1`, "python chart.py", 127, NO_PYTHON),
      ...codex.ran(`${id}2`, "python3 chart.py", 0, "drawn"),
    ],
  },
};

function boxWith(logs, env = {}) {
  const box = Sandbox.repo().at(".", env);
  for (const [name, records] of Object.entries(logs)) box.write(name, jsonLines(records));
  return box;
}

async function votesAfter(box, ...commands) {
  for (const names of commands) await box.ok(["learn", ...names.split(" ")]);
  return (await box.json(["list"])).map(({ helpful }) => helpful);
}

describe.concurrent.each(Object.entries(AGENTS))("a fork in %s", (_, { log, said, mends }) => {
  const logs = {
    parent: log("parent", [...mends("a"), said("Now add a title")]),
    fork: log("fork", [...mends("a"), said("Now add a legend")]),
    busy: log("busy", [...mends("a"), ...mends("b")]),
  };

  test.each([["parent", "fork"], ["fork", "parent"], ["fork parent"], ["fork"]])(
    "teaches the copied steps once: %s, then %s",
    async (...commands) => expect(await votesAfter(boxWith(logs), ...commands)).toEqual([0]),
  );

  test("votes from its own steps", async () => {
    expect(await votesAfter(boxWith(logs), "parent", "busy")).toEqual([1]);
  });

  test("casts no second vote where the clone has no note of the steps", async () => {
    const box = boxWith(logs);
    await box.ok(["learn", "parent"]);
    rmSync(join(box.dir, ".git", "ace", "cache"), { recursive: true });
    expect(await votesAfter(box, "fork")).toEqual([0]);
  });

  test("casts no second vote after `ace parse`", async () => {
    const box = boxWith(logs);
    await box.ok(["learn"], await box.ok(["parse", "parent", "fork"]));
    expect(await votesAfter(box)).toEqual([0]);
  });

  test("teaches what its parent taught only on another branch", async () => {
    const box = boxWith(logs);
    box.commit({ "a.txt": "a" });
    box.git("switch", "-c", "other");
    await box.ok(["learn", "parent"]);
    box.git("switch", "-");
    expect(await votesAfter(box, "fork")).toEqual([0]);
  });

  test("shows a model only its own steps", async () => {
    const server = await modelServer({ reflection: reflection() });
    await boxWith(logs, server.env).ok(["learn", "parent", "fork"]);
    const prompts = server.requests.map(({ user }) => user);
    expect(prompts.filter((prompt) => prompt.includes("add a legend"))).toEqual([
      expect.stringContaining("taught already"),
    ]);
  });
});

test("a copy of a session's later part, learned first, leaves the rest to teach", async () => {
  const { log, said, mends } = AGENTS["Claude Code"];
  const parent = log("parent", [
    said("Never edit the vendor folder."),
    said("Go on"),
    ...mends("a"),
  ]);
  const resumed = parent.slice(2).map((record) => ({ ...record, sessionId: "resumed" }));
  expect(await votesAfter(boxWith({ parent, resumed }), "resumed", "parent")).toEqual([0, 0]);
});

test("a sub-agent's copy, learned first, does not use up the user's words", async () => {
  const { log, said, mends } = AGENTS.Codex;
  const steps = [...mends("a"), said("Now go on"), said("Never edit the vendor folder.")];
  const logs = {
    parent: log("parent", steps),
    sub: log("sub", steps, { parent_thread_id: "parent" }),
  };
  expect(await votesAfter(boxWith(logs), "sub", "parent")).toEqual([0, 0]);
});

test("two sessions that only do the same things both count", async () => {
  const { log, mends } = AGENTS["Claude Code"];
  const one = log("one", mends("a"));
  const two = one.map((record) => ({ ...record, sessionId: "two", uuid: `${record.uuid}b` }));
  expect(await votesAfter(boxWith({ one, two }), "one two")).toEqual([1]);
});
