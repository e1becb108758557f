import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ReviewOptions } from "../../branches/target.js";
import { isAceError, messageOf } from "../../errors.js";
import type { Repository } from "../../git/repository.js";
import { summarise } from "../../render/changes.js";
import { withLock } from "../../store/lock.js";
import { openStore } from "../../store/store.js";
import { hint, hintOptions } from "../../system/hint.js";
import { CallLimit } from "../../workflows/call-limit.js";
import { learn } from "../../workflows/learn/learn.js";
import { opsLearned } from "../../workflows/learn/report.js";
import { logsAt } from "../../workflows/logs.js";
import { invocationFor } from "../../workflows/model-choice.js";
import type { Flags } from "../../workflows/settings.js";
import { type Arrival, hookModel, inboxOf, isDue, noteError, writeNote } from "./state.js";
import { subAgentLogs } from "./sub-agents.js";

export interface Drained {
  transcript: string;
  summary: string | null;
  error: string | null;
}

const MOST_TRIES = 3;

/**
 * Learns each log in the inbox onto the review branch. One that fails is tried again by later
 * hooks. With `onlyDue`, the log of a session that may go on stays there.
 */
export function drain(
  repo: Repository,
  env: NodeJS.ProcessEnv,
  { onlyDue = false } = {},
): Promise<Drained[]> {
  const inbox = inboxOf(repo);
  const damaged = (message: string): void => noteError(repo, message);
  const work = async (): Promise<Drained[]> => {
    const results: Drained[] = [];
    // An agent that has no login for one log is not started for the next.
    const callLimit = new CallLimit();
    for (const key of inbox.keys()) {
      const arrival = inbox.get(key, damaged);
      if (!arrival || (onlyDue && !isDue(arrival))) continue;
      const { transcript, tries } = arrival;
      const { summary, error, isFinal } = await learnArrival(repo, arrival, env, callLimit);
      if (error) noteError(repo, error);
      else writeNote(repo, "last-run", { at: new Date().toISOString(), summary: summary ?? "" });
      results.push({ transcript, summary, error });
      // The session may have been resumed and ended again meanwhile.
      if (inbox.get(key, damaged)?.at !== arrival.at) continue;
      if (!error || (isFinal && tries + 1 >= MOST_TRIES)) inbox.remove(key);
      else inbox.put(key, { ...arrival, tries: tries + 1 });
    }
    return results;
  };
  return withLock(repo, work, "inbox-lock");
}

/** `isFinal` says that nothing is lost by giving up: the log is of no use, or is in the queue. */
async function learnArrival(
  repo: Repository,
  arrival: Arrival,
  env: NodeJS.ProcessEnv,
  callLimit: CallLimit,
): Promise<Omit<Drained, "transcript"> & { isFinal: boolean }> {
  const { transcript, playbook, agent } = arrival;
  const choice = hookModel(repo, agent, playbook);
  if (!choice)
    return {
      summary: "not read, as hooks are not installed in this clone",
      error: null,
      isFinal: true,
    };
  // A session in which nothing was said has no log, or an empty one.
  if (!existsSync(transcript))
    return { summary: "the session left no log", error: null, isFinal: true };
  try {
    const cwd = repo.root;
    const warn = (message: string): void => noteError(repo, message);
    const store = await openStore({ cwd, playbook: join(cwd, playbook), warn });
    const { redactCommand } = choice;
    const chosen = invocationFor(choice, env, hint(`hook install ${agent}`, hintOptions(store)));
    const paths = [transcript, ...(await subAgentLogs(arrival))];
    const logs = logsAt(paths, cwd, () => []).map((log, at) =>
      // No event named a sub-agent's log, so one that ace cannot read is only passed over.
      at === 0 ? log : { ...log, found: true },
    );
    const request = {
      cwd,
      env: chosen.env,
      callLimit,
      mayBeEmpty: true,
    };
    // The queue stores the flags, so a run that is finished later is still known as a hook's.
    const flags: Flags & ReviewOptions = { ...chosen.flags, review: true, unreviewed: true };
    const report = await learn(store, { logs }, { ...request, redactCommand, flags });
    const failed = report.trajectories.filter(({ error }) => error);

    return {
      summary: summarise(opsLearned(report)),
      error: failed[0]?.error ?? report.errors[0] ?? null,
      isFinal: failed.every(({ queued }) => queued),
    };
  } catch (error) {
    // Nobody watches this process, so even a bug has to be left where it can be found.
    return { summary: null, error: messageOf(error), isFinal: isAceError(error, "not-found") };
  }
}
