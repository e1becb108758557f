import { orError, withRemedy } from "../../errors.js";
import type { Job } from "../../learn/job.js";
import { hasNews } from "../../learn/ledger.js";
import type { ObservedRun } from "../../learn/observe/observation.js";
import { observe } from "../../learn/observe/observe.js";
import { isOwnCall } from "../../learn/own-calls.js";
import { withOwnIds } from "../../learn/own-ids.js";
import { redactName } from "../../learn/redact-run.js";
import type { PlaybookState } from "../../learn/state.js";
import { ON_TRIAL } from "../../measure/on-trial.js";
import { INSIDE_MODEL_CALL } from "../../model/model.js";
import { mapInOrder } from "../../streams.js";
import { shortHash } from "../../text/hash.js";
import type { Log } from "../../trajectory/read.js";
import { isFailure, type Selection, select } from "../../trajectory/select.js";
import { type Run, sizeOf } from "../../trajectory/trajectory.js";
import { runsIn } from "../logs.js";
import { unlessUnchanged } from "../unchanged-logs.js";
import type { LearnParts } from "./parts.js";
import { failedResult, type JobResult, resultOf } from "./result.js";

/** Logs, or jobs from the queue, which are redacted already. */
export type Input = { logs: readonly Log[] } | { jobs: AsyncIterable<Job> };

export interface IntakeOptions extends Selection {
  format?: string;
  feedback?: string;
  outcome?: "success" | "failure";
  redactCommand?: string;
  /** Whether a log with no conversation in it is no fault, and goes unmentioned. */
  mayBeEmpty?: boolean;
}

type Jobs = AsyncIterable<Job> | Iterable<Job>;
type Runs = AsyncIterable<Run> | Iterable<Run>;

export const MOST_CHARS_HELD = 32_000_000;
const MOST_PIPED_RUNS = 10_000;

/** The steps before reflection. Each passes jobs on, and ends those that go no further. */
export class Intake {
  readonly isPiped: boolean;
  private readonly began = new Date().toISOString();
  private count = 0;

  constructor(
    private readonly input: Input,
    private readonly options: IntakeOptions,
    private readonly parts: LearnParts,
  ) {
    this.isPiped = "logs" in input && input.logs.some(({ isPipe }) => isPipe);
  }

  /** A pipe cannot be read twice, so its runs are redacted and queued as fast as they come. */
  async *read(): AsyncGenerator<Job> {
    const jobs = this.withoutOwn(this.given());
    if (!this.isPiped) return yield* jobs;
    const hold = async (job: Job): Promise<Job> => {
      this.parts.queue.holdPiped(job);
      return job;
    };
    const shareOf = ({ run }: Job): number =>
      Math.max(1 / MOST_PIPED_RUNS, sizeOf(run.trajectory) / MOST_CHARS_HELD);
    for await (const held of mapInOrder(this.redacted(jobs), hold, { shareOf, gatherMs: 0 }))
      yield* held;
  }

  /** Every run feeds the record, one that has taught already too. */
  async *recorded(jobs: Jobs): AsyncGenerator<Job> {
    for await (const job of jobs) {
      const seen = await orError(() => this.record(job));
      if (seen instanceof Error) this.end(failedResult({ job, error: withRemedy(seen) }));
      else yield seen;
    }
  }

  async *notYetLearned(jobs: AsyncIterable<Job>, state: PlaybookState): AsyncGenerator<Job> {
    for await (const job of jobs) {
      const learnedTo = state.learnedTo(job, this.parts.reflector);
      const copied = state.copiedIn(job, this.parts.reflector);
      if (hasNews(job.run, learnedTo, copied)) yield { ...job, learnedTo, copied };
      else this.end(resultOf(job, "known"));
    }
  }

  async *redacted(jobs: Jobs): AsyncGenerator<Job> {
    for await (const job of jobs) {
      const clean = await orError(() => this.parts.redactor.redact(job));
      if (clean instanceof Error) this.end(failedResult({ job, error: withRemedy(clean) }));
      else yield clean;
    }
  }

  redactedIfNeeded(jobs: AsyncIterable<Job>): AsyncIterable<Job> {
    return this.parts.redactor.isOnDemand ? jobs : this.redacted(jobs);
  }

  /** A model call is slow, so a kill must not lose the run that waits for it. */
  async *queued(jobs: AsyncIterable<Job>, state: PlaybookState): AsyncGenerator<Job> {
    for await (const job of jobs) {
      const error = await orError(() => this.parts.queue.holdForModel(job));
      if (error) this.end(failedResult({ job, error: withRemedy(error) }));
      else {
        state.markRead(job, this.parts.reflector);
        yield job;
      }
    }
  }

  private given(): AsyncIterable<Job> {
    if ("jobs" in this.input) return this.input.jobs;
    const { report, context, notes } = this.parts;
    const { format, sample, mayBeEmpty } = this.options;
    const runs = runsIn(this.input.logs, {
      format,
      mayBeEmpty,
      notes,
      through: this.readsAllAsItIs() ? this.unlessUnchanged() : undefined,
      warn: context.warn,
      fault: (message) => report.errors.push(message),
      // Which runs a sample takes is known only at the end.
      onUnfinished: sample ? undefined : (unfinished) => this.holdUnfinished(unfinished),
    });
    return this.jobsOf(runs, () => report.leftOut++);
  }

