import { describe, expect, test } from "vitest";
import { drained, eventually, fire, installed, SETTINGS } from "../support/hooks.js";
import { modelServer, reflection } from "../support/model-server.js";
import { teaching } from "../support/runs.js";
import { jsonLines, PLAYBOOK, Sandbox } from "../support/sandbox.js";

const PERSONAL = ".claude/settings.local.json";
const contextIn = (reply) => reply.hookSpecificOutput?.additionalContext;
const rule = (word) => `Always count ${word} twice.`;
const leaveLog = (box, path, word) => box.write(path, jsonLines(teaching(rule(word))));
const waiting = async (box) => {
  await drained(box);
  return (await box.json(["review"])).map(({ bullet }) => bullet.text).sort();
};

describe.concurrent("Codex", () => {
  test("a session that fires no SessionEnd is learned, and one that does is not learned again", async () => {
    const { box } = await installed("codex");
    leaveLog(box, "../log.json", "apples");
    expect(await fire(box, "codex", "Stop", { stop_hook_active: false })).toEqual({});
    expect(await waiting(box)).toEqual([rule("apples")]);
    const tip = box.git("rev-parse", "ace/learn/default");
    await fire(box, "codex", "SessionEnd");
    await drained(box);
    expect(box.git("rev-parse", "ace/learn/default")).toBe(tip);
  });

  test.each(["SessionEnd", "a later hook", "hook drain"])(
    "a model is not asked after each turn, but at %s",
    async (end) => {
      const server = await modelServer({ reflection: reflection() });
      const { box } = await installed("codex", { env: server.env });
      await fire(box, "codex", "Stop");
      await box.ok(["hook", "drain", "--settle"]);
      expect(await box.ok(["hook", "status"])).toContain("its session has not ended");
      expect(server.requests).toEqual([]);

      if (end === "hook drain") await box.ok(["hook", "drain"]);
      else if (end === "SessionEnd") await fire(box, "codex", "SessionEnd");
      else {
        box.write("../later.cjs", "const { now } = Date; Date.now = () => now() + 31 * 60_000;");
        const later = box.at(".", { NODE_OPTIONS: `--require ${box.path("../later.cjs")}` });
        await fire(later, "codex", "SessionStart", { session_id: "s2" });
      }
      await eventually(() => expect(server.requests).toHaveLength(1));
      await drained(box);
    },
  );
});

