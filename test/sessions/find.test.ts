import { createHash } from "node:crypto";
import { mkdirSync, realpathSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { logsAt } from "../../src/workflows/logs.js";
import { sessionLogs } from "../../src/workflows/session-logs.js";
import { jsonLines, Sandbox } from "../support/sandbox.js";
import { claude, codex } from "../support/sessions.js";

const slug = (path) => path.replace(/[^a-zA-Z\d]/g, "-");
const on = (day) => `2026-03-${String(day).padStart(2, "0")}T10:00:00.000Z`;
const sha = (path) => createHash("sha256").update(path).digest("hex");

/** A Zstandard frame with one block, which is stored as it is. */
function zstd(text) {
  const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58, 0, 0, 0]);
  head.writeUIntLE((Buffer.byteLength(text) << 3) | 1, 6, 3);
  return Buffer.concat([head, Buffer.from(text)]);
}

const claudeLog = (cwd, day = 1) =>
  jsonLines([
    { type: "file-history-snapshot", messageId: "m" },
    ...claude.session("s", [{ ...claude.user("Fix it"), cwd, timestamp: on(day) }]),
  ]);
const codexLog = (cwd, day = 1) => jsonLines(codex.meta("t", { cwd, timestamp: on(day) }));
const cursorLog = (text) => jsonLines({ role: "user", message: { content: text } });

function machine() {
  const box = Sandbox.repo();
  const root = realpathSync(box.dir);
  const home = join(root, "..");
  const warnings: string[] = [];
  const put = (path, content) => box.write(join("..", path), content);
  const find = (more = {}) =>
    sessionLogs(root, { home, env: {}, warn: (text) => warnings.push(text), ...more });
  return {
    box,
    root,
    home,
    warnings,
    put,
    find,
    ranIn: (cwd, name) => put(`.claude/projects/${slug(cwd)}/${name}.jsonl`, claudeLog(cwd)),
    cursorIn: (cwd, name, text = "Fix it") =>
      put(
        `.cursor/projects/${slug(cwd).slice(1)}/agent-transcripts/a/${name}.jsonl`,
        cursorLog(text),
      ),
    names: async (more = {}) =>
      (await find(more)).logs.map(({ name }) => basename(name).split(".")[0]),
  };
}

/** One session of each agent, with its days in another order than its names. */
function everyAgent({ put }, cwd, tag, base = (path) => path) {
  const write = (path, content) => put(base(path), content);
  write(`.claude/projects/${slug(cwd)}/${tag}-claude.jsonl`, claudeLog(cwd, 9));
  write(`.claude/projects/${slug(cwd)}/s/subagents/agent-${tag}.jsonl`, claudeLog(cwd, 8));
  write(`.claude/projects/${slug(cwd)}/s/tool-results/${tag}.jsonl`, claudeLog(cwd));
  write(`.codex/sessions/2026/03/07/rollout-${tag}.jsonl`, codexLog(cwd, 7));
  write(`.codex/archived_sessions/rollout-${tag}-old.jsonl.zst`, zstd(codexLog(cwd, 6)));
  write(`.gemini/tmp/${tag}/.project_root`, cwd);
  write(
    `.gemini/tmp/${tag}/chats/${tag}-gemini.jsonl`,
    jsonLines({ sessionId: "g", projectHash: sha(cwd), startTime: on(5) }),
  );
  write(
    `.copilot/session-state/${tag}/events.jsonl`,
    jsonLines({ type: "session.start", data: { startTime: on(4), context: { cwd } } }),
  );
  write(
    `.cursor/projects/${slug(cwd).slice(1)}/agent-transcripts/c/${tag}-cursor.jsonl`,
    cursorLog("<timestamp>Tuesday, Mar 3, 2026, 10:00 AM (UTC)</timestamp>"),
  );
  write(`.qwen/projects/${slug(cwd)}/chats/${tag}-qwen.jsonl`, claudeLog(cwd, 2));
  write(
    `.pi/agent/sessions/-${slug(cwd)}--/${tag}-pi.jsonl`,
    jsonLines({ type: "session", id: "p", cwd, timestamp: on(1) }),
  );
}

const IN_ORDER =
  "own-pi own-qwen own-cursor events own-gemini rollout-own-old rollout-own agent-own own-claude".split(
    " ",
  );

test("every agent's sessions are found, oldest first, and none of the project next door", async () => {
  const here = machine();
  everyAgent(here, here.root, "own");
  everyAgent(here, `${here.root}-old`, "other");
  mkdirSync(join(here.root, "old"));
  expect(await here.names()).toEqual(IN_ORDER);
  expect(here.warnings).toEqual([]);
});

test("each agent's variable moves its folder", async () => {
  const here = machine();
  everyAgent(here, here.root, "own", (path) => `moved/${path}`);
  const env = {
    CLAUDE_CONFIG_DIR: join(here.home, "moved/.claude"),
    CODEX_HOME: join(here.home, "moved/.codex"),
    GEMINI_CLI_HOME: join(here.home, "moved"),
    COPILOT_HOME: join(here.home, "moved/.copilot"),
    CURSOR_DATA_DIR: join(here.home, "moved/.cursor"),
    QWEN_HOME: join(here.home, "moved/.qwen"),
    PI_CODING_AGENT_DIR: "~/moved/.pi/agent",
  };
  expect(await here.names()).toEqual([]);
  expect(await here.names({ env })).toEqual(IN_ORDER);
});

