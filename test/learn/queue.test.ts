import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { lesson, modelServer, reflection } from "../support/model-server.js";
import { APPLES, BRIDGES, CANDLES, playbookOf, RUNS, ran, teaching } from "../support/runs.js";
import { ACE, jsonLines, PROJECT, Sandbox } from "../support/sandbox.js";
import { SAMPLES, saved } from "../trajectory/all-samples.js";

const START = playbookOf("[a-1] helpful=0 harmful=0 :: Run `make check` first.");
const SOON = { timeout: 60_000 };
const queued = (box) =>
  box.has(".git/ace/queue")
    ? readdirSync(box.path(".git/ace/queue")).filter((name) => name.endsWith(".json"))
    : [];

describe.concurrent("a job that waits for a model", () => {
  const MODEL = ["--model-command", "cat ../reply.json"];
  async function waiting() {
    const box = await Sandbox.withPlaybook(START);
    box.write("../run.json", jsonLines(teaching(APPLES)));
    expect((await box.ace(["learn", "../run.json", ...MODEL])).status).toBe(1);
    const reply = { ...reflection([lesson("Weigh fruit before it ships.", APPLES)]), ops: [] };
    box.write("../reply.json", JSON.stringify(reply));
    return box;
  }

  test.each([
    ["the rules read its file", (box) => box.ok(["learn", "../run.json"])],
    ["the rules read it from a pipe", (box) => box.ok(["learn"], teaching(APPLES))],
    [
      "another model fails on it",
      (box) => box.ace(["learn", "../run.json", "--model-command", "false"]),
    ],
    [
      "--queued runs inside an eval",
      (box) => box.at(".", { ACE_ON_TRIAL: "default" }).ok(["learn", "--queued"]),
    ],
    [
      "--queued runs inside a model call",
      (box) => box.at(".", { ACE_INSIDE_MODEL_CALL: "1" }).ok(["learn", "--queued"]),
    ],
    ["a dry run reads it", (box) => box.ok(["learn", "--queued", "--dry-run"])],
  ])("is still learned by that model after %s", async (_, meanwhile) => {
    const box = await waiting();
    await meanwhile(box);
    await box.ace(["learn", "--queued"]);
    expect(await box.texts()).toContain("Weigh fruit before it ships.");
  });

  test.each([
    ["its own model has read it", ["../run.json", ...MODEL]],
    ["a flag on --queued has put the rules in its place", ["--queued", "--model", "none"]],
  ])("leaves the queue once %s", async (_, args) => {
    const box = await waiting();
    await box.ok(["learn", ...args]);
    expect(queued(box)).toEqual([]);
  });

  test("is kept once if the model that replaced its own fails too", async () => {
    const box = await waiting();
    await box.ace(["learn", "--queued", "--model-command", "false"]);
    expect(queued(box)).toHaveLength(1);
  });
});

describe.concurrent("a pipe that stays open", () => {
  /** `stop` sends a signal, or with none ends the input. */
  function piping(box, text, args = []) {
    const options = { cwd: box.dir, env: box.env, stdio: ["pipe", "ignore", "ignore"] };
    const child = spawn(process.execPath, [ACE, "learn", ...args], options);
    const ended = once(child, "exit");
    child.stdin.write(text);
    const stop = (signal?) => (signal ? child.kill(signal) : child.stdin.end()) && ended;
    return { write: (more) => child.stdin.write(more), stop };
  }

  test("has its lessons and votes committed as they come", async () => {
    const box = await Sandbox.withPlaybook(START);
    const { write, stop } = piping(box, jsonLines(teaching(APPLES)));
    await vi.waitFor(() => expect(box.read()).toContain(APPLES), SOON);
    write(jsonLines([..."abcd"].map((task) => ({ task, steps: [ran("make check")] }))));
    await vi.waitFor(() => expect(box.read()).toContain("[a-1] helpful=4"), SOON);
    expect(await stop()).toEqual([0, null]);
    expect(queued(box)).toEqual([]);
  });

  test("keeps a session that is not over through a kill, redacted", async () => {
    const box = await Sandbox.withPlaybook(START);
    const session = SAMPLES.find(({ format }) => format === "claude-code-session");
    const log = saved(session.log("one")).replaceAll("café", "pat@example.org");
    const { stop } = piping(box, log);
    await vi.waitFor(() => expect(queued(box)).toHaveLength(1), SOON);
    await stop("SIGKILL");
    expect(box.read(`.git/ace/queue/${queued(box)[0]}`)).not.toContain("pat@example.org");
    await box.ok(["learn", "--queued"]);
    expect(queued(box)).toEqual([]);
    expect((await box.json(["learn"], log)).trajectories[0].status).toBe("known");
  });

  test("keeps a session whose pipe never falls silent, until the whole of it is learned", async () => {
    const box = await Sandbox.withPlaybook(START);
    const log = saved(SAMPLES.find(({ format }) => format === "claude-code-session").log("one"));
    const { write, stop } = piping(box, log + "\n".repeat(1024));
    const flowing = setInterval(() => write("\n"), 20);
    await vi
      .waitFor(() => expect(queued(box)).toHaveLength(1), SOON)
      .finally(() => clearInterval(flowing));
    await stop("SIGTERM");
    await box.ok(["learn"], log);
    expect(queued(box)).toEqual([]);
  });

  test("sends a session to the model once, when it is over", async () => {
    const server = await modelServer({ reflection: reflection() });
    const box = (await Sandbox.withPlaybook(START)).at(".", server.env);
    const session = SAMPLES.find(({ format }) => format === "claude-code-session");
    const { stop } = piping(box, saved(session.log("one")));
    await vi.waitFor(() => expect(queued(box)).toHaveLength(1), SOON);
    expect(server.requests).toHaveLength(0);
    await stop();
    expect(server.requests).toHaveLength(1);
    expect(queued(box)).toEqual([]);
  });
});

test.concurrent.each(["git config 1", "git update-ref 1", "git update-ref 2"])(
  "the rules lose no piped run to a kill at %s, from the playbook's set-up on",
  async (step) => {
    const box = Sandbox.repo();
    const args = ["--require", `${PROJECT}test/safety/tripwire.cjs`, ACE, "learn"];
    const { status } = await box.at(".", { TRIP_AT: step }).start(process.execPath, args, RUNS)
      .done;
    expect(status).toBe(null);
    await box.ok(["learn", "--queued"]);
    expect(await box.texts()).toEqual([APPLES, BRIDGES, CANDLES]);
    expect(queued(box)).toEqual([]);
  },
);
