import { createHash } from "node:crypto";
import { basename, dirname, join, parse, resolve } from "node:path";
import { readIfPresent } from "../system/files.js";
import { asObject, asObjects, asString, type JsonObject, parseIfJson } from "../text/json.js";
import { factsIn } from "../trajectory/facts.js";
import { timeIn } from "../trajectory/readers/cursor-transcript.js";
import { foldersNamed, mayBeNamedAfter } from "./folder-names.js";
import type { SessionStart } from "./head.js";
import type { WorkTrees } from "./work-trees.js";

type StartReader = (line: string) => SessionStart;

/** Where one coding agent keeps its sessions, and how each tells where it ran. */
export interface SessionKeeper {
  agent: string;
  folders: string[];
  /** What a log's path below one of those folders looks like, with forward slashes. */
  logs: RegExp;
  /** Its folders hold a folder for each project, which is named after the project's path. */
  isByPath?: true;
  /** For the logs in this entry of one of its folders. Null if none can be the repository's. */
  readerFor(entry: string, trees: WorkTrees): Promise<StartReader | null> | StartReader;
}

export function sessionKeepers(
  home: string,
  env: Record<string, string | undefined>,
): SessionKeeper[] {
  const set = (name: string): string | undefined =>
    env[name] ? resolve(env[name].replace(/^~(?=$|[\\/])/, () => home)) : undefined;
  const codex = set("CODEX_HOME") ?? join(home, ".codex");
  const qwen = set("QWEN_RUNTIME_DIR") ?? set("QWEN_HOME") ?? join(home, ".qwen");
  const pi = set("PI_CODING_AGENT_DIR") ?? join(home, ".pi", "agent");
  return [
    {
      agent: "Claude Code",
      folders: [join(set("CLAUDE_CONFIG_DIR") ?? join(home, ".claude"), "projects")],
      logs: /^[^/]+\/(?:[^/]+\/subagents\/(?:.+\/)?agent-)?[^/]+\.jsonl$/,
      isByPath: true,
      readerFor: () => plainStart,
    },
    {
      agent: "Codex",
      folders: [join(codex, "sessions"), join(codex, "archived_sessions")],
      logs: /(?:^|\/)rollout-[^/]+\.jsonl(?:\.zst)?$/,
      readerFor: () => codexStart,
    },
    {
      agent: "Gemini CLI",
      folders: [join(set("GEMINI_CLI_HOME") ?? home, ".gemini", "tmp")],
      logs: /^[^/]+\/chats\/.+\.jsonl?$/,
      readerFor: geminiReader,
    },
    {
      agent: "Copilot CLI",
      folders: [join(set("COPILOT_HOME") ?? join(home, ".copilot"), "session-state")],
      logs: /^[^/]+(?:\/events)?\.jsonl$/,
      readerFor: () => copilotStart,
    },
    {
      agent: "Cursor",
      folders: [join(set("CURSOR_DATA_DIR") ?? join(home, ".cursor"), "projects")],
      // A sub-agent's transcript, one folder further down, would read as a person's words.
      logs: /^[^/]+\/agent-transcripts\/(?:[^/]+\/)?[^/]+\.jsonl$/,
      readerFor: cursorReader,
    },
    {
      agent: "Qwen Code",
      folders: [join(qwen, "projects")],
      logs: /^[^/]+\/(?:chats|subagents)\/.+\.jsonl$/,
      isByPath: true,
      readerFor: () => plainStart,
    },
    {
      agent: "pi",
      folders: [set("PI_CODING_AGENT_SESSION_DIR") ?? join(pi, "sessions")],
      logs: /\.jsonl$/,
      isByPath: true,
      readerFor: () => plainStart,
    },
  ];
}

function recordIn(text: string): JsonObject {
  return asObject(parseIfJson(text));
}

function plainStart(line: string): SessionStart {
  const { cwd, timestamp } = recordIn(line);
  return factsIn({ cwd, time: timestamp });
}

function codexStart(line: string): SessionStart {
  const { payload, timestamp, content } = recordIn(line);
  const meta = asObject(payload);
  // Early versions tell the folder only to the model.
  const [first] = asObjects(meta.content ?? content);
  const told = /^<environment_context>\s*<cwd>(.+)<\/cwd>/.exec(asString(first?.text) ?? "");
  return factsIn({ cwd: meta.cwd ?? told?.[1], time: meta.timestamp ?? timestamp });
}

function copilotStart(line: string): SessionStart {
  const { data, timestamp } = recordIn(line);
  const { context, startTime } = asObject(data);
  return factsIn({ cwd: asObject(context).cwd, time: startTime ?? timestamp });
}

/** A chat has only a hash of its folder's path. Newer versions note the path beside the chats. */
async function geminiReader(project: string, trees: WorkTrees): Promise<StartReader | null> {
  const byHash = (hash: string | undefined): string | undefined =>
    trees.paths.find((path) => createHash("sha256").update(path).digest("hex") === hash);
  const name = basename(project);
  const noted =
    readIfPresent(join(project, ".project_root"))?.toString().trim() ||
    registeredPath(join(dirname(dirname(project)), "projects.json"), name) ||
    byHash(name);
  if (noted && !(await trees.hold(noted))) return null;
  // An old chat is one JSON object, with a field on each line.
  const field = (key: string, line: string): string | undefined =>
    new RegExp(`"${key}": ?"([^"]*)"`).exec(line)?.[1];
  let hash: string | undefined;
  return (line) => {
    hash = field("projectHash", line) ?? hash;
    const { time } = factsIn({ time: field("startTime", line) });
    if (!time) return {};
    const cwd = noted ?? byHash(hash) ?? "";
    hash = undefined;
    return { cwd, time };
  };
}

function registeredPath(registry: string, name: string): string | undefined {
  const paths = asObject(recordIn(readIfPresent(registry)?.toString() ?? "").projects);
  return Object.keys(paths).find((path) => paths[path] === name);
}

/** A transcript names no folder, and `app-old` in its own folder's name may stand for `app/old`. */
async function cursorReader(project: string, trees: WorkTrees): Promise<StartReader | null> {
  const name = basename(project);
  const marker = readIfPresent(join(project, ".workspace-trusted"));
  const noted = asString(recordIn(marker?.toString() ?? "").workspacePath);
  const near = trees.paths.find((path) => mayBeNamedAfter(name, path));
  const folders = noted ? [noted] : near ? foldersNamed(name, parse(near).root) : [];
  for (const folder of folders) if (!(await trees.hold(folder))) return null;
  const [cwd] = folders;
  if (!cwd) return null;
  // The project next door may have been deleted, so a subfolder needs the log's own word too.
  const isSure = noted !== undefined || trees.paths.includes(cwd);
  const written = JSON.stringify(cwd).slice(1, -1);
  return (line) =>
    factsIn({ cwd: isSure || line.includes(written) ? cwd : undefined, time: timeIn(line) });
}
