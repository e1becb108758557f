import { cpSync, mkdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { served } from "../support/project.js";
import { PROJECT, Sandbox } from "../support/sandbox.js";

const MANIFEST = JSON.parse(readFileSync(join(PROJECT, "package.json"), "utf8"));
const SOURCES = [
  "bin",
  "src",
  "schema",
  "playbooks",
  "package.json",
  "tsconfig.json",
  ".gitignore",
];
const LOG = {
  task: "Find orders",
  steps: [{ type: "tool", name: "search", output: "limit must be at most 100", failed: true }],
};
const neighbour = (name) => join(PROJECT, "node_modules", name);

/** A project that has installed the tarball, where npx would put it. */
let app: Sandbox;
const installed = (path) => app.path(`node_modules/${path}`);

async function ok(box, program, args, input?) {
  const { status, stdout, stderr } = await box.start(program, args, input).done;
  expect(status, `${program} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** The installed `ace` comes first on its PATH. */
function repository() {
  const box = Sandbox.empty().at("mon dépôt", {
    PATH: [installed(".bin"), process.env.PATH].join(delimiter),
  });
  mkdirSync(box.dir);
  box.git("init", "-q");
  return { box, ace: (args, input?) => ok(box, "ace", args, input) };
}

beforeAll(async () => {
  // Packing builds afresh, so it is done in a copy, and the other tests keep their dist/.
  const source = Sandbox.empty().at(".", { npm_config_offline: "true" });
  for (const path of SOURCES) cpSync(join(PROJECT, path), source.path(path), { recursive: true });
  symlinkSync(join(PROJECT, "node_modules"), source.path("node_modules"), "junction");
  await ok(source, "npm", ["pack"]);
  app = source.at("../été 100%/_npx/app");
  app.write("package.json", '{"type": "module"}');
  // The dependencies are linked from this checkout, so no registry is asked.
  const dependencies = Object.keys(MANIFEST.dependencies).map(neighbour);
  const tarball = source.path(`git-ace-${MANIFEST.version}.tgz`);
  cpSync(tarball, app.path("git-ace.tgz"));
  await ok(app, "npm", ["install", "--ignore-scripts", "./git-ace.tgz", ...dependencies]);
});

test("it learns, renders, merges by bullet and reverts", async () => {
  const { box, ace } = repository();
  await ace(["learn"], LOG);
  const id = box.idOf("at most 100");
  box.git("switch", "-qc", "other");
  await ace(["vote", id, "helpful"]);
  box.git("switch", "-q", "main");
  await ace(["vote", id, "harmful"]);
  box.at(".", { PATH: process.env.PATH }).git("merge", "-q", "other");
  expect(await ace(["render", "--counters"])).toMatch(/helpful=1 harmful=1 :: .*at most 100/);
  await ace(["revert", id]);
  expect(await ok(box, "git", ["ace", "render"])).toBe("");
});

test("it has the demo, the dashboard and the MCP server", async () => {
  const { box, ace } = repository();
  expect(await ace(["demo"])).toContain("pnpm install");
  await ace(["add", "Round last."]);
  const { url } = await served(box, onTestFinished, installed("git-ace/bin/ace.js"));
  expect(await (await fetch(`${url}/dashboard.js`)).text()).toContain("/api/context/session");
  const client = new Client({ name: "test", version: "1" });
  const server = { command: "git", args: ["ace", "mcp"], cwd: box.dir, env: box.env };
  await client.connect(new StdioClientTransport({ ...server, stderr: "ignore" }));
  onTestFinished(() => client.close());
  const { content } = await client.callTool({ name: "playbook_render", arguments: {} });
  expect(content[0].text).toContain("Round last.");
});

test("it has the notice of each library in the bundle", () => {
  const notices = readFileSync(installed("git-ace/dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const path of ["yargs/LICENSE", "openai/LICENSE", "undici/lib/web/fetch/LICENSE"])
    expect(notices).toContain(readFileSync(neighbour(path), "utf8").trim());
  expect(notices).toContain("Tony Garnock-Jones");
});

test("each entry point imports, and its types stand with only the dependencies", async () => {
  app.write(
    "main.ts",
    `import { type Bullet, openPlaybook } from "git-ace";
    import remarkPlaybook from "git-ace/remark";
    const playbook = await openPlaybook();
    export const bullets: Bullet[] = await playbook.list();
    // A user who emits declarations needs a name for each type that a method gives.
    export const given = {
      wrapped: playbook.wrap(async (_, task: string) => task),
      reports: [playbook.add(""), playbook.refine(), playbook.revert(""), playbook.learn("")],
      scores: [playbook.eval([]), playbook.train([])],
    };
    export const plugin = remarkPlaybook;
    // @ts-expect-error A trajectory's type comes from zod, and must not be any.
    export const run: import("git-ace").Trajectory = { task: 1 };`,
  );
  const tsc = (...flags) =>
    ok(app, neighbour(".bin/tsc"), [
      "--noEmit",
      "--declaration",
      "--strict",
      "--target",
      "es2023",
      ...flags,
    ]);
  await tsc("--module", "nodenext", "main.ts");
  mkdirSync(installed("@openai"));
  symlinkSync(neighbour("@openai/agents"), installed("@openai/agents"), "junction");
  app.write("agent.ts", 'export { wrapAgent } from "git-ace/openai-agents";');
  await tsc("--module", "preserve", "--moduleResolution", "bundler", "main.ts", "agent.ts");
  const script = `for (const path of ["", "/remark", "/openai-agents"])
    console.log(...Object.keys(await import("git-ace" + path)));`;
  expect(await ok(app, process.execPath, ["--input-type=module", "-e", script])).toBe(
    "AceError Recorder openPlaybook\ndefault remarkPlaybook\nwrapAgent\n",
  );
});

test("hooks work off PATH, and neither they nor a merge fail once npx's cache is cleared", async () => {
  const { box, ace } = repository();
  await ace(["add", "Round last."]);
  const { stderr } = await box.start("ace", ["hook", "install", "claude"]).done;
  expect(stderr).toContain("npx's cache");
  box.git("switch", "-qc", "other");
  box.commit({ "playbooks/default.md": `Prose above.\n${box.read()}` });
  box.git("switch", "-q", "main");
  await ace(["vote", box.idOf("Round last."), "helpful"]);

  const desktop = box.at(".", { PATH: "/usr/bin:/bin" });
  const [{ command }] = JSON.parse(box.read(".claude/settings.json")).hooks.SessionStart[0].hooks;
  const fire = () => desktop.start("sh", ["-c", command], { hook_event_name: "SessionStart" }).done;
  expect((await fire()).stdout).toContain("Round last.");
  renameSync(installed("git-ace"), installed("cleared"));
  onTestFinished(() => renameSync(installed("cleared"), installed("git-ace")));
  expect(await fire()).toEqual({
    status: 0,
    stdout: "",
    stderr: expect.stringMatching(/^ace: .* has gone\..*\n$/),
  });
  desktop.git("merge", "-q", "other");
  expect(box.read()).toMatch(/^Prose above.*helpful=1/s);
});
