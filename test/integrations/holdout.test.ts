import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openPlaybook } from "../../dist/index.js";
import { drained, fire } from "../support/hooks.js";
import { served } from "../support/project.js";
import { recorded } from "../support/record.js";
import { playbookOf } from "../support/runs.js";
import { jsonLines, Sandbox } from "../support/sandbox.js";
import { claude, codex } from "../support/sessions.js";

const IDS = Array.from({ length: 12 }, (_, at) => `a-${at + 1}`);
const TEXT = playbookOf(
  "[pin-1] pinned :: Stay polite.",
  ...IDS.map((id, at) => `[${id}] Count the ${at % 2 ? "apples" : "bridges"} on shelf ${at}.`),
);
const idsIn = (text) => text.match(/(?<=^\[)[\w-]+/gm) ?? [];
const heldOut = (box, key, ...more) =>
  box.json(["render", "--holdout", "0.5", "--key", key, ...more]);
const listsOf = ({ ids, shown = ids, withheld }) => ({ shown, withheld });

describe.concurrent("a holdout", () => {
  test("takes bullets out of the finished render, but none that a block supplies", async () => {
    const box = await Sandbox.withPlaybook(TEXT);
    for (const more of [
      ["--budget", "90"],
      ["-q", "apples", "--base", "HEAD"],
    ]) {
      const [whole, part] = [await box.json(["render", ...more]), await heldOut(box, "k", ...more)];
      expect(whole).not.toHaveProperty("withheld");
      expect(part.withheld).not.toEqual([]);
      expect([...part.ids, ...part.withheld].sort()).toEqual(whole.ids.sort());
      expect(idsIn(part.text)).toEqual(part.ids);
      expect(part.holdoutKey).toMatch(/^[0-9a-f]{12}$/);
    }
    await box.ok(["render", "--into", "web/AGENTS.md", "-q", "apples"]);
    box.git("add", "web");
    await box.ok(["render", "--into", "CLAUDE.local.md", "-q", "10"]);
    const { withheld } = await box.json(["render", "--holdout", "1", "--key", "k"]);
    expect(withheld).toEqual(["a-1", "a-3", "a-5", "a-7", "a-9"]);
    const { stderr } = await box.ace(["hook", "install", "claude", "--holdout", "0.2"]);
    expect(stderr).toContain("cannot withhold those");
  });

  test("that makes no sense is refused", async () => {
    const box = await Sandbox.withPlaybook(TEXT);
    for (const [line, message] of [
      ["render --holdout 0.2", "needs --key"],
      ["render --key k", "needs --holdout"],
      ["render --holdout 20 --key k", "from 0 to 1"],
      ["render --holdout 0.2 --key k --into AGENTS.md", "--into takes no --holdout"],
      ["render --holdout 0.2 --key k --format paper", "takes no --holdout"],
      ["hook status --holdout 0.2", "goes with `ace hook install`"],
    ])
      expect((await box.ace(line.split(" "))).stderr, line).toContain(message);
    const playbook = await openPlaybook({ cwd: box.dir });
    for (const options of [{ holdout: 0.2 }, { key: "k" }, { holdout: "0.2", key: "k" }])
      await expect(playbook.render(options)).rejects.toMatchObject({ code: "usage" });
  });

  test("is recorded by wrap, as is a plain run, though neither teaches", async () => {
    const box = await Sandbox.withPlaybook(TEXT);
    const playbook = await openPlaybook({ cwd: box.dir, env: box.env });
    const given = [];
    const agent = async ({ playbook }) => void given.push(idsIn(playbook));
    const plain = playbook.wrap(agent);
    await Promise.all([plain("Count"), plain("Count")]);
    const drawn = playbook.wrap(agent, { render: { holdout: 0.5 } });
    await drawn("Count");
    await drawn("Count");
    await playbook.wrap(agent, {
      render: (_, [, user]) => ({ holdout: 0.5, key: user }),
      learn: { only: "failures" },
      feedback: () => true,
    })("Count", "kim");
    const runs = recorded(box);
    expect(runs.map(({ shown = [] }) => shown)).toEqual(given);
    expect(new Set(runs.map(({ source }) => source.id)).size).toBe(5);
    expect(runs.map(({ withheld }) => Boolean(withheld))).toEqual([false, false, true, true, true]);
    expect(runs.filter(({ time }) => !(Date.parse(time) > 0))).toEqual([]);
    expect(runs[2].holdoutKey).not.toBe(runs[3].holdoutKey);
    const kims = await heldOut(box, "kim");
    expect(runs[4]).toMatchObject({ ...listsOf(kims), success: true });
    expect({ ...(await playbook.rendering({ holdout: 0.5, key: "kim" })) }).toEqual(kims);
  });

  test("reaches a run over HTTP by its key", async ({ onTestFinished }) => {
    const box = await Sandbox.withPlaybook(TEXT);
    const { url, token } = await served(box, onTestFinished);
    const call = (path, log?) =>
      fetch(`${url}/api/context/${path}`, {
        headers: { authorization: `Bearer ${token}` },
        ...(log && { method: "POST", body: JSON.stringify([{ role: "user", content: log }]) }),
      });
    const part = await (await call("playbook/context?holdout=0.5&key=r1")).json();
    expect(part).toEqual(await heldOut(box, "r1"));
    const whole = await (await call("playbook/context?key=r2")).json();
    expect((await call("playbook/context?holdout=0.5")).status).toBe(400);
    expect((await call("learn?key=r3", "Three")).status).toBe(404);
    await call("learn?key=r1&outcome=failure", "One");
    await call("learn?key=r2", "Two");
    expect(recorded(box).map(listsOf)).toEqual([part, whole].map(listsOf));
    expect(recorded(box)[0]).toMatchObject({ success: false, time: expect.any(String) });
  });
});

describe.concurrent("what a hook gave", () => {
  const givenBy = (reply) => idsIn(reply.hookSpecificOutput.additionalContext);
  async function hooked(agent, ...args) {
    const box = await Sandbox.withPlaybook(TEXT);
    await box.ok(["hook", "install", agent, ...args]);
    return box;
  }

  test("reaches a session and its sub-agent, whoever reads their logs", async () => {
    const box = await hooked("claude", "--holdout", "0.5");
    expect(await box.ok(["hook", "status"])).toContain("withheld from 50% of sessions");
    const expected = listsOf(await heldOut(box, "s1"));
    const folder = `../.claude/projects/${box.dir.replace(/[^a-z0-9]/gi, "-")}`;
    const event = { transcript_path: box.path(`${folder}/s1.jsonl`) };
    expect(givenBy(await fire(box, "claude", "SessionStart", event))).toEqual(expected.shown);
    const child = await fire(box, "claude", "SubagentStart", { ...event, agent_id: "a1" });
    expect(givenBy(child)).toEqual(expected.shown);
    const asked = { session_id: "s1", hook_event_name: "UserPromptSubmit", prompt: "apples" };
    const prompted = JSON.parse(await box.ok(["hook", "run", "claude"], JSON.stringify(asked)));
    expect(expected.shown).toEqual(expect.arrayContaining(givenBy(prompted)));

    const log = (id, more = {}) =>
      jsonLines(claude.session(id, [{ ...claude.user(`Count ${id}`), cwd: box.dir, ...more }]));
    box.write("../copy.jsonl", log("s1"));
    box.write("../stranger.jsonl", log("s2"));
    box.write(`${folder}/s1.jsonl`, log("s1"));
    const sub = log("s1", { isSidechain: true, agentId: "a1", uuid: "v" });
    box.write(`${folder}/s1/subagents/agent-a1.jsonl`, sub);
    await fire(box, "claude", "SessionEnd", event);
    await drained(box);
    const [session, subAgent] = recorded(box);
    expect([session, subAgent].map(listsOf)).toEqual([expected, expected]);
    expect(subAgent.holdoutKey).toBe(session.holdoutKey);
    expect(session.source.id).toBe(JSON.parse(await box.ok(["parse", "../copy.jsonl"])).source.id);

    const firstAfter = async (...commands) => {
      for (const args of commands) {
        rmSync(box.path(".git/ace/runs"), { recursive: true, force: true });
        await box.ace(args);
      }
      return listsOf(recorded(box)[0]);
    };
    expect(await firstAfter(["failures", "--sessions"])).toEqual(expected);
    expect(await firstAfter(["learn", "../copy.jsonl"])).toEqual(expected);
    expect(await firstAfter(["learn", "../stranger.jsonl"])).toEqual({});
    const failing = ["learn", "../copy.jsonl", "--model-command", "exit 1"];
    expect(await firstAfter(failing, ["learn", "--queued", "--model", "none"])).toEqual(expected);
  });

  test("reaches Codex's sub-agent, and is no holdout for a session that began without one", async () => {
    const box = await hooked("codex");
    await fire(box, "codex", "SessionStart");
    await box.ok(["hook", "install", "codex", "--holdout", "0.5"]);
    await fire(box, "codex", "SessionStart", { source: "resume" });
    await fire(box, "codex", "SubagentStart", { agent_id: "t2" });
    const log = (id) => [codex.meta(id), codex.said("user", `Count ${id}`)];
    await box.ok(["learn"], jsonLines([...log("s1"), ...log("t2")]));
    expect(recorded(box).map(listsOf)).toEqual([
      { shown: ["pin-1", ...IDS] },
      listsOf(await heldOut(box, "s1")),
    ]);
  });

  test("reaches a Gemini chat by its session, and a log that names none by its path", async () => {
    const box = await hooked("gemini", "--holdout", "0.5");
    await fire(box, "gemini", "SessionStart");
    const expected = await heldOut(box, "s1");
    const [leaked, ...rest] = expected.withheld;
    const messages = [{ id: "m", timestamp: "2026-01-01", type: "user", content: "Count" }];
    box.write("../chat.json", JSON.stringify({ sessionId: "s1", projectHash: "p", messages }));
    box.write("../log.json", JSON.stringify({ task: "Count", shown: [leaked] }));
    await box.ok(["learn", "../chat.json", "../log.json"]);
    expect(recorded(box).map(listsOf)).toEqual([
      listsOf(expected),
      { shown: [...expected.ids, leaked], withheld: rest },
    ]);
  });

  test("is still given when it cannot be noted", async () => {
    const box = await hooked("claude");
    box.write(".git/ace/given", "not a folder");
    const reply = await fire(box, "claude", "SessionStart");
    expect(givenBy(reply)).toEqual(["pin-1", ...IDS]);
    expect(reply.systemMessage).toContain("cannot be noted");
  });
});
