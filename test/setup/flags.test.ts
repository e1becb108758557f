import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  claudeSession,
  codexSession,
  filesOf,
  newcomer,
  PYTHON_LESSON,
} from "../support/newcomer.js";

const hooksOf = async (box) => (await box.json(["hook", "status"])).installed[0];
/** Nothing listens here, so a test fails if ace tries it. */
const SERVER = { OPENAI_BASE_URL: "http://127.0.0.1:9/v1" };

describe("with no terminal", () => {
  test.each([
    [[]],
    [["--via", "claude", "--accept", "all"]],
    [["--yes", "--dry-run", "--via", "claude"]],
  ])("setup %j changes nothing, and calls no model", async (flags) => {
    const { box, calls } = await newcomer();
    const before = filesOf(box);
    const said = await box.ok(["setup", ...flags]);
    expect(said).toMatch(/Would commit .*Would write the block in CLAUDE.md.*Would install/s);
    expect(said).toContain(flags.includes("--dry-run") ? "Dry run" : "with --yes");
    expect(filesOf(box)).toEqual(before);
    expect(calls()).toEqual([]);
  });

  test("--yes alone uses no model that the environment or the config names, and accepts nothing", async () => {
    const { box } = await newcomer({ env: { ...SERVER, ACE_MODEL: "big" } });
    box.commit({ "ace.config.json": '{"model": "big"}' });
    const report = await box.json(["setup", "--yes"]);
    expect(report.learned.usage.calls).toBe(0);
    expect((await hooksOf(box)).model).toBe(null);
    expect(await box.texts()).toEqual([]);
    expect(box.read("CLAUDE.md")).not.toMatch(PYTHON_LESSON);
    expect(report.next.command).toBe("ace review");
  });

  test("no push sends a lesson that nobody has seen", async () => {
    const { box } = await newcomer();
    await box.ok(["setup", "--yes", "--no-block"]);
    box.git("clone", "-q", "--bare", "--single-branch", ".", "../remote.git");
    box.git("remote", "add", "origin", box.path("../remote.git"));
    await box.ok(["sync", "--push"]);
    expect(box.git("--git-dir=../remote.git", "log", "--all", "-p")).not.toMatch(PYTHON_LESSON);
  });

  test("a second run changes nothing in the repository", async () => {
    const { box } = await newcomer();
    const { toCommit } = await box.json(["setup", "--yes", "--accept", "all"]);
    box.git("add", ...toCommit);
    box.git("commit", "-qm", "Share");
    const head = box.head();
    expect(await box.ok(["setup", "--yes", "--accept", "all"])).toContain("nothing left to commit");
    expect(box.git("status", "--porcelain")).toBe("");
    expect(box.head()).toBe(head);
  });

  test("from a subfolder, the files go to the root, and are named from here", async () => {
    const { box } = await newcomer();
    const { toCommit } = await box.at("src").json(["setup", "--yes"]);
    expect(toCommit).toEqual(["../.claude/settings.json", "../CLAUDE.md"]);
  });

  test("a step that fails does not stop the others", async () => {
    const { box, plan } = await newcomer();
    codexSession(box, "b");
    plan({ error: "Not logged in. Please run /login" });
    box.write(".claude/settings.json", "{ broken");
    const { status, stderr } = await box.ace(["setup", "--yes", "--via", "claude"]);
    expect(stderr).toMatch(/login.*is not valid JSON/s);
    expect(status).toBe(1);
    expect(box.has(".codex/hooks.json")).toBe(true);
    expect((await box.json(["status"])).next.command).toBe("ace learn --queued");
  });

  test.each([
    [["--via", "codex"], "not on PATH"],
    [["--model", "big"], "needs OPENAI_API_KEY"],
    [["--via", "claude", "--model-command", "cat"], "not both"],
    [["--into", "A.md", "--no-block"], "not both"],
    [["--agent", "vim"], "Invalid values"],
  ])("%j is refused before any change", async (flags, message) => {
    const { box } = await newcomer({ agents: ["claude"] });
    const before = filesOf(box);
    const { status, stderr } = await box.ace(["setup", "--yes", ...flags]);
    expect(stderr).toContain(message);
    expect(status).toBe(2);
    expect(filesOf(box)).toEqual(before);
  });
});

