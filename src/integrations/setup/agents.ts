import type { Store } from "../../store/store.js";
import { findProgram } from "../../system/run-program.js";
import type { Log } from "../../trajectory/read.js";
import { type SessionLogs, sessionLogs } from "../../workflows/session-logs.js";
import { AGENT_NAMES, AGENTS, type AgentName } from "../hooks/agents.js";
import { hookStatus } from "../hooks/status.js";
import { CODING_AGENTS, type CodingAgent, TITLES } from "./agent-names.js";

export interface FoundAgent {
  agent: CodingAgent;
  title: string;
  /** How many of this repository's sessions are to be read. */
  sessions: number;
}

export interface FoundAgents extends Pick<SessionLogs, "searched"> {
  /** Those to set up. */
  agents: FoundAgent[];
  /** Those that are on this machine too. */
  others: FoundAgent[];
  logs: Log[];
}

export interface AgentSearch {
  home: string;
  env: NodeJS.ProcessEnv;
  since?: Date;
  /** Only these, whether or not there is a trace of them. */
  only?: readonly CodingAgent[];
}

export function takesHooks(agent: CodingAgent): agent is AgentName {
  return agent in AGENTS;
}

/**
 * The agents that have had a session in this repository, or have hooks in it. If none has, those that
 * are installed: one that is only installed would otherwise leave its files in every project.
 * `store` is null where there is no repository yet.
 */
export async function findAgents(store: Store | null, search: AgentSearch): Promise<FoundAgents> {
  const { home, env, since, only } = search;
  const look = async (narrowed?: { since?: Date; agents: string[] }): Promise<SessionLogs> =>
    store
      ? sessionLogs(store.root, { home, env, warn: store.warn, ...narrowed })
      : { logs: [], byAgent: [], searched: [] };
  const all = await look();
  const hooked = store ? (await hookStatus(store, store.root)).installed : [];
  const inUse = CODING_AGENTS.filter(
    (agent) => sessionsOf(agent, all) > 0 || hooked.some((each) => each.agent === agent),
  );
  const installed: CodingAgent[] = AGENT_NAMES.filter((name) => findProgram(name, env.PATH));
  const chosen = [...new Set(only ?? (inUse.length > 0 ? inUse : installed))];
  const wanted =
    since || only ? await look({ since, agents: chosen.map((agent) => TITLES[agent]) }) : all;
  const described = (some: readonly CodingAgent[], among: SessionLogs): FoundAgent[] =>
    some
      .map((agent) => ({ agent, title: TITLES[agent], sessions: sessionsOf(agent, among) }))
      .sort((a, b) => b.sessions - a.sessions);
  const others = [...new Set([...inUse, ...installed])].filter((each) => !chosen.includes(each));
  return {
    agents: described(chosen, wanted),
    others: described(others, all),
    logs: wanted.logs,
    searched: all.searched,
  };
}

function sessionsOf(agent: CodingAgent, { byAgent }: SessionLogs): number {
  return byAgent.find((each) => each.agent === TITLES[agent])?.count ?? 0;
}
