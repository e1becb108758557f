import { AceError } from "../errors.js";
import { findRepository } from "../git/repository.js";
import { indexBy } from "../lists.js";
import { findSessions, type SessionSearch } from "../sessions/find.js";
import type { Log } from "../trajectory/read.js";
import { logOfFile } from "./logs.js";

export interface SessionLogs {
  /** In the order in which the sessions began. */
  logs: Log[];
  /** The agent with the most sessions comes first. */
  byAgent: { agent: string; count: number }[];
  searched: string[];
}

/**
 * The logs of the sessions that coding agents had in the repository that holds `cwd`. `agents` keeps
 * only theirs.
 */
export async function sessionLogs(
  cwd: string,
  { agents, ...search }: SessionSearch & { agents?: readonly string[] },
): Promise<SessionLogs> {
  const repo = await findRepository(cwd);
  if (!repo) {
    throw new AceError(
      "no-repository",
      `--sessions finds the sessions of a Git repository, and ${cwd} is not in one.`,
    );
  }
  const { sessions: all, searched } = await findSessions(repo, search);
  const sessions = all.filter(({ agent }) => agents?.includes(agent) ?? true);
  return {
    logs: sessions.map(({ file }) => ({ ...logOfFile(file), found: true })),
    byAgent: [...indexBy(sessions, ({ agent }) => [agent])]
      .map(([agent, { length }]) => ({ agent, count: length }))
      .sort((a, b) => b.count - a.count),
    searched,
  };
}