describe("the choice of model", () => {
  test("is disclosed, stays in the clone, and serves the hooks and learn --sessions only", async () => {
    const { box, calls } = await newcomer();
    const { stderr } = await box.ace(["setup", "--yes", "--via", "claude", "--json"]);
    expect(stderr).toMatch(/to Claude Code: about [\d,]+ tokens/);
    expect((await hooksOf(box)).model).toBe("claude");
    const sent = calls().length;
    await box.ok(["learn", claudeSession(box, "b", "pip")]);
    await box.ok(["learn", "--sessions", "--model", "none"]);
    await box.ok(["setup", "--yes"]);
    expect(calls()).toHaveLength(sent);
    claudeSession(box, "c");
    expect((await box.ace(["learn", "--sessions"])).stderr).toContain("Learning with Claude Code");
    expect(calls().length).toBeGreaterThan(sent);
    expect((await box.clone("other").json(["status"])).playbooks[0].model).toBe(null);
  });

  test("serves hooks that are installed later", async () => {
    const { box } = await newcomer();
    await box.ok(["setup", "--yes", "--via", "claude", "--no-hooks"]);
    expect((await box.json(["hook", "install", "gemini"])).model).toBe("Claude Code");
    expect((await box.json(["hook", "install", "gemini", "--model", "none"])).model).toBe(null);
  });

  test("a change to none reaches hooks that are not installed again", async () => {
    const { box } = await newcomer();
    await box.ok(["setup", "--yes", "--via", "claude"]);
    await box.ok(["setup", "--yes", "--model", "none", "--no-hooks"]);
    expect((await hooksOf(box)).model).toBe(null);
  });

  test("a new filter does not widen a model that only the hooks were given", async () => {
    const { box, calls } = await newcomer();
    const filter = `'${process.execPath}' -p 'fs.readFileSync(0, "utf8")'`;
    await box.ok(["hook", "install", "claude", "--via", "claude"]);
    await box.ok(["setup", "--yes", "--redact-command", filter]);
    expect(await hooksOf(box)).toMatchObject({ model: "claude", redactCommand: filter });
    claudeSession(box, "b");
    await box.ok(["learn", "--sessions"]);
    expect(calls()).toEqual([]);
  });

  test("none holds against the ACE_MODEL of the time, and gives way to a new one", async () => {
    const { box } = await newcomer({ env: { ...SERVER, ACE_MODEL: "big" } });
    await box.ok(["setup", "--yes", "--model", "none"]);
    const calls = async (env) =>
      (await box.at(".", env).json(["learn", "--sessions", "--again", "--dry-run", "--estimate"]))
        .calls;
    expect(await calls({})).toBe(0);
    expect(await calls({ ACE_MODEL: "other" })).toBeGreaterThan(0);
  });

  test("logs do not follow OPENAI_BASE_URL to another host", async () => {
    const { box } = await newcomer({ sessions: false, env: SERVER });
    await box.ok(["setup", "--yes", "--model", "big"]);
    claudeSession(box, "a");
    const moved = box.at(".", { OPENAI_BASE_URL: "http://127.0.0.1:9/other" });
    expect((await moved.ace(["learn", "--sessions"])).stderr).toContain(
      "OPENAI_BASE_URL has changed",
    );
  });

  test("a filter and a holdout of the hooks are kept, and the filter guards the sessions", async () => {
    const { box, calls } = await newcomer();
    const filter = `'${process.execPath}' -p 'fs.readFileSync(0, "utf8").replaceAll("apples", "pears")'`;
    await box.ok(["hook", "install", "claude", "--redact-command", filter, "--holdout", "0.2"]);
    await box.ok(["setup", "--yes", "--via", "claude"]);
    expect(await hooksOf(box)).toMatchObject({
      model: "claude",
      redactCommand: filter,
      holdout: 0.2,
    });
    claudeSession(box, "b");
    await box.ok(["learn", "--sessions"]);
    const sent = JSON.stringify(calls().map(({ input }) => input));
    expect(sent).toContain("pears");
    expect(sent).not.toContain("apples");
  });
});

