import { isSystemError, withRemedy } from "../../errors.js";
import type { Destination } from "../../store/land.js";
import { Queue } from "../../store/queue.js";
import type { Store } from "../../store/store.js";
import { shortHash } from "../../text/hash.js";
import { onceEach } from "../../text/once-each.js";
import type { Job, LearnSettings, QueuedJob } from "./job.js";
import type { Ticket } from "./ticket.js";

interface Asked {
  destination: Destination;
  settings: LearnSettings;
  env: NodeJS.ProcessEnv;
}

/** Holds each trajectory in the queue for as long as it could be lost. */
export class Safekeeping {
  private readonly queue: Queue<QueuedJob>;
  private readonly leftOver: Set<string>;
  private readonly warnOnce: Store["warn"];
  private readonly kept = new Map<string, Ticket>();

  constructor(
    private readonly store: Store,
    private readonly asked: Asked,
  ) {
    this.queue = new Queue(store.repo);
    this.warnOnce = onceEach(store.warn);
    this.leftOver = new Set(this.queue.keys());
  }

  keep(ticket: Ticket): void {
    const { destination, settings, env } = this.asked;
    if (destination.dryRun) return;
    const key = this.keyOf(ticket.job);
    const { run, feedback, arrival } = ticket.job;
    const place = { playbook: this.store.path, ref: destination.ref };
    const ownServer = Boolean(env.OPENAI_BASE_URL);
    this.queue.put(key, {
      run,
      feedback,
      arrival,
      ...place,
      settings,
      ownServer,
      ownFunction: settings.modelFunction ? true : undefined,
      error: ticket.result.error,
    });
    this.kept.set(key, ticket);
  }

  /** A ticket that failed stays in the queue, with its error. Any other leaves it. */
  release(ticket: Ticket): void {
    const key = this.keyOf(ticket.job);
    const keeper = this.kept.get(key);
    if (ticket.result.status === "failed") this.keepFailed(ticket);
    // A repeat within one input counts as known while the first is under way, and that may yet
    // fail.
    else if (keeper ? keeper === ticket : this.leftOver.has(key)) {
      this.queue.remove(key);
      this.kept.delete(key);
    }
  }

  private keepFailed(ticket: Ticket): void {
    ticket.result.queued = false;
    if (!ticket.redacted) return;
    try {
      this.keep(ticket);
      ticket.result.queued = true;
    } catch (error) {
      if (!isSystemError(error)) throw error;
      this.warnOnce(`The queue cannot be written: ${withRemedy(error)}`);
    }
  }

  private keyOf({ run, feedback }: Job): string {
    return shortHash(this.store.path, run.source.id, run.source.digest, feedback ?? "");
  }
}
