import { isSystemError, withRemedy } from "../../errors.js";
import type { Job } from "../../learn/job.js";
import type { Destination } from "../../store/land.js";
import { Queue } from "../../store/queue.js";
import type { Store } from "../../store/store.js";
import { shortHash } from "../../text/hash.js";
import { onceEach } from "../../text/once-each.js";
import type { Context } from "../context.js";
import { type Flags, modelName } from "../settings.js";
import type { JobResult } from "./result.js";

/** Where a queued run was to go, and how it was to be learned. */
export interface QueuedPlan {
  /** From the repository's root. */
  playbook: string;
  ref: string;
  settings: Flags;
  /** Whether OPENAI_BASE_URL was set. If so, the job must not go to the default host later. */
  ownServer: boolean;
  /** Whether the model was a function in a program. No other may stand in for it unasked. */
  ownFunction?: boolean;
}

/** The queue's format. A release must be able to read what every earlier one wrote. */
export interface QueuedJob extends QueuedPlan, Pick<Job, "run" | "feedback" | "arrival"> {
  error?: string;
}

/** Keeps each redacted run in the queue for as long as it could be lost. A dry run keeps none. */
export class JobQueue {
  private readonly files: Queue<QueuedJob>;
  private readonly plan: QueuedPlan;
  private readonly leftOver: Set<string>;
  /** For each entry that this command wrote, the arrival of the job that it is for. */
  private readonly holders = new Map<string, string>();
  private unfinished: string[] = [];
  private readonly warn: Store["warn"];
  /** Whether a model will be waited for and paid. */
  private readonly hasModel: boolean;

  constructor(
    store: Store,
    private readonly here: Destination,
    { flags, settings: { models }, env }: Context,
    private readonly reflector: string,
  ) {
    this.files = new Queue(store.repo);
    this.leftOver = new Set(this.files.keys());
    this.warn = onceEach(store.warn);
    this.hasModel = Boolean(models.reflector || models.curator);
    // The models are named, so that a later environment or config cannot choose others.
    const named = {
      model: undefined,
      reflectorModel: modelName(models.reflector),
      curatorModel: modelName(models.curator),
    };
    this.plan = {
      playbook: store.path,
      ref: here.ref,
      settings: { ...flags, ...named },
      ownServer: Boolean(env.OPENAI_BASE_URL),
      ownFunction: flags.modelFunction ? true : undefined,
    };
  }

  /** Whether no earlier command has left an entry, which reading its run again might end. */
  get wasEmpty(): boolean {
    return this.leftOver.size === 0;
  }

  /** Throws if the queue cannot be written, so that no model is paid in vain. */
  holdForModel(job: Job): void {
    if (this.hasModel && !job.queueKey) this.hold(job);
  }

  /** A pipe cannot be read twice. If the queue cannot be written, the run may still be learned. */
  holdPiped(job: Job): void {
    this.orWarn(() => this.hold(job));
  }

  /** What an open pipe has given of runs that are not over. These replace the last such. */
  holdUnfinished(jobs: readonly Job[]): void {
    const earlier = this.unfinished;
    this.unfinished = jobs.flatMap((job) => {
      const key = this.unfinishedKey(job, job.run.source.digest);
      return this.orWarn(() => this.write(key, job)) ? [key] : [];
    });
    for (const key of earlier) if (!this.unfinished.includes(key)) this.files.remove(key);
  }

  /** A job that failed stays in the queue, with its error. One that has been read leaves it. */
  release(results: readonly JobResult[]): JobResult[] {
    return results.map((result) => {
      const { job, status, error } = result;
      if (this.here.dryRun || status === "own") return result;
      if (status === "failed") return { ...result, queued: this.keepFailed(job, error) };
      this.remove(job.queueKey ?? this.keyOf(job), job);
      // An earlier command may have been stopped with a part of this run.
      if (this.leftOver.size > 0)
        for (const digest of job.run.digests) this.remove(this.unfinishedKey(job, digest), job);
      return result;
    });
  }

  private keepFailed(job: Job, error?: string): boolean {
    if (!job.isRedacted) return false;
    const key = this.keyOf(job);
    if (!this.orWarn(() => this.write(key, job, error))) return Boolean(job.queueKey);
    this.holders.set(key, job.arrival);
    if (job.queueKey && job.queueKey !== key) this.remove(job.queueKey, job);
    return true;
  }

  private hold(job: Job): void {
    const key = this.keyOf(job);
    if (this.holders.has(key)) return;
    this.write(key, job);
    this.holders.set(key, job.arrival);
  }

  /** A repeat within one input is known while the first is under way, and that may yet fail. */
  private remove(key: string, { arrival }: Job): void {
    if (this.holders.has(key) ? this.holders.get(key) !== arrival : !this.leftOver.has(key)) return;
    this.files.remove(key);
    this.holders.delete(key);
  }

  private write(key: string, { run, feedback, arrival }: Job, error?: string): void {
    if (this.here.dryRun) return;
    // Waiting for the disk would take the rules many times as long as learning does.
    const flush = this.hasModel || error !== undefined;
    this.files.put(key, { run, feedback, arrival, ...this.plan, error }, { flush });
  }

  /** Whether it worked. */
  private orWarn(write: () => void): boolean {
    try {
      write();
      return true;
    } catch (error) {
      if (!isSystemError(error)) throw error;
      this.warn(`The queue cannot be written: ${withRemedy(error)}`);
      return false;
    }
  }

  private unfinishedKey({ feedback = "" }: Job, digest: string): string {
    return `${shortHash(this.plan.playbook, this.reflector, feedback)}-${digest}`;
  }

  /** It names the Reflector, so that no other's reading of the run takes this entry's place. */
  private keyOf({ run: { source }, feedback = "", again }: Job): string {
    const reading = [this.reflector, feedback, again ? "again" : ""];
    return shortHash(this.plan.playbook, source.id, source.digest, ...reading);
  }
}
