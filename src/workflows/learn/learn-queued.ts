import { join } from "node:path";
import { AceError, orError, withRemedy } from "../../errors.js";
import { branchName, currentRef, resolveCommit } from "../../git/refs.js";
import type { Job } from "../../learn/job.js";
import { indexBy } from "../../lists.js";
import { addUsage } from "../../model/model.js";
import { recover } from "../../store/land.js";
import { Queue } from "../../store/queue.js";
import { openStore, type Store } from "../../store/store.js";
import { type Flags, NO_MODEL } from "../settings.js";
import { type LearnRequest, learn } from "./learn.js";
import type { QueuedJob, QueuedPlan } from "./queue.js";
import { emptyReport, type LearnReport } from "./report.js";

/** Finishes what is in the queue, each run for the playbook and branch that it was meant for. */
export async function learnQueued(store: Store, request: LearnRequest): Promise<LearnReport> {
  const { dryRun } = request;
  if (!dryRun) await recover(store);
  const queue = new Queue<QueuedJob>(store.repo);
  let total = emptyReport(store, { ref: await currentRef(store.repo), dryRun });
  const fault = (message: string): void => void total.errors.push(message);
  // The runs are read again when their turn comes, since all of them may not fit in memory.
  const entries = queue.keys().flatMap((key) => {
    const job = queue.get(key, fault);
    if (!job) return [];
    const { playbook, ref, settings, ownServer, ownFunction, arrival } = job;
    return [{ key, arrival, plan: { playbook, ref, settings, ownServer, ownFunction } }];
  });
  entries.sort((a, b) => a.arrival.localeCompare(b.arrival));
  for (const [plan, alike] of indexBy(entries, ({ plan }) => [JSON.stringify(plan)])) {
    const jobs = async function* ({ again }: Flags): AsyncGenerator<Job> {
      for (const { key: queueKey } of alike) {
        const { run, feedback, arrival = "" } = queue.get(queueKey, fault) ?? {};
        if (run) yield { run, feedback, arrival, again, queueKey, isRedacted: true };
      }
    };
    const report = await orError(() => learnAsPlanned(store, JSON.parse(plan), jobs, request));
    if (report instanceof Error) fault(`${withRemedy(report)} The queue keeps them.`);
    else total = sum(total, report);
  }
  return total;
}

async function learnAsPlanned(
  { root, warn }: Store,
  plan: QueuedPlan,
  jobs: (flags: Flags) => AsyncIterable<Job>,
  request: LearnRequest,
): Promise<LearnReport> {
  const store = await openStore({ cwd: root, playbook: join(root, plan.playbook), warn });
  const current = await currentRef(store.repo);
  const gone =
    !plan.settings.review &&
    plan.ref !== current &&
    plan.ref !== "HEAD" &&
    !(await resolveCommit(store.repo, plan.ref));
  if (gone)
    warn(
      `The branch ${branchName(plan.ref)} is gone, so its lessons go to ${branchName(current)}.`,
    );
  const isRerouted = gone || plan.ref === "HEAD";
  const flags = flagsFor(plan, request);
  // Nobody asked for this branch to be pushed.
  if (isRerouted && !flags.review) flags.push = request.flags.push;
  const ref = isRerouted ? current : plan.ref;
  return learn(store, { jobs: jobs(flags) }, { ...request, flags, ref });
}

/** What was asked for then, unless a flag says otherwise now. */
function flagsFor(
  { settings: then, ownServer, ownFunction }: QueuedPlan,
  { flags: now, env }: LearnRequest,
): Flags {
  const noModels = { reflectorModel: undefined, curatorModel: undefined, modelCommand: undefined };
  if (now.modelCommand) return { ...then, ...noModels, via: undefined, ...now };
  // `--model` alone names another of the same agent's models, and sends the logs to no other host.
  const isOtherAgent = now.via && now.via !== (then.via ?? NO_MODEL);
  if (now.model || isOtherAgent) return { ...then, ...noModels, ...now };
  if (ownFunction)
    throw new AceError(
      "usage",
      "Some trajectories were meant for a model function in your program. Give --model.",
    );
  const merged = { ...then, ...now };
  const needsServer = [merged.reflectorModel, merged.curatorModel].some(
    (name) => name && name !== NO_MODEL,
  );
  const hasAgent = merged.via && merged.via !== NO_MODEL;
  if (needsServer && !hasAgent && ownServer && !env.OPENAI_BASE_URL)
    throw new AceError(
      "usage",
      "Some trajectories were meant for your own server. Set OPENAI_BASE_URL again, or give --model.",
    );
  return merged;
}

function sum(total: LearnReport, more: LearnReport): LearnReport {
  const hasCommits = ({ trajectories, patterns }: LearnReport): boolean =>
    [...trajectories, ...patterns].some(({ commit }) => commit);
  return {
    // A group that committed nothing must not hide where an earlier one's commits went.
    ...(hasCommits(total) && !hasCommits(more) ? total : more),
    setup: total.setup ?? more.setup,
    pushed: more.pushed ?? total.pushed,
    pullRequest: more.pullRequest ?? total.pullRequest,
    trajectories: [...total.trajectories, ...more.trajectories],
    patterns: [...total.patterns, ...more.patterns],
    errors: [...total.errors, ...more.errors],
    usage: addUsage(total.usage, more.usage),
  };
}
