import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../src/system/run-program.js";
import { withAgents } from "./agents.js";
import { jsonLines } from "./sandbox.js";
import { claude, codex, NO_PYTHON } from "./sessions.js";

export const PYTHON_LESSON = /python3/;

/** A session in which `missing` is not found, and the same with a 3 works. */
export function claudeSession(box, id, missing = "python") {
  const records = [
    claude.user(`Run the script ${id}`),
    claude.call(`${id}-1`, `${missing} ${id}.py`),
    claude.result(`${id}-1`, `Exit code 127\nbash: ${missing}: command not found`, true),
    claude.call(`${id}-2`, `${missing}3 ${id}.py`),
    claude.result(`${id}-2`, "ok"),
    claude.user("Always count apples twice."),
  ].slice(0, missing === "python" ? undefined : -1);
  const stamped = records.map((record, at) => ({
    ...record,
    uuid: `${id}-${at}`,
    cwd: box.dir,
    timestamp: "2026-01-01T00:00:00Z",
  }));
  box.write(`../.claude/projects/p/${id}.jsonl`, jsonLines(claude.session(id, stamped)));
  return box.path(`../.claude/projects/p/${id}.jsonl`);
}

export function codexSession(box, id) {
  const records = [
    codex.meta(id, { cwd: box.dir, timestamp: "2026-01-02T00:00:00Z" }),
    codex.said("user", `Run the script ${id}`),
    ...codex.ran(`${id}-1`, `python ${id}.py`, 127, NO_PYTHON),
    ...codex.ran(`${id}-2`, `python3 ${id}.py`, 0, "ok"),
  ];
  box.write(`../.codex/sessions/rollout-${id}.jsonl`, jsonLines(records));
}

/** A repository in which ace has never run, with one session of Claude Code and stand-in agents. */
export async function newcomer({ sessions = true, ...options } = {}) {
  const made = await withAgents({ ...options, isSetUp: false });
  const script = findProgram("script");
  if (script) symlinkSync(script, join(made.tools, "script"));
  if (sessions) claudeSession(made.box, "a");
  return made;
}

/** Every file of the work tree and the Git directory, with a hash of what it holds. */
export function filesOf({ dir }) {
  return readdirSync(dir, { recursive: true })
    .filter((path) => statSync(join(dir, path)).isFile())
    .map(
      (path) =>
        `${path} ${createHash("sha1")
          .update(readFileSync(join(dir, path)))
          .digest("hex")}`,
    )
    .sort();
}
