import { currentRef } from "../../git/refs.js";
import { redactRun } from "../../learn/redact-run.js";
import type { Store } from "../../store/store.js";
import { shortHash } from "../../text/hash.js";
import type { Log } from "../../trajectory/read.js";
import { type Selection, select } from "../../trajectory/select.js";
import type { Run } from "../../trajectory/trajectory.js";
import { runsIn } from "../logs.js";
import type { Surroundings } from "../models.js";
import type { Job, LearnProgress, LearnReport, LearnSettings } from "./job.js";
import { learnJobs } from "./learn-jobs.js";

export interface Given {
  feedback?: string;
  outcome?: "success" | "failure";
}

export interface LearnRequest extends LearnProgress, Given, Selection {
  format?: string;
  settings: LearnSettings;
  redactCommand?: string;
  dryRun?: boolean;
  standIn?: Surroundings["standIn"];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export async function learn(
  store: Store,
  logs: readonly Log[],
  options: LearnRequest,
): Promise<LearnReport> {
  const errors: string[] = [];
  let leftOut = 0;
  const read = runsIn(logs, {
    format: options.format,
    warn: store.warn,
    fault: (message) => errors.push(message),
  });
  const runs = select(withGiven(read, options), options, () => leftOut++);
  const redaction = {
    patterns: store.config.redact ?? [],
    command: options.redactCommand,
    cwd: options.cwd,
  };
  const report = await learnJobs(store, jobsOf(runs, options), {
    ...options,
    destination: { ref: await currentRef(store.repo), dryRun: options.dryRun },
    clean: (run) => redactRun(run, redaction),
  });
  return { ...report, leftOut, errors: [...errors, ...report.errors] };
}

async function* jobsOf(runs: AsyncIterable<Run>, given: Given): AsyncGenerator<Job> {
  const feedback =
    given.feedback || given.outcome
      ? shortHash(given.feedback ?? "", given.outcome ?? "")
      : undefined;
  const began = new Date().toISOString();
  let count = 0;
  for await (const run of runs) {
    const arrival = `${began} ${String(count++).padStart(9, "0")}`;
    yield { run, feedback, arrival };
  }
}

async function* withGiven(runs: AsyncIterable<Run>, given: Given): AsyncGenerator<Run> {
  for await (const run of runs) {
    const outcome = { ...run.trajectory.outcome };
    if (given.outcome) outcome.success = given.outcome === "success";
    if (given.feedback)
      outcome.feedback = [outcome.feedback, given.feedback].filter(Boolean).join("\n");
    yield given.outcome || given.feedback
      ? { ...run, trajectory: { ...run.trajectory, outcome } }
      : run;
  }
}
