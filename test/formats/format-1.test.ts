import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

// The files in format-1/ are what ace wrote in that format. Never change one: add a folder.
const written = (name) => readFileSync(new URL(`format-1/${name}.txt`, import.meta.url), "utf8");
const TRAILERS = written("trailers").trim().split("\n");
const DELTAS = TRAILERS.map((line) => JSON.parse(line.slice("Ace-Delta:".length)));

/** Made with git alone. A commit must touch the playbook to be read, so each adds a blank line. */
function oldRepository() {
  const box = Sandbox.repo();
  for (const [at, trailer] of TRAILERS.entries())
    box.commit(
      { [PLAYBOOK]: written("playbook") + "\n".repeat(TRAILERS.length - at - 1) },
      `Delta ${at}\n\n${trailer}`,
    );
  box.commit({
    "playbooks/default.rejected.md": written("rejected"),
    "ace.config.json": written("config"),
  });
  return box;
}

describe.concurrent("a repository in format 1", () => {
  test("is read whole, with no warning", async () => {
    const box = oldRepository();
    const { stdout, stderr } = await box.ace(["log", "--json"]);
    const deltas = JSON.parse(stdout).map(({ delta, ops }) => ({ ...delta, ops }));
    expect([deltas.toReversed(), stderr]).toEqual([DELTAS, ""]);
    expect(await box.json(["list"])).toMatchObject([
      {
        id: "flow-15954874",
        section: "Workflow",
        text: "Always count parcels twice, as #12 asks.",
      },
      { id: "t-2", helpful: 4, harmful: 1, flags: ["pinned"], tags: ["ci"] },
    ]);
    expect(await box.json(["list", "--rejected"])).toMatchObject([
      { id: "flow-41981418", by: "Test User", on: "2026-12-25", why: "We do now" },
    ]);
    expect(await box.json(["check"])).toMatchObject({ ok: true, findings: [] });
  });

  test("still knows its logs, rejections, merges and queue, and its deltas can be undone", async () => {
    const box = oldRepository();
    const head = box.head();
    expect(await box.ok(["learn"], written("log"))).toContain("1 already learned");
    await box.ok(["learn"], teaching("Never ship on a Friday.", "Another run"));
    expect(box.head()).toBe(head);
    box.write(".git/ace/queue/40a59254a1a8.json", written("queued"));
    await box.ok(["learn", "--queued"]);
    expect(await box.ok(["learn", "--queued"])).toBe("The queue is empty.\n");
    expect(await box.json(["vote", "t-1", "harmful"])).toMatchObject({ bullet: { id: "t-2" } });
    await box.ok(["revert", DELTAS.find(({ ops }) => ops[0].reason === "prune").id]);
    expect(await box.texts()).toEqual(
      expect.arrayContaining(["Always label a crate.", "Guess the port."]),
    );
  });
});

describe.concurrent("a later format", () => {
  const LATER = 'Later\n\nAce-Delta: {"v":2,"id":"abc","playbook":"default","changes":[]}';

  test("in a trailer is reported, and what its commit did is neither judged nor undone", async () => {
    const box = oldRepository();
    box.deleteLine("count parcels", LATER);
    const later = box.head();
    for (const args of [["log"], ["vote", "t-2", "helpful"], ["revert", later]])
      expect((await box.ace(args)).stderr).toContain(
        `${later.slice(0, 7)} has a delta in format 2`,
      );
    expect([
      await box.texts(),
      await box.texts("--rejected"),
      box.git("rev-parse", "HEAD~"),
    ]).toEqual([["Run the slow tests nightly."], ["Never ship on a Friday."], later]);
  });

  test("on a review branch keeps ace from rewriting it", async () => {
    const box = oldRepository();
    box.git("checkout", "-qb", "ace/learn/default");
    box.deleteLine("count parcels", LATER);
    const later = box.head();
    box.git("checkout", "-q", "main");
    box.commit({ "src/app.js": "two\n" });
    const { status, stderr } = await box.ace(["sync"]);
    expect([status, box.git("rev-parse", "ace/learn/default")]).toEqual([1, later]);
    expect(stderr).toContain("needs a newer ace");
  });

  test("in the queue is reported and kept", async () => {
    const box = oldRepository();
    box.write(".git/ace/queue/later.json", '{"v":2}');
    expect((await box.ace(["learn", "--queued"])).stderr).toContain("from a newer ace");
    expect(box.read(".git/ace/queue/later.json")).toBe('{"v":2}');
  });
});
