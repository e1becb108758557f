import pLimit from "p-limit";
import { openTarget } from "../../branches/target.js";
import { AceError, orError, withRemedy } from "../../errors.js";
import { currentRef } from "../../git/refs.js";
import { TRAJECTORIES_PER_CURATION } from "../../learn/curate.js";
import type { Failure, Job, Proposal } from "../../learn/job.js";
import { propose } from "../../learn/propose.js";
import { reflectorName, rolesFor } from "../../learn/roles.js";
import { append } from "../../lists.js";
import type { Store } from "../../store/store.js";
import { inGroups, mapInOrder, PIPE_PAUSE_MS, type ReadAhead, unlessEmpty } from "../../streams.js";
import type { Log } from "../../trajectory/read.js";
import { sizeOf } from "../../trajectory/trajectory.js";
import { contextOf, type Invocation, openRoleModels, roleNames } from "../context.js";
import type { Settings } from "../settings.js";
import { commitProposals, VOTERS_PER_COMMIT } from "./commit.js";
import { Forecaster, type ForecastOptions } from "./forecast.js";
import { type Input, Intake, type IntakeOptions, MOST_CHARS_HELD } from "./intake.js";
import { JobQueue } from "./queue.js";
import { readState } from "./read-state.js";
import { type LearnProgress, type LearnReport, ReportBuilder } from "./report.js";
import { failedResult } from "./result.js";

export interface LearnRequest extends Invocation, IntakeOptions, LearnProgress, ForecastOptions {
  /** The branch that the lessons are for. By default, the one that is checked out. */
  ref?: string;
  dryRun?: boolean;
}

/** Read, redact, reflect, curate, commit. */
export async function learn(
  store: Store,
  input: Input,
  request: LearnRequest,
  context = contextOf(store, request),
): Promise<LearnReport> {
  const { flags, settings } = context;
  const here = { ref: request.ref ?? (await currentRef(store.repo)), dryRun: request.dryRun };
  const models = await openRoleModels(context);
  const reflector = reflectorName(models);
  const report = new ReportBuilder(store, here, context, reflector, request);
  const queue = new JobQueue(store, here, context, reflector);
  const forecaster = new Forecaster(input, models, settings, request);
  const intake = new Intake(forecaster.input, request, { context, reflector, queue, report });
  request.onStart?.(roleNames(models));

  // The target is opened only once there is a run, so that bad input changes nothing.
  const jobs = await unlessEmpty(intake.read());
  if (!jobs) return report.finish();
  const opened = await orError(async () => {
    const target = await openTarget(store, here, flags);
    return { target, state: await readState(store, target, context) };
  });
  if (opened instanceof Error) {
    for await (const job of intake.redacted(jobs))
      report.add(queue.release([failedResult({ job, error: withRemedy(opened) })]));
    return report.finish();
  }

  const { target, state } = opened;
  const roles = rolesFor(models, state, settings, store.warn);
  const fresh = intake.queued(intake.redacted(intake.notYetLearned(jobs, state)), state);
  const groups = inGroups(
    forecaster.before(fresh),
    TRAJECTORIES_PER_CURATION,
    intake.isPiped ? PIPE_PAUSE_MS : undefined,
  );
  // An allowance can end at any call, and reflections that are not curated by then are lost.
  const inTurn = pLimit(flags.via ? settings.concurrency : Number.POSITIVE_INFINITY);
  const reflectAndCurate = (group: Job[]) => inTurn(() => propose(group, roles));
  const votes: Proposal[] = [];
  for await (const ready of mapInOrder(groups, reflectAndCurate, readAhead(settings))) {
    const postponeVotes = !areVotesDue(votes, ready);
    const proposals = [...(postponeVotes ? [] : votes.splice(0)), ...ready.flat()];
    const committed = await commitProposals(target, state, proposals, { postponeVotes });
    append(votes, committed.postponed);
    report.add(queue.release(committed.results));
  }
  return report.publish(target);
}

const MOST_GROUPS = 64;

/** What is read ahead bounds the memory, and how long one landing holds the lock. */
function readAhead({ concurrency }: Settings): ReadAhead<Job[]> {
  const charsIn = (group: Job[]): number =>
    group.reduce((sum, { run }) => sum + sizeOf(run.trajectory), 0);
  return {
    shareOf: (group) =>
      Math.max(1 / Math.max(MOST_GROUPS, concurrency), charsIn(group) / MOST_CHARS_HELD),
    // Most of the cost of a landing is the same for one commit as for a hundred.
    gatherMs: 500,
  };
}

/** Votes wait until they fill a commit, or a short group shows that the input has paused or ended. */
function areVotesDue(waiting: Proposal[], groups: (Proposal | Failure)[][]): boolean {
  const voters = groups.flat().filter((each) => "votes" in each && each.votes.length > 0);
  return (
    waiting.length + voters.length >= VOTERS_PER_COMMIT ||
    groups.some(({ length }) => length < TRAJECTORIES_PER_CURATION)
  );
}

/** As `learn`, but input that holds no run at all is thrown back, so a program cannot miss it. */
export async function learnOrThrow(
  store: Store,
  logs: readonly Log[],
  request: LearnRequest,
): Promise<LearnReport> {
  const report = await learn(store, { logs }, request);
  if (report.trajectories.length + report.leftOut > 0) return report;
  throw new AceError("no-trajectory", report.errors.join("\n") || "There is no run to learn from.");
}
