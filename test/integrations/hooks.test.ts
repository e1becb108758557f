import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { drained, eventually, fire, installed, SETTINGS } from "../support/hooks.js";
import { http, lesson, modelServer, reflection } from "../support/model-server.js";
import { teaching } from "../support/runs.js";
import { PLAYBOOK, PROJECT, Sandbox } from "../support/sandbox.js";

describe.concurrent("hooks", () => {
  test.each([
    ["claude", 5],
    ["codex", 3],
    ["gemini", 5000],
  ])("%s is given the playbook, and its log waits for review", async (agent, timeout) => {
    const server = await modelServer({});
    const { box, printed } = await installed(agent, {
      env: { OPENAI_BASE_URL: server.env.OPENAI_BASE_URL, OPENAI_API_KEY: "happens-to-be-set" },
    });
    expect(printed).toContain("by rules");
    box.write("ace.config.json", '{"model": "theirs", "reflectorModel": "theirs"}');
    expect(JSON.parse(box.read(SETTINGS[agent])).hooks.SessionEnd).toEqual([
      {
        hooks: [
          { type: "command", command: expect.stringContaining(`ace hook run ${agent}`), timeout },
        ],
      },
    ]);
    const context = {
      hookSpecificOutput: {
        hookEventName: "SessionStart",
        additionalContext: await box.ok(["render"]),
      },
    };
    expect(await fire(box, agent, "SessionStart", { source: "startup" })).toEqual(context);
    expect(await fire(box, agent, "SessionEnd", { reason: "other" })).toEqual({});
    await drained(box);
    expect(await fire(box, agent, "SessionStart", { source: "resume" })).toEqual({
      ...context,
      systemMessage: "ace: 1 lesson waits for review. Run `ace review`.",
    });
    expect(server.requests).toEqual([]);
  });

  test("the end hook returns before the model that was named has answered", async () => {
    let release = null;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const server = await modelServer({ reflection: () => held });
    const { box, printed } = await installed("codex", {
      env: { OPENAI_BASE_URL: server.env.OPENAI_BASE_URL },
      args: ["--model", "slow"],
    });
    expect(printed).toContain(`slow at 127.0.0.1:${server.port}`);
    await fire(box.at(".", { OPENAI_BASE_URL: undefined }), "codex", "SessionEnd");
    await eventually(() => expect(server.requests).toHaveLength(1));
    expect((await box.json(["hook", "status"])).waiting).toHaveLength(1);
    release(reflection([lesson("Ask `search` for 100 rows or fewer.", "at most 100")]));
    await drained(box);
    expect(await box.ok(["review"])).toContain("100 rows or fewer");
  });

  test("a failure shows in status, and the log is kept until it is learned", async () => {
    let reply = http(401, {});
    const server = await modelServer({ reflection: () => reply });
    const { box } = await installed("claude", { env: server.env });
    await fire(box, "claude", "SessionEnd");
    await eventually(async () =>
      expect(await box.ok(["hook", "status"])).toMatch(
        /failed 1 time.*Last error.*refused the key/s,
      ),
    );
    reply = reflection();
    await box.ok(["hook", "drain"]);
    expect(await box.json(["hook", "status"])).toMatchObject({ waiting: [], queued: 0 });
  });

  test("committed hooks supply the playbook, and learn only between install and uninstall", async () => {
    const { box: first } = await installed("claude");
    first.commit({ [SETTINGS.claude]: first.read(SETTINGS.claude) });
    const box = first.clone("mate");
    box.git("config", "alias.ace", first.git("config", "alias.ace"));
    const learns = async () => {
      await fire(box, "claude", "SessionEnd");
      await drained(box);
      return box.git("branch", "--list", "ace/*") !== "";
    };
    expect(JSON.stringify(await fire(box, "claude", "SessionStart"))).toContain("Refund");
    expect(await learns()).toBe(false);
    expect(await box.ok(["hook", "status"])).toContain("only supplying the playbook");
    await box.ok(["hook", "install", "claude"]);
    await box.ok(["hook", "uninstall", "claude"]);
    box.git("checkout", "--", SETTINGS.claude);
    expect(await learns()).toBe(false);
    await box.ok(["hook", "install", "claude"]);
    expect(await learns()).toBe(true);
  });

  test("the background run uses the redact command, which no tracked file names", async () => {
    const { box } = await installed("codex", {
      args: ["--redact-command", "sed s/Marmot/client/g"],
    });
    box.write("../log.json", JSON.stringify(teaching("Always greet the Marmot team.")));
    await fire(box, "codex", "SessionEnd");
    await drained(box);
    expect(await box.ok(["review"])).toContain("Always greet the client team.");
    expect(box.read(SETTINGS.codex)).not.toContain("Marmot");
  });

  test("a lesson that the queue finishes is still kept from a push", async () => {
    let reply = http(401, {});
    const server = await modelServer({ reflection: () => reply });
    const { box } = await installed("claude", { env: server.env });
    await fire(box, "claude", "SessionEnd");
    await eventually(async () =>
      expect(await box.ok(["hook", "status"])).toContain("failed 1 time"),
    );
    reply = reflection([lesson("Ask `search` for 100 rows or fewer.", "at most 100")]);
    await box.ok(["learn", "--queued"]);
    expect(await box.ok(["review"])).toContain("not pushed until you accept it");
  });

  test("a large playbook is cut to whole bullets, and a prompt picks the relevant ones", async () => {
    const { box } = await installed("gemini");
    box.write(
      PLAYBOOK,
      Array.from(
        { length: 400 },
        (_, at) => `[a-${at}] helpful=${at} harmful=0 :: Проверьте датчик ${at}.\n`,
      ).join(""),
    );
    const { hookSpecificOutput, systemMessage } = await fire(box, "gemini", "SessionStart");
    expect(Buffer.byteLength(hookSpecificOutput.additionalContext)).toBeLessThanOrEqual(9000);
    expect([hookSpecificOutput.additionalContext, systemMessage]).toEqual([
      expect.stringMatching(/датчик 399\.\n$/),
      expect.stringContaining("did not fit"),
    ]);
    const prompt = { hook_event_name: "BeforeAgent", prompt: "7" };
    expect(JSON.parse(await box.ok(["hook", "run", "gemini"], prompt)).hookSpecificOutput).toEqual({
      hookEventName: "BeforeAgent",
      additionalContext: expect.stringMatching(/\n\n\[a-7\][^\n]*\n$/),
    });
  });

  test("whatever goes wrong, it prints one object and exits with 0", async () => {
    const { box } = await installed("codex");
    const start = { hook_event_name: "SessionStart" };
    for (const [place, args, input] of [
      [box, ["codex"], "{cut"],
      [box, [], start],
      [box, ["nobody", "--odd"], start],
      [box, ["codex", "-p", "/"], start],
      [Sandbox.empty(), ["codex"], start],
      [box, ["codex"], { hook_event_name: "Stop", transcript_path: null }],
    ])
      expect(await place.ace(["hook", "run", ...args], input)).toMatchObject({
        status: 0,
        stdout: "{}\n",
      });
    await fire(box.at(".", { ACE_INSIDE_MODEL_CALL: "1" }), "codex", "SessionEnd");
    expect(await box.json(["hook", "status"])).toMatchObject({
      waiting: [],
      lastError: { message: expect.stringContaining("The agents are") },
    });
    box.git("config", "--unset", "alias.ace");
    expect(await fire(box.at(".", { PATH: "/usr/bin:/bin" }), "codex", "SessionStart")).toEqual({});
  });

  test.each([
    ["!/old/bin/node '/old place/git-ace/dist/cli.js'", true],
    ["!ace_cli=/old/dist/cli.js; node=/old/node", true],
    ["!node tools/cli.js", false],
  ])("the alias %s is renewed only if ace set it", async (alias, isRenewed) => {
    const box = await Sandbox.withPlaybook();
    box.git("config", "alias.ace", alias);
    await box.ok(["hook", "install", "codex"]);
    expect(box.git("config", "alias.ace")).toContain(isRenewed ? PROJECT : alias);
  });

  test("no link in a clone leads the settings out of the work tree", async () => {
    const box = await Sandbox.withPlaybook();
    box.write("../outside/hooks.json", "{}");
    mkdirSync(box.path(".codex"));
    symlinkSync("../outside", box.path(".claude"));
    symlinkSync("../../outside/hooks.json", box.path(".codex/hooks.json"));
    symlinkSync(".git", box.path(".gemini"));
    for (const agent of Object.keys(SETTINGS))
      expect(await box.ace(["hook", "install", agent])).toMatchObject({
        status: 1,
        stderr: expect.stringContaining("leads out of the work tree"),
      });
    expect([
      readdirSync(box.path("../outside")),
      box.read("../outside/hooks.json"),
      box.has(".git/settings.json"),
    ]).toEqual([["hooks.json"], "{}", false]);
    expect(await box.ok(["hook", "status"])).toContain("No hooks are installed");
  });

  test("a playbook's path goes into the command only if every shell reads it as text", async () => {
    const box = await Sandbox.withPlaybook();
    box.write("leçons apprises.md", "[a-1] Round last.\n");
    await box.ok(["hook", "install", "claude", "-p", "leçons apprises.md"]);
    expect(JSON.stringify(await fire(box, "claude", "SessionStart"))).toContain("Round last.");
    box.write("it's; touch ran.md", "");
    symlinkSync("../it's; touch ran.md", box.path("playbooks/team.md"));
    expect((await box.ace(["hook", "install", "codex", "-p", "team"])).stderr).toContain(
      "cannot be named in a hook's command",
    );
    expect(box.has(SETTINGS.codex)).toBe(false);
  });

  test("install and uninstall keep the user's own settings, hooks and comments", async () => {
    const box = await Sandbox.withPlaybook();
    const own = `${JSON.stringify({ theme: "dark", hooks: { SessionStart: [{ matcher: "startup", hooks: [{ type: "command", command: "date" }] }] } }, null, "\t").replace("{\n", "{\n\t// Ours\n")}\n`;
    box.write(SETTINGS.gemini, own);
    await box.ok(["hook", "install", "gemini"]);
    expect(await box.ok(["hook", "install", "gemini"])).toContain("has the hooks already");
    expect(box.read(SETTINGS.gemini).match(/"date"|Ours|hook run/g)).toEqual([
      "Ours",
      '"date"',
      "hook run",
      "hook run",
      "hook run",
      "hook run",
    ]);
    expect(box.read(SETTINGS.gemini)).not.toContain(process.execPath);
    await box.ok(["hook", "uninstall", "gemini"]);
    expect(box.read(SETTINGS.gemini)).toBe(own);
    box.write(SETTINGS.claude, '{\n"theme": }');
    expect(await box.ace(["hook", "install", "claude"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("settings.json:2 is not valid JSON"),
    });
    expect(box.read(SETTINGS.claude)).toBe('{\n"theme": }');
  });
});
