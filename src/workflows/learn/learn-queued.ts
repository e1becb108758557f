import { join } from "node:path";
import { AceError, isExpected, withRemedy } from "../../errors.js";
import { branchName, currentRef, resolveCommit } from "../../git/refs.js";
import { addUsage } from "../../model/model.js";
import { recover } from "../../store/land.js";
import { Queue } from "../../store/queue.js";
import { openStore, type Store } from "../../store/store.js";
import { NO_MODEL } from "../models.js";
import {
  emptyReport,
  type Job,
  type LearnReport,
  type LearnSettings,
  type QueuedJob,
} from "./job.js";
import type { LearnRequest } from "./learn.js";
import { learnJobs } from "./learn-jobs.js";

type Route = Pick<QueuedJob, "playbook" | "ref" | "settings" | "ownServer" | "ownFunction">;

/**
 * Finishes what is in the queue, each trajectory for the playbook and branch that it was meant for.
 */
export async function learnQueued(store: Store, options: LearnRequest): Promise<LearnReport> {
  if (!options.dryRun) await recover(store);
  const queue = new Queue<QueuedJob>(store.repo);
  const total = emptyReport(
    store,
    { ref: await currentRef(store.repo), dryRun: options.dryRun },
    {},
    "",
  );
  const fault = (message: string): void => void total.errors.push(message);
  for (const { route, keys } of routesIn(queue, fault)) {
    try {
      addTo(total, await learnRoute(store, route, jobsAt(queue, keys, fault), options));
    } catch (error) {
      if (!isExpected(error)) throw error;
      fault(`${withRemedy(error)} The queue keeps them.`);
    }
  }
  return total;
}

function routesIn(
  queue: Queue<QueuedJob>,
  fault: (message: string) => void,
): { route: Route; keys: string[] }[] {
  const heads = queue.keys().flatMap((key) => {
    const job = queue.get(key, fault);
    if (!job) return [];
    const { playbook, ref, settings, ownServer, ownFunction, arrival } = job;
    return [{ key, arrival, route: { playbook, ref, settings, ownServer, ownFunction } }];
  });
  const routes = new Map<string, { route: Route; keys: string[] }>();
  for (const { key, route } of heads.sort((a, b) => a.arrival.localeCompare(b.arrival))) {
    const name = JSON.stringify(route);
    if (!routes.get(name)?.keys.push(key)) routes.set(name, { route, keys: [key] });
  }
  return [...routes.values()];
}

async function* jobsAt(
  queue: Queue<QueuedJob>,
  keys: readonly string[],
  fault: (message: string) => void,
): AsyncGenerator<Job> {
  for (const key of keys) {
    const job = queue.get(key, fault);
    if (job) yield job;
  }
}

async function learnRoute(
  here: Store,
  route: Route,
  jobs: AsyncIterable<Job>,
  options: LearnRequest,
): Promise<LearnReport> {
  const store = await openStore({
    cwd: here.root,
    playbook: join(here.root, route.playbook),
    warn: here.warn,
  });
  const current = await currentRef(store.repo);
  const gone =
    !route.settings.review &&
    route.ref !== current &&
    route.ref !== "HEAD" &&
    !(await resolveCommit(store.repo, route.ref));
  if (gone)
    store.warn(
      `The branch ${branchName(route.ref)} is gone, so its lessons go to ${branchName(current)}.`,
    );
  const isRerouted = gone || route.ref === "HEAD";
  const destination = { ref: isRerouted ? current : route.ref, dryRun: options.dryRun };
  const settings = settingsFor(route, options);
  // Nobody asked for this branch to be pushed.
  if (isRerouted && !settings.review) settings.push = options.settings.push;
  return learnJobs(store, jobs, {
    ...options,
    destination,
    settings,
    clean: async (run) => run,
  });
}

/** What was asked for then, unless a flag says otherwise now. */
function settingsFor(
  { settings: then, ownServer, ownFunction }: Route,
  { settings, env }: LearnRequest,
): LearnSettings {
  const now: LearnSettings = Object.fromEntries(
    Object.entries(settings).filter(([, value]) => value !== undefined),
  );
  if (now.model || now.modelCommand) {
    return {
      ...then,
      reflectorModel: undefined,
      curatorModel: undefined,
      modelCommand: undefined,
      ...now,
    };
  }
  if (ownFunction)
    throw new AceError(
      "usage",
      "Some trajectories were meant for a model function in your program. Give --model.",
    );
  const merged = { ...then, ...now };
  const needsServer = [merged.reflectorModel, merged.curatorModel].some(
    (name) => name && name !== NO_MODEL,
  );
  if (needsServer && ownServer && !env.OPENAI_BASE_URL) {
    throw new AceError(
      "usage",
      "Some trajectories were meant for your own server. Set OPENAI_BASE_URL again, or give --model.",
    );
  }
  return merged;
}

function addTo(total: LearnReport, more: LearnReport): void {
  const hasCommits = ({ trajectories }: LearnReport): boolean =>
    trajectories.some(({ commit }) => commit);
  // A group that committed nothing must not hide where an earlier one's commits went.
  const { playbook, branch, reflector } = hasCommits(total) && !hasCommits(more) ? total : more;
  Object.assign(total, {
    playbook,
    branch,
    reflector,
    setup: total.setup ?? more.setup,
    pushed: more.pushed ?? total.pushed,
    pullRequest: more.pullRequest ?? total.pullRequest,
    trajectories: [...total.trajectories, ...more.trajectories],
    errors: [...total.errors, ...more.errors],
  });
  addUsage(total.usage, more.usage);
}
