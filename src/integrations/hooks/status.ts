import { isExpected } from "../../errors.js";
import { Queue } from "../../store/queue.js";
import type { Store } from "../../store/store.js";
import { AGENT_NAMES, type AgentName, PERSONAL_SETTINGS } from "./agents.js";
import { type Installed, installedIn } from "./install.js";
import { settingsFor } from "./places.js";
import { hookModel, inboxOf, modelName, readNote } from "./state.js";

export interface HookStatus {
  installed: {
    agent: AgentName;
    file: string;
    /** The events that have no hook, as when an earlier release installed them. */
    missing: string[];
    /** False until `install` is run in this clone. The hooks then only supply the playbook. */
    learns: boolean;
    /** Null stands for rules. */
    model: string | null;
    redactCommand: string | null;
    /** The share of sessions from which each bullet is withheld. */
    holdout: number | null;
  }[];
  /** The agents that have hooks, and would not find them if they started in this folder. */
  notHere: AgentName[];
  /** The logs that wait for the background run. */
  waiting: { transcript: string; at: string; tries: number; notBefore?: string }[];
  /** How many trajectories `ace learn --queued` would take. */
  queued: number;
  lastRun: { at: string; summary: string } | null;
  lastError: { at: string; message: string } | null;
}

export async function hookStatus(store: Store, cwd: string): Promise<HookStatus> {
  const { repo, warn } = store;
  const inbox = inboxOf(repo);
  const choiceFor = (agent: AgentName) => {
    const choice = hookModel(repo, agent, store.path);
    const model = choice ? modelName(choice) : null;
    const { redactCommand = null, holdout = null } = choice ?? {};
    return { learns: choice !== undefined, model, redactCommand, holdout };
  };
  // One agent's settings may be broken, or a link out of the work tree. The rest is still of use.
  const filesOf = async (agent: AgentName): Promise<Installed[]> => {
    try {
      return await installedIn(store, agent);
    } catch (error) {
      if (!isExpected(error)) throw error;
      warn(error.message);
      return [];
    }
  };
  const installed: HookStatus["installed"] = [];
  const notHere: AgentName[] = [];
  for (const agent of AGENT_NAMES) {
    const found = await filesOf(agent);
    for (const each of found) installed.push({ agent, ...each, ...choiceFor(agent) });
    const read = [settingsFor(store, agent, cwd), PERSONAL_SETTINGS];
    if (found.length > 0 && !found.some(({ file }) => read.includes(file))) notHere.push(agent);
  }
  return {
    installed,
    notHere,
    waiting: inbox
      .keys()
      .flatMap((key) => inbox.get(key, warn) ?? [])
      .map(({ transcript, at, tries, notBefore }) => ({ transcript, at, tries, notBefore })),
    queued: new Queue(repo).keys().length,
    lastRun: readNote(repo, "last-run") ?? null,
    lastError: readNote(repo, "last-error") ?? null,
  };
}
