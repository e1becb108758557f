import { isExpected } from "../../errors.js";
import { Queue } from "../../store/queue.js";
import type { Store } from "../../store/store.js";
import { AGENT_NAMES, type AgentName } from "./agents.js";
import { installedIn } from "./install.js";
import { hookModel, inboxOf, readNote } from "./state.js";

export interface HookStatus {
  /** A null model stands for rules. */
  installed: { agent: AgentName; file: string; model: string | null }[];
  /** The logs that wait for the background run. */
  waiting: { transcript: string; at: string; tries: number }[];
  /** How many trajectories `ace learn --queued` would take. */
  queued: number;
  lastRun: { at: string; summary: string } | null;
  lastError: { at: string; message: string } | null;
}

export function hookStatus(store: Store, env: NodeJS.ProcessEnv): HookStatus {
  const { repo, warn } = store;
  const inbox = inboxOf(repo);
  const modelOf = (agent: AgentName): string | null => {
    const { model, modelCommand } = hookModel(repo, agent, store.path, env);
    return modelCommand ? "a command" : model && model !== "none" ? model : null;
  };
  // One agent's settings may be broken, or a link out of the work tree. The rest is still of use.
  const filesOf = (agent: AgentName): string[] => {
    try {
      return installedIn(store, agent);
    } catch (error) {
      if (!isExpected(error)) throw error;
      warn(error.message);
      return [];
    }
  };
  return {
    installed: AGENT_NAMES.flatMap((agent) =>
      filesOf(agent).map((file) => ({ agent, file, model: modelOf(agent) })),
    ),
    waiting: inbox
      .keys()
      .flatMap((key) => inbox.get(key, warn) ?? [])
      .map(({ transcript, at, tries }) => ({ transcript, at, tries })),
    queued: new Queue(repo).keys().length,
    lastRun: readNote(repo, "last-run") ?? null,
    lastError: readNote(repo, "last-error") ?? null,
  };
}
