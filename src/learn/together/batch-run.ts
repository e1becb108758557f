import type { Bullet } from "../../playbook/bullet.js";
import type { ToolStep } from "../../trajectory/trajectory.js";
import type { CheckOptions } from "../check.js";
import { firstShown } from "../compact.js";
import type { Job } from "../job.js";
import type { RunToReflect } from "../lesson.js";
import type { ObservedRun, SeenFailure } from "../observe/observation.js";
import { observe } from "../observe/observe.js";
import { runToReflect } from "../run-to-reflect.js";
import { isUserTrusted } from "../users-words.js";

/** One of the redacted runs that are read together. */
export interface BatchRun extends RunToReflect {
  /** What the model calls it, such as `R3`. */
  label: string;
  job: Job;
  observed: ObservedRun;
  isTrusted: boolean;
  /** Those of its new steps that may teach. */
  failures: FailedStep[];
}

export interface FailedStep {
  seen: SeenFailure;
  step: ToolStep;
  /** Its place among the steps of `trajectory`. */
  at: number;
}

/** The checks refuse whatever a denial or a passing fault teaches, and a slip explains itself. */
const TEACHES_NOTHING = ["slip", "passing", "refusal"];

export function batchRuns(
  jobs: readonly Job[],
  bullets: ReadonlyMap<string, Bullet>,
  options: CheckOptions,
): BatchRun[] {
  return jobs.map((job, place) => {
    const run = runToReflect(job.run, job.learnedTo ?? 0, bullets, job.copied);
    // The record may be older than a pattern or a filter that redacts, so none of its text is used.
    const observed = observe(job.run, { ...options, isRedacted: true });
    const kept = [...job.run.trajectory.steps.keys()].filter(
      (at) => at < run.firstNew || !job.copied?.has(at),
    );
    const first = firstShown(run);
    const failures = observed.observations.flatMap((seen) => {
      if (seen.kind !== "failure" || TEACHES_NOTHING.includes(seen.cause)) return [];
      // A path outside the project was mistyped, or is true of one machine.
      if (seen.cause === "no-file" && seen.call === seen.tool) return [];
      const at = kept.indexOf(seen.step - 1);
      const step = run.trajectory.steps[at];
      return step?.type === "tool" && at >= first ? [{ seen, step, at }] : [];
    });
    const isTrusted = isUserTrusted(run.trajectory, options.untrustedUser);
    return { ...run, label: `R${place + 1}`, job, observed, isTrusted, failures };
  });
}
