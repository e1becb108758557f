import pLimit from "p-limit";
import { AceError, orError, withRemedy } from "../../errors.js";
import { TRAJECTORIES_PER_CURATION } from "../../learn/curate.js";
import type { Failure, Job, Proposal } from "../../learn/job.js";
import { rolesFor } from "../../learn/roles.js";
import { append } from "../../lists.js";
import type { Store } from "../../store/store.js";
import { inGroups, mapInOrder, PIPE_PAUSE_MS, type ReadAhead, unlessEmpty } from "../../streams.js";
import type { Log } from "../../trajectory/read.js";
import { sizeOf } from "../../trajectory/trajectory.js";
import { contextOf, type Invocation, roleNames } from "../context.js";
import type { Settings } from "../settings.js";
import { commitProposals, VOTERS_PER_COMMIT } from "./commit.js";
import { commitPatterns, proposePatterns } from "./commit-patterns.js";
import { Forecaster, type ForecastOptions } from "./forecast.js";
import { type Input, Intake, type IntakeOptions, MOST_CHARS_HELD } from "./intake.js";
import { partsFor } from "./parts.js";
import type { LearnProgress, LearnReport } from "./report.js";
import { failedResult } from "./result.js";
import { learnTogether } from "./together.js";

export interface LearnRequest extends Invocation, IntakeOptions, LearnProgress, ForecastOptions {
  /** The branch that the lessons are for. By default, the one that is checked out. */
  ref?: string;
  dryRun?: boolean;
}

/** Read, record, redact, reflect, curate, commit. Then commit what several runs teach. */
export async function learn(
  store: Store,
  input: Input,
  request: LearnRequest,
  context = contextOf(store, request),
): Promise<LearnReport> {
  const { flags, settings } = context;
  const parts = await partsFor(store, request, context);
  const { models, reflector, report, queue, redactor, record, packages } = parts;
  const forecaster = new Forecaster(input, models, settings, request);
  const intake = new Intake(forecaster.input, request, parts);
  request.onStart?.(roleNames(models));

  // The target is opened only once there is a run, so that bad input changes nothing.
  const jobs = await unlessEmpty(intake.read());
  if (!jobs && record.given.size === 0) {
    record.save();
    return report.finish();
  }
  const opened = await parts.open();
  if (opened instanceof Error) {
    for await (const job of intake.redacted(jobs ?? []))
      report.add(queue.release([failedResult({ job, error: withRemedy(opened) })]));
    return report.finish();
  }

  const { target, state } = opened;
  const unlearned = intake.notYetLearned(intake.recorded(jobs ?? []), state);
  const queued = intake.queued(intake.redactedIfNeeded(unlearned), state);
  if (models.reflector && settings.together) {
    const more = { ...opened, model: models.reflector, warn: store.warn, forecaster };
    await learnTogether(queued, intake.isPiped, { ...parts, ...more });
    return report.publish(target);
  }

  const roles = rolesFor(
    models,
    state,
    { ...settings, packages, ...record.forRules() },
    store.warn,
  );
  const pause = intake.isPiped ? PIPE_PAUSE_MS : undefined;
  const groups = inGroups(forecaster.before(queued), TRAJECTORIES_PER_CURATION, pause);
  // An allowance can end at any call, and reflections that are not curated by then are lost.
  const inTurn = pLimit(flags.via ? settings.concurrency : Number.POSITIVE_INFINITY);
  const reflectAndCurate = (group: Job[]) => inTurn(() => redactor.propose(group, roles));
  const learnPatterns = async (): Promise<void> => {
    record.save();
    const proposals = models.reflector ? [] : proposePatterns(record, state, packages);
    report.addPatterns(await orError(() => commitPatterns(target, state, proposals, reflector)));
  };
  const votes: Proposal[] = [];
  for await (const ready of mapInOrder(groups, reflectAndCurate, readAhead(settings))) {
    const postponeVotes = !areVotesDue(votes, ready);
    const proposals = [...(postponeVotes ? [] : votes.splice(0)), ...ready.flat()];
    const committed = await commitProposals(target, state, proposals, { postponeVotes });
    append(votes, committed.postponed);
    report.add(queue.release(await redactor.forQueue(committed.results)));
    // A pipe may never end.
    if (intake.isPiped && hasPaused(ready)) await learnPatterns();
  }
  await learnPatterns();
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

/** Votes wait until they fill a commit, or the input pauses. */
function areVotesDue(waiting: Proposal[], groups: (Proposal | Failure)[][]): boolean {
  const voters = groups.flat().filter((each) => "votes" in each && each.votes.length > 0);
  return waiting.length + voters.length >= VOTERS_PER_COMMIT || hasPaused(groups);
}

/** A short group shows that the input has paused or ended. */
function hasPaused(groups: readonly unknown[][]): boolean {
  return groups.some(({ length }) => length < TRAJECTORIES_PER_CURATION);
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