describe("the block goes in the file that each agent reads", () => {
  const GEMINI = '{"context": {"fileName": ["AGENTS.md", "GEMINI.md"]}}';
  test.each([
    ["claude codex gemini", {}, "CLAUDE.md AGENTS.md GEMINI.md"],
    ["claude", { "AGENTS.md": "Hi\n" }, "CLAUDE.md"],
    ["claude codex", { "CLAUDE.md": "\ufeff@AGENTS.md\r\n" }, "AGENTS.md"],
    ["claude", { "CLAUDE.md": "See `x @AGENTS.md`.\n```\n@AGENTS.md\n```\n" }, "CLAUDE.md"],
    ["claude", { ".claude/CLAUDE.md": "Hi\n" }, ".claude/CLAUDE.md"],
    ["claude", { ".claude/CLAUDE.md": "@../AGENTS.md\n" }, "AGENTS.md"],
    ["codex", { "AGENTS.override.md": "Hi\n" }, "AGENTS.override.md"],
    ["gemini", { ".gemini/settings.json": GEMINI }, "AGENTS.md"],
    ["gemini", { ".gemini/settings.json": '{"context": {"fileName": "../x.md"}}' }, "GEMINI.md"],
    ["copilot claude", {}, "CLAUDE.md"],
    ["cursor qwen", {}, "AGENTS.md QWEN.md"],
  ])("%s with %j", async (agents, files, expected) => {
    const { box } = await newcomer({ sessions: false });
    for (const [path, text] of Object.entries(files)) box.write(path, text);
    const flags = agents.split(" ").flatMap((agent) => ["--agent", agent]);
    const { blocks } = await box.json(["setup", ...flags]);
    expect(blocks.map(({ file }) => file).join(" ")).toBe(expected);
  });

  test("a block that is there keeps its options", async () => {
    const { box } = await newcomer();
    await box.ok(["add", "Count pears once."]);
    await box.ok(["render", "--into", "CLAUDE.md", "--query", "pears"]);
    const before = box.read("CLAUDE.md");
    await box.ok(["setup", "--yes", "--accept", "all"]);
    expect(box.read("CLAUDE.md")).toBe(before);
  });

  test("a block that was written empty fills as lessons are accepted", async () => {
    const { box } = await newcomer();
    await box.ok(["setup", "--yes"]);
    await box.ok(["review", "--accept", "all"]);
    expect(box.read("CLAUDE.md")).toMatch(PYTHON_LESSON);
  });

  test("a CLAUDE.md that is a link stays one", async () => {
    const { box } = await newcomer();
    box.commit({ "AGENTS.md": "Mine.\n" });
    symlinkSync("AGENTS.md", box.path("CLAUDE.md"));
    const { toCommit } = await box.json(["setup", "--yes", "--accept", "all", "--no-hooks"]);
    expect(toCommit).toEqual(["AGENTS.md"]);
    expect(box.read("CLAUDE.md")).toMatch(/^Mine\..*python3/s);
  });
});

describe("finding agents", () => {
  const found = async (box, ...flags) =>
    (await box.json(["setup", ...flags])).agents.map(
      ({ agent, sessions }) => `${agent} ${sessions}`,
    );

  test("those with a session here count, and failing that those on PATH", async () => {
    const { box } = await newcomer({ sessions: false });
    expect(await found(box)).toEqual(["claude 0", "codex 0"]);
    codexSession(box, "b");
    expect(await found(box)).toEqual(["codex 1"]);
    expect(await found(box, "--since", "2999-01-01")).toEqual(["codex 0"]);
  });

  test("--agent leaves the sessions of the others unread", async () => {
    const { box } = await newcomer();
    codexSession(box, "b");
    const { learned } = await box.json(["setup", "--yes", "--agent", "codex"]);
    expect(learned.trajectories.map(({ source }) => source.name)).toEqual(["rollout-b.jsonl"]);
    expect(box.has(".claude")).toBe(false);
  });

  test("with no repository and no agent, it makes the first and writes AGENTS.md", async () => {
    const { box } = await newcomer({ sessions: false, agents: [] });
    rmSync(box.dir, { recursive: true });
    mkdirSync(box.dir);
    await box.ok(["setup"]);
    expect(filesOf(box)).toEqual([]);
    expect((await box.json(["setup", "--yes"])).toCommit).toEqual(["AGENTS.md"]);
  });

  test("a repository with no commit is planned and set up", async () => {
    const { box } = await newcomer();
    rmSync(box.path(".git"), { recursive: true });
    box.git("init", "-q");
    expect(await box.ok(["setup"])).toContain("would propose 2 new lessons");
    await box.ok(["setup", "--yes", "--accept", "all"]);
    expect(box.read("CLAUDE.md")).toMatch(PYTHON_LESSON);
  });

  test("the home folder is not made a repository", async () => {
    const { box } = await newcomer();
    expect((await box.at("..").ace(["setup", "--yes"])).status).toBe(2);
    expect(box.has("../.git")).toBe(false);
  });
});
