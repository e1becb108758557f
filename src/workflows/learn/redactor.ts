import { orError, withRemedy } from "../../errors.js";
import type { Failure, Job, Proposal } from "../../learn/job.js";
import { propose } from "../../learn/propose.js";
import { type Redaction, redactRun } from "../../learn/redact-run.js";
import type { Roles } from "../../learn/roles.js";
import type { Context } from "../context.js";
import type { JobResult } from "./result.js";

/**
 * Redacts a run before any of it is sent or kept. The rules keep nothing of most runs, so with no
 * model and no filter of the user's, a run is redacted only once it turns out to need that.
 */
export class Redactor {
  readonly isOnDemand: boolean;
  private readonly redaction: Redaction;

  constructor({ cwd, settings: { redactPatterns: patterns, models } }: Context, command?: string) {
    this.redaction = { patterns, command, cwd };
    this.isOnDemand = !(command || patterns.length > 0 || models.reflector || models.curator);
  }

  async redact(job: Job): Promise<Job> {
    if (job.isRedacted) return job;
    return { ...job, run: await redactRun(job.run, this.redaction), isRedacted: true };
  }

  /** As `propose`. Whatever has words of a run is proposed again, from the redacted run. */
  async propose(group: readonly Job[], roles: Roles): Promise<(Proposal | Failure)[]> {
    const again = async (first: Proposal | Failure): Promise<(Proposal | Failure)[]> => {
      const hasWords = "error" in first || first.intents.length + first.refused.length > 0;
      if (first.job.isRedacted || !hasWords) return [first];
      const job = await orError(() => this.redact(first.job));
      return job instanceof Error ? [{ ...first, error: withRemedy(job) }] : propose([job], roles);
    };
    return (await Promise.all((await propose(group, roles)).map(again))).flat();
  }

  /** A job that failed goes to the queue, which takes only redacted ones. */
  forQueue(results: readonly JobResult[]): Promise<JobResult[]> {
    const redacted = async (result: JobResult): Promise<JobResult> => {
      const job = result.status === "failed" && (await orError(() => this.redact(result.job)));
      return job && !(job instanceof Error) ? { ...result, job } : result;
    };
    return Promise.all(results.map(redacted));
  }
}
