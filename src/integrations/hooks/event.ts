import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { findRoot, type Location, locatePlaybook } from "../../store/location.js";
import { realPath } from "../../system/files.js";
import { asObject, asString, type JsonObject } from "../../text/json.js";

/** One run of `ace hook run`. */
export interface HookCall {
  agent: string | undefined;
  playbook?: string;
  /** Answer a prompt only if it is the first after `/clear`. */
  afterClear?: boolean;
  /** What the agent wrote to standard input. Undefined if that is not JSON. */
  event: unknown;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** The playbook that the hook is for, if the agent is in a repository that has it. */
export function playbookOf({ event, env, cwd, playbook }: HookCall): Location | undefined {
  const given = asString(asObject(event).cwd);
  for (const folder of [given, env.CLAUDE_PROJECT_DIR, env.GEMINI_PROJECT_DIR, cwd]) {
    const location = folder && nearestPlaybook(folder, playbook);
    if (location) return location;
  }
  return undefined;
}

/** The agent may have moved into a nested repository. */
function nearestPlaybook(folder: string, playbook: string | undefined): Location | undefined {
  const root = findRoot(realPath(resolve(folder)));
  if (!root) return undefined;
  // The command names a playbook's path from the root, wherever the agent started.
  const location = locatePlaybook(root, playbook);
  if (location.inRepository && existsSync(location.file)) return location;
  return dirname(root) === root ? undefined : nearestPlaybook(dirname(root), playbook);
}

/** Where the agent started. The `cwd` in Claude Code's events follows its shell. */
export function startFolderOf({ agent, event, env, cwd }: HookCall): string {
  const named = agent === "claude" ? env.CLAUDE_PROJECT_DIR : undefined;
  return named || asString(asObject(event).cwd) || cwd;
}

/** The reply that gives the agent a text, and the user a notice. Either may be empty. */
export function replyWith(event: JsonObject, context: string, notice: string): JsonObject {
  const hookSpecificOutput = { hookEventName: event.hook_event_name, additionalContext: context };
  return { ...(context && { hookSpecificOutput }), ...(notice && { systemMessage: notice }) };
}
