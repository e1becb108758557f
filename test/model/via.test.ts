import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withAgents } from "../support/agents.js";
import { drained, fire } from "../support/hooks.js";
import { modelServer } from "../support/model-server.js";
import { APPLES, BRIDGES, playbookOf, teaching } from "../support/runs.js";
import { jsonLines, PROJECT } from "../support/sandbox.js";

const runs = (count) =>
  Array.from({ length: count }, (_, at) => teaching(`Always count item${at} twice.`, `Task ${at}`));
const queued = async (box) => (await box.json(["hook", "status"])).queued;
const after = ({ args }, flag) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined);
const NO_LOGIN = { error: "Not logged in · Please run /login" };

describe.concurrent("--via", () => {
  test.each([
    ["claude", "ANTHROPIC_API_KEY", ["--safe-mode", "--tools", "", "--no-session-persistence"]],
    ["codex", "CODEX_API_KEY", ["--ephemeral", "read-only", "hooks", "shell_tool"]],
  ])("%s answers in an empty folder, on its login and not %s", async (agent, key, flags) => {
    const { box, calls } = await withAgents({ env: { [key]: "a-key", ACE_MODEL: "a-servers" } });
    const args = ["learn", "--via", agent, "--curator-model", "none", "--json"];
    const { stdout, stderr } = await box.ace(args, teaching(APPLES));
    expect(stderr).toContain(`(on its login, without ${key}), which will see the redacted logs`);
    expect(await box.texts()).toEqual([APPLES]);
    expect(box.trailers()[0].reflector).toBe(`via-${agent}`);
    expect(JSON.parse(stdout).usage).toMatchObject({
      calls: 1,
      inputTokens: 100,
      cachedTokens: 40,
      outputTokens: 7,
      estimated: false,
    });
    const [call] = calls();
    expect(call.args).toEqual(expect.arrayContaining(flags));
    expect(call.args).not.toContain("--model");
    expect(call.args.join(" ")).not.toContain(APPLES);
    expect(call.schema.required).toContain("lessons");
    expect(call.env[key]).toBe(undefined);
    expect(call.env.ACE_INSIDE_MODEL_CALL).toBe("1");
    expect(call.files).toEqual([]);
    expect(existsSync(call.cwd)).toBe(false);
  });

  test("a gateway keeps its key and is named, and a log cannot attach a file", async () => {
    const env = { ANTHROPIC_BASE_URL: "http://127.0.0.1:1", ANTHROPIC_API_KEY: "a-key" };
    const { box, calls } = await withAgents({ env });
    const { stderr } = await box.ace(["learn", "--via", "claude"], { task: "Read @notes.txt" });
    expect(stderr).toContain("that ANTHROPIC_BASE_URL chooses, with ANTHROPIC_API_KEY");
    expect(calls()[0].env).toMatchObject({ ...env, CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" });
  });

  test.each([
    ["claude", NO_LOGIN, /no working login \(Not logged in.*type \/login/],
    ["codex", { error: "You've hit your usage limit. Try again at 5:00 PM." }, /allowance.*5:00/],
  ])("%s stops at %j, and the queue goes on with the same agent", async (agent, fault, said) => {
    const server = await modelServer({});
    const { box, calls, plan } = await withAgents({ env: server.env });
    plan(fault);
    const { status, stderr } = await box.ace(
      ["learn", "--via", agent, "--model", "small"],
      runs(6),
    );
    expect(status).toBe(1);
    expect(stderr).toMatch(said);
    expect(stderr.match(/^error:/gm)).toHaveLength(1);
    expect(calls()).toHaveLength(1);
    expect(await queued(box)).toBe(6);
    plan({});
    await box.at(".", { OPENAI_BASE_URL: undefined }).ok(["learn", "--queued"]);
    expect(await box.texts()).toHaveLength(6);
    expect(calls().at(-1).agent).toBe(agent);
    expect(after(calls().at(-1), "--model")).toBe("small");
    expect(server.requests).toEqual([]);
  });

  test("what was learned before the allowance ended is committed", async () => {
    const { box, calls, plan } = await withAgents();
    plan({ after: 7, error: "You've hit your session limit · resets 3pm", status: 429 });
    box.write("../runs.jsonl", jsonLines(runs(16)));
    await box.ace(["learn", "../runs.jsonl", "--via", "claude", "--concurrency", "1"]);
    expect(calls()).toHaveLength(8);
    expect(await box.texts()).toHaveLength(4);
    expect(await queued(box)).toBe(12);
  });

  test("--queued starts a failing agent once, and changes the agent only for --via", async () => {
    const server = await modelServer({ reflection: { diagnosis: "", lessons: [] } });
    const { box, calls, plan } = await withAgents({ env: server.env });
    plan(NO_LOGIN);
    await box.ace(["learn", "--via", "claude", "--model", "small"], teaching(APPLES));
    await box.ace(["learn", "--via", "claude", "--review"], teaching(BRIDGES));
    await box.ace(["learn", "--queued", "--model", "large"]);
    expect(calls().map((call) => after(call, "--model"))).toEqual(["small", undefined, "large"]);
    await box.ace(["learn", "--queued", "--via", "codex"]);
    expect(calls().at(-1).agent).toBe("codex");
    expect(after(calls().at(-1), "--model")).toBe(undefined);
    expect(server.requests).toEqual([]);
    await box.ok(["learn", "--queued", "--via", "none"]);
    expect(server.of("reflection")).toHaveLength(2);
  });

  test("an agent that keeps failing is given up, and one that hangs is ended", async () => {
    const { box, calls, plan } = await withAgents();
    plan({ error: "API Error: 500 Internal server error", status: 500 });
    await box.ace(["learn", "--via", "claude"], runs(12));
    expect(calls()).toHaveLength(8);
    plan({ hangs: true });
    const { stderr } = await box.ace(["learn", "--via", "codex", "--timeout", "1"], runs(1));
    expect(stderr).toContain("Codex gave no answer in 1 s");
    expect(await queued(box)).toBe(13);
  });

  test.each([
    [["learn", "--via", "codex"], "needs the program `codex`"],
    [["refine", "--via", "codex"], "needs the program `codex`"],
    [["hook", "install", "claude", "--via", "codex"], "needs the program `codex`"],
    [["learn", "--via", "claude", "--model-command", "cat"], "not both"],
    [["hook", "install", "claude", "--via", "claude", "--model-command", "cat"], "not both"],
  ])("%j is refused before any work", async (args, said) => {
    const { box } = await withAgents({ agents: ["claude"] });
    const { status, stderr } = await box.ace(args, teaching(APPLES));
    expect(status).toBe(2);
    expect(stderr).toContain(said);
    expect(await queued(box)).toBe(0);
    expect(box.git("status", "--porcelain")).toBe("");
  });

  test("--estimate needs no program", async () => {
    const { box } = await withAgents({ agents: [] });
    const found = await box.json(["learn", "--via", "codex", "--dry-run", "--estimate"], runs(4));
    expect(found.calls).toBe(5);
  });

  test("refine is judged by the agent", async () => {
    const playbook = playbookOf("[a-1] Run the slow tests nightly.", "[a-2] Run slow tests.");
    const { box } = await withAgents({ playbook });
    const { steps } = await box.json(["refine", "--via", "codex"]);
    expect(steps).toMatchObject([{ ops: [{ id: "a-1", from: ["a-2"] }] }]);
  });

  test("train stops at a lapsed login, and goes on after it", async () => {
    const { box, calls, plan } = await withAgents();
    box.write(
      "../tasks.jsonl",
      jsonLines(["2+2", "3+1"].map((question) => ({ question, answer: 4 }))),
    );
    const args = ["train", "../tasks.jsonl", "--via", "claude"];
    plan(NO_LOGIN);
    expect((await box.ace(args)).stderr).toContain("no working login");
    expect(calls()).toHaveLength(1);
    plan({});
    expect((await box.json(args)).accuracy).toBe(1);
  });

  test("the library looks for the agent in the environment that it is given", async () => {
    const { box, tools } = await withAgents();
    const program = `
      const { openPlaybook } = await import(${JSON.stringify(join(PROJECT, "dist", "index.js"))});
      const env = { ...process.env, PATH: ${JSON.stringify(box.env.PATH)} };
      const playbook = await openPlaybook({ via: "codex", env });
      const { stopped, waiting } = await playbook.learn(${JSON.stringify(runs(3))}, { maxCalls: 1 });
      process.stdout.write(JSON.stringify({ stopped, waiting }));`;
    const args = ["--input-type=module", "-e", program];
    const { stdout, stderr } = await box.at(".", { PATH: tools }).start(process.execPath, args)
      .done;
    expect(stdout, stderr).toBe('{"stopped":"max-calls","waiting":2}');
    expect(await box.texts()).toHaveLength(1);
  });

  test("hooks keep the choice in the clone, and find the agent with a shorter PATH", async () => {
    const { box, calls, tools } = await withAgents();
    const printed = await box.ok([
      "hook",
      "install",
      "claude",
      "--via",
      "claude",
      "--model",
      "small",
    ]);
    expect(printed).toContain("learn with Claude Code (small)");
    expect(box.read(".claude/settings.json")).not.toContain("via");
    expect(await box.ok(["hook", "status"])).toContain("learning with claude (small)");
    box.write("../log.json", jsonLines(teaching(APPLES)));
    await fire(box.at(".", { PATH: tools, CLAUDECODE: "1" }), "claude", "SessionEnd");
    await drained(box);
    expect(await box.ok(["review"])).toContain(APPLES);
    expect(after(calls()[0], "--model")).toBe("small");
    expect(calls()[0].env.CLAUDECODE).toBe(undefined);
  });
});
