import { isExpected } from "../../errors.js";
import { Queue } from "../../store/queue.js";
import type { Store } from "../../store/store.js";
import { AGENT_NAMES, type AgentName } from "./agents.js";
import { installedIn } from "./install.js";
import { hookModel, inboxOf, readNote } from "./state.js";

export interface HookStatus {
  installed: {
    agent: AgentName;
    file: string;
    /** False until `install` is run in this clone. The hooks then only supply the playbook. */
    learns: boolean;
    /** Null stands for rules. */
    model: string | null;
    redactCommand: string | null;
  }[];
  /** The logs that wait for the background run. */
  waiting: { transcript: string; at: string; tries: number }[];
  /** How many trajectories `ace learn --queued` would take. */
  queued: number;
  lastRun: { at: string; summary: string } | null;
  lastError: { at: string; message: string } | null;
}

export function hookStatus(store: Store): HookStatus {
  const { repo, warn } = store;
  const inbox = inboxOf(repo);
  const choiceFor = (agent: AgentName) => {
    const choice = hookModel(repo, agent, store.path);
    const { model, modelCommand, redactCommand = null } = choice ?? {};
    const named = modelCommand ? "a command" : model && model !== "none" ? model : null;
    return { learns: choice !== undefined, model: named, redactCommand };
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
      filesOf(agent).map((file) => ({ agent, file, ...choiceFor(agent) })),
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