describe.concurrent("sub-agents", () => {
  test.each(["claude", "codex"])("those of %s are given the playbook", async (agent) => {
    const { box } = await installed(agent);
    expect(await fire(box, agent, "SubagentStart", { agent_id: "a1" })).toEqual({
      hookSpecificOutput: {
        hookEventName: "SubagentStart",
        additionalContext: await box.ok(["render"]),
      },
    });
  });

  test("Claude Code's logs are learned with their session's, and nothing else in its folder", async () => {
    const { box } = await installed("claude");
    leaveLog(box, "../logs/s1.jsonl", "apples");
    leaveLog(box, "../logs/s1/subagents/agent-a1.jsonl", "bridges");
    leaveLog(box, "../logs/s1/subagents/workflows/w1/agent-a2.jsonl", "candles");
    leaveLog(box, "../logs/s1/subagents/agent-acompact-3.jsonl", "summaries");
    leaveLog(box, "../logs/s1/tool-results/agent-a4.jsonl", "outputs");
    leaveLog(box, "../logs/s2/subagents/agent-a5.jsonl", "strangers");
    box.write("../logs/s1/subagents/agent-a6.jsonl", "");
    await fire(box, "claude", "SessionEnd", { transcript_path: box.path("../logs/s1.jsonl") });
    expect(await waiting(box)).toEqual(["apples", "bridges", "candles"].map(rule));
  });

  test("steps that Claude Code also copied into the session's log cast no vote", async () => {
    const { box } = await installed("claude");
    const turn = (type, content) => ({ type, sessionId: "s1", message: { role: type, content } });
    const bash = (id, command, content, is_error) => [
      turn("assistant", [{ type: "tool_use", id, name: "Bash", input: { command } }]),
      turn("user", [{ type: "tool_result", tool_use_id: id, content, is_error }]),
    ];
    const steps = [
      turn("user", "Run the tests"),
      ...bash("t1", "npm test", "sh: npm: command not found", true),
      ...bash("t2", "pnpm test", "ok", false),
    ].map((step, at) => ({ ...step, uuid: `u${at}`, isSidechain: true, agentId: "a1" }));
    const copies = steps.map((message) => ({
      type: "progress",
      sessionId: "s1",
      data: { type: "agent_progress", agentId: "a1", message },
    }));
    box.write("../logs/s1.jsonl", jsonLines([turn("user", "Have it tested"), ...copies]));
    box.write("../logs/s1/subagents/agent-a1.jsonl", jsonLines(steps));
    await fire(box, "claude", "SessionEnd", { transcript_path: box.path("../logs/s1.jsonl") });
    await drained(box);
    expect(box.git("show", `ace/learn/default:${PLAYBOOK}`)).toMatch(/helpful=0 .*pnpm test/);
  });

  test("Gemini's logs are in the folder that has the session's id", async () => {
    const { box } = await installed("gemini");
    leaveLog(box, "../chats/session-1.jsonl", "apples");
    leaveLog(box, "../chats/s1/child.jsonl", "bridges");
    leaveLog(box, "../chats/s2/child.jsonl", "strangers");
    leaveLog(box, "../chats/session-2.jsonl", "neighbours");
    const transcript_path = box.path("../chats/session-1.jsonl");
    await fire(box, "gemini", "SessionEnd", { transcript_path, session_id: "." });
    expect(await waiting(box)).toEqual([rule("apples")]);
    await fire(box, "gemini", "SessionEnd", { transcript_path });
    expect(await waiting(box)).toEqual(["apples", "bridges"].map(rule));
  });

  test("Codex names each log, if there is one, as its sub-agent stops", async () => {
    const { box } = await installed("codex");
    leaveLog(box, "../child.jsonl", "bridges");
    for (const agent_transcript_path of [null, box.path("../child.jsonl")])
      expect(await fire(box, "codex", "SubagentStop", { agent_transcript_path })).toEqual({});
    expect(await waiting(box)).toEqual([rule("bridges")]);
  });
});

describe.concurrent("Gemini's /clear", () => {
  test("the next prompt of that session, and no other, is given the whole playbook", async () => {
    const { box } = await installed("gemini");
    const prompt = (session_id) =>
      fire(box, "gemini", "BeforeAgent", { session_id, prompt: "Something unrelated" });
    await fire(box, "gemini", "SessionStart", { source: "startup" });
    expect(await prompt("s1")).toEqual({});
    await fire(box, "gemini", "SessionStart", { source: "clear", session_id: "s2" });
    expect(await prompt("s1")).toEqual({});
    expect(contextIn(await prompt("s2"))).toBe(await box.ok(["render"]));
    expect(await prompt("s2")).toEqual({});
  });

  test("a teammate without ace is shown nothing at a prompt", async () => {
    const { box } = await installed("gemini");
    box.git("config", "--unset", "alias.ace");
    const [{ command }] = JSON.parse(box.read(SETTINGS.gemini)).hooks.BeforeAgent[0].hooks;
    const mate = box.at(".", { PATH: "/usr/bin:/bin" });
    expect(await mate.start("sh", ["-c", command]).done).toEqual({
      status: 0,
      stdout: "",
      stderr: "",
    });
  });

  test("a hook that the user added for every prompt stays as it is", async () => {
    const box = await Sandbox.withPlaybook();
    const own = [{ hooks: [{ type: "command", command: "ace hook run gemini" }] }];
    box.write(SETTINGS.gemini, JSON.stringify({ hooks: { BeforeAgent: own } }));
    await box.ok(["hook", "install", "gemini"]);
    expect(JSON.parse(box.read(SETTINGS.gemini)).hooks.BeforeAgent).toEqual(own);
  });
});

