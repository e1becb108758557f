import type { Target } from "../../branches/target.js";
import type { Failure, Job, Proposal } from "../../learn/job.js";
import { propose } from "../../learn/propose.js";
import { type RoleModels, rolesFor } from "../../learn/roles.js";
import type { PlaybookState } from "../../learn/state.js";
import { append } from "../../lists.js";
import type { Attempt } from "../../measure/attempt.js";
import { trialOf } from "../../measure/on-trial.js";
import { byId } from "../../playbook/ops.js";
import { shortHash } from "../../text/hash.js";
import { canonicalJson } from "../../text/json.js";
import { type Run, type Trajectory, wholeRun } from "../../trajectory/trajectory.js";
import { commitProposals } from "../learn/commit.js";
import { factsOf } from "../learn/read-state.js";
import type { JobResult } from "../learn/result.js";
import type { TaskRunner } from "../measure/runner.js";
import type { NumberedTask } from "./learner.js";
import type { RightAttempts } from "./right-attempts.js";

export interface BatchOptions {
  runner: TaskRunner;
  models: RoleModels;
  /** How many times a wrong answer is tried again. */
  retries: number;
  rightAttempts: RightAttempts;
  /** The run's id, and the name and place of its tasks' file. */
  source: Pick<Run["source"], "id" | "name" | "place">;
}

interface TriedBatch {
  /** The first at each task. */
  attempts: Attempt[];
  /** To be committed for good if the batch passes. */
  proposals: Proposal[];
  results: JobResult[];
}

const BY_RULES: RoleModels = { reflector: null, curator: null };

/** Tries tasks, and commits what they teach to a target in memory, so that a retry can use it. */
export async function tryBatch(
  batch: readonly NumberedTask[],
  memory: Target,
  state: PlaybookState,
  options: BatchOptions,
): Promise<TriedBatch> {
  const { runner, retries, rightAttempts } = options;
  const tried: TriedBatch = { attempts: [], proposals: [], results: [] };
  let open: (NumberedTask & { reflection?: string })[] = [...batch];
  for (let round = 0; open.length > 0; round++) {
    const trial = trialOf(state.playbook.bullets, runner.context.settings);
    const attempts = await Promise.all(
      open.map(({ task, number, reflection }) =>
        runner.practise(task, trial, `${number} ${round}`, reflection),
      ),
    );
    if (round === 0) tried.attempts = attempts;
    const made = open.flatMap((task, at) => {
      const { trajectory, correct } = attempts[at] as Attempt;
      if (!trajectory) return [];
      const job = jobOf(trajectory, `${task.number} ${round}`, options.source);
      const isRetried = correct === false && round < retries;
      // No model reads a right attempt, which seldom teaches, or the retry that ends a task.
      // The rules still count their votes.
      const byModel = isRetried || (round === 0 && !(correct && options.models.reflector));
      return [{ task, job, correct, isRetried, byModel }];
    });
    if (round === 0 && options.models.reflector)
      for (const { job, correct } of made) if (correct) rightAttempts.add(job.run, state);
    for (const each of made)
      if (each.correct === false && each.byModel)
        each.job = { ...each.job, beside: rightAttempts.like(each.job.run.trajectory) };
    const jobsFor = (byModel: boolean): Job[] =>
      made.flatMap((each) => (each.byModel === byModel ? each.job : []));
    const proposals = [
      ...(await proposeAll(jobsFor(true), options.models, state, options)),
      ...(await proposeAll(jobsFor(false), BY_RULES, state, options)),
    ];
    const { results } = await commitProposals(memory, state, proposals);
    state.moveTo(factsOf(await memory.read()));
    append(tried.results, results);
    for (const proposal of proposals) if (!("error" in proposal)) tried.proposals.push(proposal);
    const resultFor = new Map(results.map((result) => [result.job, result]));
    open = made.flatMap(({ task, job, isRetried }) => {
      const reflection = isRetried && adviceFrom(resultFor.get(job) as JobResult, state);
      return reflection ? [{ ...task, reflection }] : [];
    });
  }
  return tried;
}

function jobOf(trajectory: Trajectory, occasion: string, source: BatchOptions["source"]): Job {
  const id = shortHash("attempt", source.id, occasion);
  const digest = shortHash(id, canonicalJson(trajectory));
  return { run: wholeRun(trajectory, { ...source, id, digest }), arrival: occasion };
}

async function proposeAll(
  jobs: readonly Job[],
  models: RoleModels,
  state: PlaybookState,
  { runner: { context } }: BatchOptions,
): Promise<(Proposal | Failure)[]> {
  if (jobs.length === 0) return [];
  // The tasks are the user's own.
  const { untrustedUser = false } = context.settings;
  // Here `--rounds` counts retries, and each attempt is reflected on once.
  const roles = rolesFor(
    models,
    state,
    { ...context.settings, rounds: 1, untrustedUser },
    context.warn,
  );
  return propose(jobs, roles);
}

/** What a retry is told: the diagnosis, and the lessons that may be rendered. */
function adviceFrom({ ops, held, diagnosis }: JobResult, state: PlaybookState): string {
  const shown = byId(state.shown());
  const lessons = ops.map((op) =>
    op.op === "vote" && op.harmful > 0 ? "" : shown.get(op.id)?.text,
  );
  // A diagnosis may repeat the planted order that a lesson was held for.
  return [Object.keys(held).length > 0 ? "" : diagnosis, ...lessons].filter(Boolean).join("\n");
}
