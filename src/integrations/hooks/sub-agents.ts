import { createReadStream, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { listIfPresent } from "../../system/files.js";
import { asObject, parseIfJson } from "../../text/json.js";
import type { Arrival } from "./state.js";

/** Claude Code's own helpers, such as the one that compacts, only go over the session again. */
const CLAUDE_LOG = /^agent-(?!a(?:compact|prompt_suggestion|side_question)-).+\.jsonl$/;
/** A workflow's agents are two folders down. */
const DEEPEST = 2;

/** The logs that a session's sub-agents left beside its own. Codex names each in an event instead. */
export async function subAgentLogs({ agent, transcript, session }: Arrival): Promise<string[]> {
  if (agent === "claude") return claudeLogs(transcript);
  if (agent === "gemini" && session && /^[\w-]+$/.test(session))
    return filesIn(join(dirname(transcript), session), /\.jsonl?$/, 0);
  return [];
}

/** Some versions copy a sub-agent's steps into the session's log. Read twice, they would vote twice. */
async function claudeLogs(transcript: string): Promise<string[]> {
  const logs = filesIn(join(transcript.replace(/\.jsonl$/, ""), "subagents"), CLAUDE_LOG, DEEPEST);
  if (logs.length === 0) return [];
  const copied = new Set<string>();
  for await (const line of createInterface({ input: createReadStream(transcript) })) {
    if (!line.includes('"agent_progress"')) continue;
    const { type, agentId } = asObject(asObject(parseIfJson(line)).data);
    if (type === "agent_progress") copied.add(`agent-${agentId}.jsonl`);
  }
  return logs.filter((log) => !copied.has(basename(log)));
}

function filesIn(folder: string, wanted: RegExp, depth: number): string[] {
  return listIfPresent(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return depth > 0 ? filesIn(path, wanted, depth - 1) : [];
    return stats?.isFile() && wanted.test(name) ? [path] : [];
  });
}
