import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { served } from "../support/project.js";
import { assistant, playbookOf, ran } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const SCOPED = playbookOf(
  "[a-1] paths=api/** pinned :: Start the database first.",
  "[a-2] paths=web :: Build the styles first.",
  "[a-3] paths=**/*.sql :: Write keywords in capitals.",
  "[a-4] helpful=0 harmful=1 :: Use pnpm.",
);
const idsIn = (text) => text.match(/(?<=^\[)[^\]]+/gm);

describe.concurrent("render --path", () => {
  test("takes a path from the current folder, absolute, a folder, a link, or several", async () => {
    const box = await Sandbox.withPlaybook(SCOPED);
    box.write("web/a.css", "");
    symlinkSync("web", box.path("site"));
    const ids = async (...paths) =>
      idsIn(await box.at("src").ok(["render", ...paths.flatMap((path) => ["--path", path])]));
    expect(await ids("app.js")).toEqual(["a-4"]);
    expect(await ids("app.js/below")).toEqual(["a-4"]);
    expect(await ids("../api/not/yet/.env")).toEqual(["a-1", "a-4"]);
    expect(await ids(box.path("web"))).toEqual(["a-2", "a-3", "a-4"]);
    expect(await ids("../site/a.css", "1.sql")).toEqual(["a-2", "a-3", "a-4"]);
    expect(await ids("..")).toHaveLength(4);
  });

  test("says when the path is outside the repository", async () => {
    const box = await Sandbox.withPlaybook(SCOPED);
    const { stdout, stderr } = await box.ace(["render", "--path", "../api/a.ts"]);
    expect(idsIn(stdout)).toEqual(["a-4"]);
    expect(stderr).toContain("is outside the repository");
  });

  test("is there over HTTP, with cite", async ({ onTestFinished }) => {
    const { url, token } = await served(await Sandbox.withPlaybook(SCOPED), onTestFinished);
    const address = new URL("/api/context/playbook/context?path=web/a.css&cite=false", url);
    const reply = await fetch(address, { headers: { authorization: `Bearer ${token}` } });
    const { ids, text } = await reply.json();
    expect(ids).toEqual(["a-2", "a-4"]);
    expect(text).not.toContain("a-2");
  });
});

describe.concurrent("a quick render", () => {
  test.each([
    ["--budget 45", ""],
    ["--budget=5", ""],
    ["--no-cite --path=db/1.sql", ""],
    ["--counters", '\ufeff{ // Strict.\r\n"margin": 1, "model": null, }'],
    ["", '{"margin": 0}'],
    ["--budget 45", '{"redact": ["("]}'],
    ["", '{"margn": null}'],
    ["", "{"],
  ])("with %j and the config %j is what the whole program gives", async (flags, config) => {
    const box = await Sandbox.withPlaybook(SCOPED);
    if (config) box.write("ace.config.json", config);
    const args = ["render", ...flags.split(" ").filter(Boolean)];
    expect(await box.ace(args)).toEqual(await box.ace([...args, "--format", "prompt"]));
  });
});

test("a block cannot be without ids", async () => {
  const box = await Sandbox.withPlaybook(SCOPED);
  expect((await box.ace(["render", "--into", "AGENTS.md", "--no-cite"])).status).toBe(2);
  expect(box.has("AGENTS.md")).toBe(false);
});

describe.concurrent("render of several playbooks", () => {
  const BOTH = ["render", "-p", "default", "-p", "api"];
  const FIX = "Run `pnpm test`, not `npm test`.";
  async function twoPlaybooks() {
    const box = await Sandbox.withPlaybook(playbookOf("[a-1] Be brief.", "[a-2] Use tabs."));
    const other = playbookOf(`[a-1] ${FIX}`, "[a-2] Use tabs.", "[a-3] Log in JSON.");
    box.commit({ "playbooks/api.md": other });
    return box;
  }

  test("gives one prompt, in which no id means two things", async () => {
    const box = await twoPlaybooks();
    const { text, ids } = await box.json([...BOTH, "-p", PLAYBOOK]);
    expect(ids).toEqual(["default__a-1", "a-2", "api__a-1", "a-3"]);
    expect(text.match(/These are lessons|## Strategies/g)).toHaveLength(2);
    expect(idsIn(await box.ok(BOTH))).toEqual(ids);
  });

  test("has one budget, query and holdout", async () => {
    const box = await twoPlaybooks();
    const fitted = await box.json([...BOTH, "--budget", "45"]);
    expect(fitted.tokens).toBeLessThanOrEqual(45);
    expect(fitted.ids.length + fitted.leftOut).toBe(4);
    expect((await box.json([...BOTH, "-q", "pnpm"])).ids).toEqual(["api__a-1"]);
    await box.ok(["render", "-p", "api", "--into", "AGENTS.md"]);
    const held = await box.json([...BOTH, "--holdout", "1", "--key", "k"]);
    expect(held.withheld).toEqual(["default__a-1"]);
  });

  test("keeps its start as it was at the base", async () => {
    const box = await twoPlaybooks();
    const [before, base] = [await box.ok(BOTH), box.head()];
    await box.ok(["add", "Name things plainly."]);
    const after = await box.ok([...BOTH, "--base", base]);
    expect(after.slice(0, before.length)).toBe(before);
    expect(after).toContain("Name things plainly.");
  });

  test("leads a vote to the playbook whose bullet was cited", async () => {
    const box = await twoPlaybooks();
    const run = { task: "Test", steps: [assistant("As [api__a-1] says."), ran("pnpm test")] };
    for (const name of ["default", "api"]) await box.ok(["learn", "-p", name], run);
    expect((await box.json(["list"]))[0].helpful).toBe(0);
    expect((await box.json(["list", "-p", "api"]))[0].helpful).toBe(1);
  });

  test("writes a block for each, and fails on a name that is wrong", async () => {
    const box = await twoPlaybooks();
    await box.ok([...BOTH, "--into", "AGENTS.md"]);
    expect(box.read("AGENTS.md").match(/(?<=ace:begin )\w+/g)).toEqual(["default", "api"]);
    expect((await box.ace([...BOTH, "-p", "wbe"])).stderr).toContain("playbooks/wbe.md");
  });
});

test("list, show and diff give a scope in words", async () => {
  const box = await Sandbox.withPlaybook(SCOPED);
  box.commit({ [PLAYBOOK]: box.read().replace("paths=web", "paths=web,docs/**") });
  expect(await box.ok(["list"])).toContain("only for web, docs/**");
  expect(await box.ok(["show", "a-2"])).toContain("only for web, docs/**");
  expect(await box.ok(["diff", "HEAD~"])).toContain("[a-2] paths: web → web, docs/**");
});