test("subfolders, work trees and links count, and other repositories do not", async () => {
  const { box, root, home, ranIn, names } = machine();
  box.commit({ ".gitignore": "vendor/\nscratch/\n.claude/\n" });
  for (const tree of ["tree", "deleted", "reused"]) box.git("worktree", "add", "-q", `../${tree}`);
  for (const tree of ["deleted", "reused"]) rmSync(join(home, tree), { recursive: true });
  box.git("init", "-q", "../reused");
  box.git("init", "-q", "nested");
  symlinkSync(root, join(home, "link"));
  mkdirSync(join(home, "elsewhere"));
  symlinkSync(join(home, "elsewhere"), join(root, "out"));
  const taken = {
    subfolder: join(root, "src"),
    removedFolder: join(root, "lib"),
    removedTree: join(root, ".claude/worktrees/a"),
    tree: join(home, "tree/src"),
    deletedTree: join(home, "deleted"),
    link: join(home, "link/src"),
  };
  const left = {
    above: home,
    sameSlug: `${root}-src`,
    nested: join(root, "nested/deep"),
    removedClone: join(root, "vendor/lib"),
    removedScratch: join(root, "scratch"),
    reused: join(home, "reused"),
    linkOut: join(root, "out"),
    relative: "src",
  };
  for (const [name, cwd] of Object.entries({ ...taken, ...left })) ranIn(cwd, name);
  expect((await names()).sort()).toEqual(Object.keys(taken).sort());
});

test("another project's folder is left after one file, unless a setting named it", async () => {
  const { root, put, ranIn, names, warnings } = machine();
  ranIn("/srv/other", "a");
  put(".claude/projects/-srv-other/b.jsonl", "This would give a warning.");
  put(".claude/projects/shared/a.jsonl", claudeLog("/srv/other"));
  put(".claude/projects/shared/b.jsonl", claudeLog(root));
  expect(await names()).toEqual(["b"]);
  expect(warnings).toEqual([]);
});

test("a folder that only the text of a message names does not count", async () => {
  const { root, put, names } = machine();
  const quoting = { message: { content: [{ input: { cwd: root } }] }, cwd: "/srv/other" };
  put(`.claude/projects/${slug(root)}/quoting.jsonl`, jsonLines(quoting));
  const long = { message: { content: "é".repeat(200_000) }, cwd: root };
  put(`.claude/projects/${slug(root)}/long.jsonl`, jsonLines(long));
  expect(await names()).toEqual(["long"]);
});

test("Gemini's chats are known by its list of projects, or by the hash of the path", async () => {
  const { root, put, names } = machine();
  const chat = (cwd, day) =>
    JSON.stringify({ sessionId: "g", projectHash: sha(cwd), startTime: on(day) }, null, 2);
  put(".gemini/projects.json", JSON.stringify({ projects: { [join(root, "src")]: "src" } }));
  put(".gemini/tmp/src/chats/parent/listed.json", chat(join(root, "src"), 1));
  put(`.gemini/tmp/${sha(root)}/chats/hashed.json`, chat(root, 2));
  put(".gemini/tmp/work/chats/header.json", chat(root, 3));
  put(".gemini/tmp/work/chats/other.json", chat("/srv/work", 4));
  expect(await names()).toEqual(["listed", "hashed", "header"]);
});

test("a Cursor transcript is taken only when its folder is beyond doubt", async () => {
  const { box, root, put, cursorIn, names } = machine();
  for (const folder of ["both", "../work-both", "docs", "noted", "../work-noted"])
    box.write(`${folder}/file`, "");
  cursorIn(join(root, "both"), "either", `Read ${root}/both/file`);
  cursorIn(join(root, "src"), "mentions", `Read ${root}/src/app.js`);
  cursorIn(`${root}-docs`, "deletedNeighbour");
  cursorIn(join(root, "noted"), "noted");
  cursorIn(root, "subagents/child");
  put(
    `.cursor/projects/${slug(root).slice(1)}-noted/.workspace-trusted`,
    JSON.stringify({ workspacePath: join(root, "noted") }),
  );
  expect((await names()).sort()).toEqual(["mentions", "noted"]);
});

test("a file that cannot be read is a warning, and the others are found", async () => {
  const { root, home, put, names, warnings } = machine();
  put(".codex/sessions/rollout-a.jsonl", Buffer.alloc(2000, 1));
  put(".codex/sessions/rollout-b.jsonl", "Not JSON");
  put(".codex/sessions/rollout-empty.jsonl", "");
  put(".codex/sessions/rollout-good.jsonl", codexLog(root));
  symlinkSync("nowhere", join(home, ".codex/sessions/rollout-c.jsonl"));
  expect(await names()).toEqual(["rollout-good"]);
  expect(warnings.map((text) => /rollout-(\w)\.jsonl is skipped/.exec(text)?.[1])).toEqual([
    ..."abc",
  ]);
});

test("`since` goes by when a file was last written to", async () => {
  const { root, home, ranIn, names } = machine();
  ranIn(root, "resumed");
  ranIn(root, "stale");
  utimesSync(join(home, ".claude/projects", slug(root), "stale.jsonl"), 1000, 1000);
  expect(await names({ since: new Date(Date.now() - 3_600_000) })).toEqual(["resumed"]);
});

test("a log of a plain file has its path, size and time, however it was come by", async () => {
  const { root, home, ranIn, find } = machine();
  ranIn(root, "a");
  const path = join(home, ".claude/projects", slug(root), "a.jsonl");
  const { size, mtimeMs } = statSync(path);
  const logs = [...(await find()).logs, ...logsAt([path, "../.claude"], root, () => [])];
  expect(logs.map(({ file }) => file)).toEqual(Array(3).fill({ path, size, mtimeMs }));
  expect(logs.map(({ found }) => found)).toEqual([true, undefined, true]);
});
