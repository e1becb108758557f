import { spawn, spawnSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { forEachInTurns } from "../../src/system/safe-stop.js";
import { lesson, modelServer, reflection } from "../support/model-server.js";
import { needs } from "../support/programs.js";
import { PNPM_RUN, playbookOf } from "../support/runs.js";
import { ACE, PLAYBOOK, Sandbox } from "../support/sandbox.js";
import { locksIn, Scene } from "./scenes.js";

const START = playbookOf("[a-1] helpful=0 harmful=0 :: First.");
const SOON = { timeout: 60_000 };

describe.concurrent("Ctrl-C", () => {
  test("does not wait for the model, says what was committed, and keeps the rest", async () => {
    const { env } = await modelServer({
      reflection: ({ user }) =>
        user.includes("slow")
          ? () => undefined
          : reflection([lesson("Weigh a parcel first.", "Ship the parcel")]),
    });
    const box = (await Sandbox.withPlaybook(START)).at(".", env);
    const runs = ["a", "b", "c", "d", "slow"].map((word) => ({ task: `Ship the parcel ${word}` }));
    const { child, done } = box.start(process.execPath, [ACE, "learn"], runs);
    await vi.waitFor(() => expect(box.read()).toContain("Weigh"), SOON);
    child.kill("SIGINT");
    const { status, stderr } = await done;
    expect([status, locksIn(box)]).toEqual([130, []]);
    expect(stderr).toContain(`made 1 commit on main (up to ${box.head().slice(0, 7)})`);
    const up = await modelServer({
      reflection: reflection([lesson("Label a crate last.", "Ship the parcel")]),
    });
    await box.at(".", up.env).ok(["learn", "--queued"]);
    expect(await box.texts()).toContain("Label a crate last.");
  });

  test("reaches the whole process group, and still leaves no move half done", async () => {
    const box = await Sandbox.withPlaybook(START);
    const hook = ".git/hooks/reference-transaction";
    box.write(hook, '#!/bin/sh\n[ "$1" != prepared ] || kill -INT "-$(cat ../pid)"\n');
    chmodSync(box.path(hook), 0o755);
    const options = { cwd: box.dir, env: box.env, detached: true };
    const child = spawn(process.execPath, [ACE, "vote", "a-1", "helpful"], options);
    box.write("../pid", String(child.pid));
    const stderr = (await child.stderr.toArray()).join("");
    expect(stderr).toContain(
      `Stopped, having made 1 commit on main (up to ${box.head().slice(0, 7)}).\n`,
    );
    expect([locksIn(box), box.git("status", "--porcelain")]).toEqual([[], ""]);
  });

  test("does not wait for someone else's index.lock, and leaves it", async () => {
    const box = await Sandbox.withPlaybook(START);
    box.write(".git/index.lock", "");
    const { child, done } = box.start(process.execPath, [ACE, "vote", "a-1", "helpful"]);
    await vi.waitFor(() => expect(box.has(".git/ace/journal.json")).toBe(true), SOON);
    child.kill("SIGINT");
    const { status, stderr } = await done;
    expect([status, locksIn(box)]).toEqual([130, ["index.lock"]]);
    expect(stderr).toContain("having made no commit");
  });
});

test("a long loop lets the event loop turn, so that a signal is noticed", async () => {
  const seen = [];
  setImmediate(() => seen.push("signal"));
  await forEachInTurns(["a", "b"], (item) => {
    spawnSync("sleep", ["0.1"]);
    seen.push(item);
  });
  expect(seen).toEqual(["a", "signal", "b"]);
});

describe.concurrent("a place that cannot be written", () => {
  test("a held index.lock is named and left alone, and the input is kept", async () => {
    const box = await Sandbox.withPlaybook(START);
    box.write(".git/index.lock", "");
    const { status, stderr } = await box.ace(["learn"], PNPM_RUN);
    expect([status, box.read(), locksIn(box)]).toEqual([1, START, ["index.lock"]]);
    expect(stderr).toMatch(/Another git command holds .*index\.lock/);
    rmSync(box.path(".git/index.lock"));
    await box.ok(["learn", "--queued"]);
    expect(box.read()).toContain("pnpm test");
  });

  test("a branch's lock that is not ace's is named and left alone", async () => {
    const box = await Sandbox.withPlaybook(START);
    box.write(".git/refs/heads/main.lock", "");
    const { status, stderr } = await box.ace(["vote", "a-1", "helpful"]);
    expect([status, box.read(), locksIn(box)]).toEqual([1, START, ["refs/heads/main.lock"]]);
    expect(stderr).toContain("main.lock");
  });

  test("a disk that fills up at any write is named, and nothing is lost", async () => {
    const scene = await Scene.of("learn");
    const { steps, state } = await scene.unbroken();
    const beforeMove = steps.slice(0, steps.indexOf("git update-ref 1"));
    const writes = beforeMove.filter((step) => /^(writeFileSync \d+|rename 1)$/.test(step));
    expect(writes.length).toBeGreaterThan(3);
    for (const step of writes)
      await scene.trial(async (box) => {
        const trip = { TRIP_AT: step, TRIP_WITH: "ENOSPC" };
        const { status, stderr } = await scene.start(box, trip).done;
        expect([status, locksIn(box)], stderr).toEqual([1, []]);
        expect(stderr).toContain("The disk is full");
        await scene.expectRecovery(box, state, step);
      });
  });

  test.for([".git", ".git/objects", "playbooks"])(
    "a read-only %s is named",
    async (folder, context) => {
      if (process.getuid() === 0) needs(context, "setpriv");
      const box = await Sandbox.withPlaybook(START);
      const chmod = (mode) => box.start("chmod", ["-R", mode, folder]).done;
      // Root may write anywhere, until it gives that up.
      const unprivileged = process.getuid() === 0 ? "setpriv --bounding-set=-dac_override" : "";
      const ace = (command, input?) =>
        box.start(
          "sh",
          ["-c", `${unprivileged} "$0" "$1" ${command}`, process.execPath, ACE],
          input,
        ).done;
      await chmod("a-w");
      const [learned, logged] = [await ace("learn", PNPM_RUN), await ace("log")];
      await chmod("u+w");
      expect([learned.status, logged.status, box.read(), locksIn(box)]).toEqual([1, 0, START, []]);
      expect(learned.stderr).toMatch(new RegExp(`${folder}.*Check its permissions`));
      await box.ok(["learn"], PNPM_RUN);
      expect(box.git("status", "--porcelain")).toBe("");
    },
  );
});

test("a reader that stops early is no error, and a full disk for the output is", async (context) => {
  needs(context, "bash");
  const lines = Array.from(
    { length: 9000 },
    (_, at) => `[a-${at}] Count the stock of shelf ${at}.`,
  );
  const box = Sandbox.repo();
  box.commit({ [PLAYBOOK]: playbookOf(...lines) });
  const shell = (line) =>
    box.start("bash", ["-o", "pipefail", "-c", `"$0" "$1" ${line}`, process.execPath, ACE]).done;
  for (const command of ["render", "render --budget 900000", "list", "log"])
    expect(await shell(`${command} | head -1`), command).toMatchObject({ status: 0, stderr: "" });
  expect(await shell("render > /dev/full")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("The disk is full"),
  });
});