  /** Whether a run that has taught already can do nothing more, so that its file need not be read. */
  private readsAllAsItIs(): boolean {
    const { format, only, shard, sample, since, sessions, feedback, outcome } = this.options;
    const changes = [format, only, shard, sample, since && !sessions, feedback, outcome];
    return !changes.some(Boolean) && !this.parts.context.flags.again && this.parts.queue.wasEmpty;
  }

  private unlessUnchanged(): ReturnType<typeof unlessUnchanged> {
    const { record, report, reflector, open } = this.parts;
    return unlessUnchanged({
      record,
      faults: () => report.errors.length,
      async haveTaught(sources) {
        const opened = await open();
        return "state" in opened && sources.every((each) => opened.state.hasRead(each, reflector));
      },
      onKnown: ({ source }) => {
        record.markGiven(source.id);
        report.addKnown(source, this.nextArrival());
      },
    });
  }

  private nextArrival(): string {
    return `${this.began} ${String(this.count++).padStart(9, "0")}`;
  }

  private async holdUnfinished(runs: readonly Run[]): Promise<void> {
    const jobs: Job[] = [];
    for await (const job of this.jobsOf(runs)) {
      const clean = this.isOwn(job) ? null : await orError(() => this.parts.redactor.redact(job));
      if (clean instanceof Error)
        this.parts.context.warn(`A run so far is not queued. ${clean.message}`);
      else if (clean) jobs.push(clean);
    }
    this.parts.queue.holdUnfinished(jobs);
  }

  private async *jobsOf(runs: Runs, onLeftOut?: () => void): AsyncGenerator<Job> {
    const { options } = this;
    const judged = withOutcome(runs, options);
    const { only, shard, sample, since } = options;
    const isOnlyFilter = only && !shard && !sample && !since;
    const all = isOnlyFilter && onLeftOut ? this.recordingSuccesses(judged) : judged;
    for await (const run of select(all, options, onLeftOut)) yield this.jobOf(run);
  }

  private jobOf(run: Run): Job {
    const { flags, settings } = this.parts.context;
    const { feedback: advice = "", outcome = "" } = this.options;
    const feedback = advice || outcome ? shortHash(advice, outcome) : undefined;
    // Its name is shown even if the run goes no further.
    const source = { ...run.source, name: redactName(run.source.name, settings.redactPatterns) };
    const trajectory = withOwnIds(run.trajectory, this.parts.playbook);
    return {
      run: { ...run, trajectory, source },
      feedback,
      arrival: this.nextArrival(),
      again: flags.again,
    };
  }

  /** If only the failures of runs that had a bullet were on record, it would seem never to work. */
  private async *recordingSuccesses(runs: AsyncIterable<Run>): AsyncGenerator<Run> {
    for await (const run of runs) {
      const { shown, withheld } = run.trajectory;
      const job = (shown ?? withheld) && !isFailure(run) ? this.jobOf(run) : undefined;
      const seen = job && !this.isOwn(job) && (await orError(() => this.observed(job)));
      if (seen instanceof Error) this.parts.context.warn(`A run is not recorded. ${seen.message}`);
      yield run;
    }
  }

  private async *withoutOwn(jobs: AsyncIterable<Job>): AsyncGenerator<Job> {
    for await (const job of jobs) {
      this.parts.report.countRead();
      if (this.isOwn(job)) this.end(resultOf(job, "own"));
      else yield job;
    }
  }

  private isOwn({ run: { trajectory } }: Job): boolean {
    const { env } = this.parts.context;
    return Boolean(env[INSIDE_MODEL_CALL] || env[ON_TRIAL]) || isOwnCall(trajectory);
  }

  private async record(given: Job): Promise<Job> {
    const { job, seen } = await this.observed(given);
    this.parts.record.markGiven(seen.source.id);
    return { ...job, failures: seen.observations.filter((each) => each.kind === "failure") };
  }

  /** Puts the run on record, unless it is there already. */
  private async observed(given: Job): Promise<{ job: Job; seen: ObservedRun }> {
    const { record, redactor, context, packages } = this.parts;
    let job = given;
    let seen = job.again || job.feedback ? undefined : record.get(job.run.source);
    if (!seen) {
      job = redactor.isOnDemand ? job : await redactor.redact(job);
      seen = observe(job.run, { ...context.settings, packages, isRedacted: job.isRedacted });
      record.add(seen, job.run);
    }
    return { job, seen };
  }

  private end(result: JobResult): void {
    this.parts.report.add(this.parts.queue.release([result]));
  }
}

/** Adds what was given beside the logs. */
async function* withOutcome(runs: Runs, given: IntakeOptions): AsyncGenerator<Run> {
  if (!given.outcome && !given.feedback) return yield* runs;
  for await (const run of runs) {
    const outcome = { ...run.trajectory.outcome };
    if (given.outcome) outcome.success = given.outcome === "success";
    if (given.feedback)
      outcome.feedback = [outcome.feedback, given.feedback].filter(Boolean).join("\n");
    yield { ...run, trajectory: { ...run.trajectory, outcome } };
  }
}