describe.concurrent("an agent that starts in a subfolder", () => {
  test("Claude Code finds the same hooks in its personal settings, which Git ignores", async () => {
    const { box } = await installed("claude");
    expect(box.read(PERSONAL)).toBe(box.read(SETTINGS.claude));
    expect(box.git("status", "--porcelain", "-uall")).toBe(`?? ${SETTINGS.claude}`);
    const reply = await fire(box.at("src"), "claude", "SessionStart", {}, `../${PERSONAL}`);
    expect(contextIn(reply)).toContain("Refund");
    await box.ok(["hook", "uninstall", "claude"]);
    expect([box.has(PERSONAL), box.has(SETTINGS.claude)]).toEqual([false, false]);
  });

  test("--local leaves the shared settings alone, at later installs too", async () => {
    const { box } = await installed("claude", { args: ["--local"] });
    await box.ok(["hook", "install", "claude"]);
    expect([box.has(PERSONAL), box.has(SETTINGS.claude)]).toEqual([true, false]);
  });

  test("Gemini has hooks in each folder where install was run", async () => {
    const { box } = await installed("gemini");
    box.commit({ [`samples/${SETTINGS.gemini}`]: "{ not settings" });
    const inner = box.at("src");
    expect(await inner.ok(["hook", "status"])).toContain("finds no hooks if it starts in this");
    await inner.ok(["hook", "install", "gemini"]);
    expect(await inner.json(["hook", "status"])).toMatchObject({ notHere: [] });
    expect(contextIn(await fire(inner, "gemini", "SessionStart"))).toContain("Refund");
    leaveLog(box, "../log.json", "apples");
    await fire(inner, "gemini", "SessionEnd", { transcript_path: box.path("../log.json") });
    expect(await waiting(box)).toEqual([rule("apples")]);

    box.git("add", "src");
    box.git("commit", "-qm", "Hooks");
    box.git("rm", "-q", "--cached", `src/${SETTINGS.gemini}`);
    for (const clone of [box.clone("mate"), box]) {
      await clone.ok(["hook", "uninstall", "gemini"]);
      expect(clone.has(`src/${SETTINGS.gemini}`)).toBe(false);
    }
  });

  test("a playbook that is named by its path is found from the root", async () => {
    const box = await Sandbox.withPlaybook();
    box.write("notes/lessons.md", "[a-1] Round last.\n");
    const inner = box.at("src");
    const event = { hook_event_name: "SessionStart", cwd: inner.dir };
    expect(await inner.ok(["hook", "run", "claude", "-p", "notes/lessons.md"], event)).toContain(
      "Round last.",
    );
  });
});

test.concurrent.each([
  ["claude", ["SubagentStart", "PostToolUseFailure", "PostToolUse"]],
  ["codex", ["SubagentStart", "PostToolUse", "SubagentStop", "Stop"]],
  ["gemini", ["BeforeAgent", "AfterTool"]],
])("the two hooks that 0.1.0 gave %s still work, and install adds %j", async (agent, missing) => {
  const { box } = await installed(agent);
  await box.ok(["hook", "uninstall", agent]);
  const command = `git -c help.autocorrect=never ace hook run ${agent} ; exit 0`;
  const group = [{ hooks: [{ type: "command", command, timeout: 3 }] }];
  const old = { SessionStart: group, SessionEnd: group };
  box.write(SETTINGS[agent], JSON.stringify({ hooks: old }, null, 2));
  expect(contextIn(await fire(box, agent, "SessionStart"))).toContain("Refund");
  expect(await box.ok(["hook", "status"])).toContain(`adds those for ${missing.join(", ")}.`);

  await box.ok(["hook", "install", agent]);
  const { hooks } = JSON.parse(box.read(SETTINGS[agent]));
  // A hook that changed would have to be trusted again.
  expect(hooks).toMatchObject(old);
  expect(Object.keys(hooks).slice(2)).toEqual(missing);
  expect(await box.ok(["hook", "status"])).not.toContain("adds those");
});
