import { isExpected } from "../../errors.js";
import { TRAJECTORIES_PER_CURATION } from "../../learn/curate.js";
import { hasNews, Ledger } from "../../learn/ledger.js";
import { ON_TRIAL } from "../../measure/on-trial.js";
import { INSIDE_MODEL_CALL, PROMPT_OPENING } from "../../model/model.js";
import { rememberFruitless } from "../../store/fruitless.js";
import type { Destination } from "../../store/land.js";
import type { Store } from "../../store/store.js";
import { redact } from "../../text/redact.js";
import type { Run } from "../../trajectory/trajectory.js";
import { inGroups, inOrder } from "./in-order.js";
import type { Job, LearnProgress, LearnReport, LearnSettings, TrajectoryResult } from "./job.js";
import { Route } from "./route.js";
import { Safekeeping } from "./safekeeping.js";
import { openStages, type Stages } from "./stages.js";
import type { Roles } from "./teacher.js";
import { failingTogether, openTicket, type Ticket } from "./ticket.js";

export interface PipelineOptions extends LearnProgress {
  destination: Destination;
  settings: LearnSettings;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Makes a run safe to send, to commit and to queue. */
  clean(run: Run): Promise<Run>;
}

// What is read ahead bounds the memory, and how long one landing holds the lock.
const MOST_GROUPS = 64;
const MOST_CHARS_HELD = 32_000_000;

/** Admit, reflect, curate, commit. */
export class Pipeline {
  private readonly route: Route;
  private readonly safekeeping: Safekeeping;
  private ledger = new Ledger();
  /** Or why nothing can be committed now. The first job sets it, so bad input changes nothing. */
  private stages: Stages | Error | undefined;
  private readonly results = new Set<TrajectoryResult>();
  private read = 0;
  private done = 0;

  constructor(
    private readonly store: Store,
    private readonly options: PipelineOptions,
    private readonly roles: Roles,
    private readonly report: LearnReport,
  ) {
    this.safekeeping = new Safekeeping(store, options);
    this.route = new Route(store, options.destination, options.settings);
  }

  async run(jobs: AsyncIterable<Job>): Promise<void> {
    // No ticket gets past `admit` unless the stages are there.
    const stages = (): Stages => this.stages as Stages;
    const concurrency = this.options.settings.concurrency ?? this.store.config.concurrency ?? 0;
    await inOrder(inGroups(this.admit(jobs), TRAJECTORIES_PER_CURATION), {
      work: (group) => stages().teacher.teach(group),
      consume: async (groups) => this.finish(await stages().committer.commit(groups.flat())),
      isFull: (groups) =>
        groups.length >= Math.max(MOST_GROUPS, concurrency) ||
        groups.flat().reduce((sum, { size }) => sum + size, 0) > MOST_CHARS_HELD,
    });
    const hasStarted = this.stages && !(this.stages instanceof Error);
    if (hasStarted) this.finish(await stages().committer.commit([], true));
    this.report.trajectories = [...this.results];
    if (hasStarted) await this.route.close(this.report);
  }

  private async start(): Promise<Stages | Error> {
    try {
      const opened = await this.route.open(this.report);
      const stages = await openStages(this.store, opened, this.options.settings, this.roles);
      this.ledger = stages.ledger;
      return stages;
    } catch (error) {
      if (!isExpected(error)) throw error;
      return error;
    }
  }

  /** Passes on the jobs that have something new, redacted. */
  private async *admit(jobs: AsyncIterable<Job>): AsyncGenerator<Ticket> {
    for await (const job of jobs) {
      const ticket = this.open(job);
      if (ticket.result.status !== "own") await this.prepare(ticket);
      if (ticket.result.status === "nothing") yield ticket;
      else this.finish([ticket]);
    }
  }

  private open(job: Job): Ticket {
    const { trajectory, source } = job.run;
    const opening = trajectory.steps.find((step) => step.type === "message")?.text;
    const isOwn =
      this.options.env[INSIDE_MODEL_CALL] ||
      this.options.env[ON_TRIAL] ||
      [trajectory.task, opening].some((text) => text?.startsWith(PROMPT_OPENING));
    const ticket = openTicket(job, this.report.reflector);
    const { result } = ticket;
    result.source.name = redact(source.name, this.store.config.redact);
    if (isOwn) result.status = "own";
    this.results.add(result);
    this.read++;
    this.options.onProgress?.({ read: this.read, done: this.done });
    return ticket;
  }

  private async prepare(ticket: Ticket): Promise<void> {
    const { job, result } = ticket;
    this.stages ??= await this.start();
    const reading = { reflector: this.report.reflector, feedback: job.feedback };
    ticket.learnedTo = this.options.settings.again ? 0 : this.ledger.learnedTo(job.run, reading);
    if (!hasNews(job.run, ticket.learnedTo)) {
      result.status = "known";
      return;
    }
    if (ticket.learnedTo > 0) result.source.from = ticket.learnedTo;
    await failingTogether([ticket], async () => {
      ticket.job = { ...job, run: await this.options.clean(job.run) };
      ticket.redacted = true;
      if (this.stages instanceof Error) throw this.stages;
      this.ledger.add({ ...reading, source: result.source });
      // A model call is slow and its input may have come from a pipe, so a kill must not lose it.
      if (this.roles.reflector || this.roles.curator) this.safekeeping.keep(ticket);
    });
  }

  private finish(tickets: readonly Ticket[]): void {
    this.done += tickets.length;
    this.options.onProgress?.({ read: this.read, done: this.done });
    const { onUneventful } = this.options;
    for (const { result } of tickets) {
      if (!onUneventful || result.error || result.ops.length + result.refused.length > 0) continue;
      onUneventful(result);
      this.results.delete(result);
    }
    if (this.report.dryRun) return;
    const fruitless = tickets.filter(({ result }) => result.status === "nothing");
    const { reflector } = this.report;
    rememberFruitless(
      this.store,
      fruitless.map(({ job, result }) => ({
        source: result.source,
        reflector,
        feedback: job.feedback,
      })),
    );
    for (const ticket of tickets) this.safekeeping.release(ticket);
  }
}
