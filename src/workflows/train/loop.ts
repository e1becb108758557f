import { AceError } from "../../errors.js";
import { append, chunks } from "../../lists.js";
import type { Attempt } from "../../measure/attempt.js";
import { markOf } from "../../measure/score.js";
import { scoreOf } from "../../measure/statistics.js";
import type { ParsedTask } from "../../measure/tasks.js";
import { type Stamp, stampOf } from "../../measure/training.js";
import { ambiguitiesIn, crashesIn, unscorable } from "../../measure/verdicts.js";
import { countTokens } from "../../text/tokens.js";
import { Halt } from "../measure/halt.js";
import type { Checkpoint } from "./checkpoint.js";
import type { Learner } from "./learner.js";
import type { TrainReport, TrainRequest } from "./options.js";
import type { Validator } from "./validator.js";

interface LoopParts {
  tasks: readonly ParsedTask[];
  learner: Learner;
  validator: Validator | null;
  checkpoint: Checkpoint;
  /** The tokens past which the playbook is refined at once. */
  budget?: number;
}

// A broken agent or model command must not use up a whole file of tasks.
const MOST_FAILURES_IN_A_ROW = 5;

/** The order of a run's steps. It reads where it is from the checkpoint, so it can start anywhere. */
export async function trainLoop(
  { tasks, learner, validator, checkpoint, budget = Number.POSITIVE_INFINITY }: LoopParts,
  report: TrainReport,
  { batch: batchSize = 1, valEvery = Number.POSITIVE_INFINITY, labels, onProgress }: TrainRequest,
): Promise<void> {
  const { progress } = checkpoint;
  const isEpochEnd = (): boolean => report.done % tasks.length === 0;
  const lacksAnswers = labels !== false && tasks.every(({ answer }) => answer === undefined);
  // The tasks since the first of a row of failures, and how many of them failed.
  let row = { tasks: 0, failures: 0, inLearning: false };
  let hasLearned = false;
  try {
    await updateReport();
    for (;;) {
      if (progress.refinedAt < report.done && (isEpochEnd() || report.size.tokens > budget)) {
        await learner.refine();
        progress.refinedAt = report.done;
        await finishStep();
      }
      if (validator && isValidationDue()) {
        const { commit, ...trial } = await learner.context();
        const score = await validator.score(trial);
        report.validations.push({ after: report.done, ...stampOf({ ...trial, commit }), ...score });
        await finishStep();
      }
      if (report.done >= report.total) return;
      await learnBatch();
      await finishStep();
    }
  } catch (error) {
    if (!(error instanceof Halt && typeof error.why === "string")) rewind();
    throw error;
  }

  function isValidationDue(): boolean {
    const { done, validations } = report;
    const last = validations.at(-1)?.after;
    if (last === undefined) return true;
    return (
      last < done && (isEpochEnd() || Math.floor(done / valEvery) > Math.floor(last / valEvery))
    );
  }

  async function learnBatch(): Promise<void> {
    const at = report.done % tasks.length;
    const batch = tasks.slice(at, at + batchSize);
    const errorsBefore = report.errors.length;
    const numbered = batch.map((task, place) => ({ task, number: report.done + place }));
    const attempts = await learner.learn(numbered, (made) => {
      if (lacksAnswers && report.done === 0) checkTeachable(batch, made);
      // After a kill the batch may run again with its own lessons, which would be no first attempt.
      append(progress.firstVerdicts, made.slice(progress.firstVerdicts.length).map(markOf));
      checkpoint.write();
    });
    const crashes = crashesIn(batch, attempts);
    append(report.crashes, crashes);
    append(report.ambiguous, ambiguitiesIn(batch, attempts));
    append(report.verdicts, progress.firstVerdicts.splice(0, batch.length));
    report.done = report.verdicts.length;
    noteFailures(attempts, crashes.length, report.errors.length - errorsBefore);
    const isBroken =
      row.tasks === report.done - report.resumedAt || (row.inLearning && !hasLearned);
    if (row.failures >= MOST_FAILURES_IN_A_ROW && isBroken)
      throw new AceError(
        "command-failed",
        `The first ${row.failures} tasks ${row.inLearning ? "to learn from " : ""}all went wrong, so the run stops.`,
      );
  }

  /** No model reads a right attempt, so one does not show that a failing model works again. */
  function noteFailures(attempts: readonly Attempt[], crashes: number, errors: number): void {
    const notRight = attempts.filter(({ correct }) => !correct).length;
    const inLearning = errors > 0 || (row.inLearning && notRight === 0);
    hasLearned ||= errors + crashes < notRight;
    const failures = Math.min(attempts.length, crashes + errors);
    row =
      failures >= (inLearning ? notRight : attempts.length)
        ? { tasks: row.tasks + attempts.length, failures: row.failures + failures, inLearning }
        : { tasks: 0, failures: 0, inLearning: false };
  }

  /** With no verdict and no log to learn from, the answers most likely go by another name. */
  function checkTeachable([first]: readonly ParsedTask[], attempts: readonly Attempt[]): void {
    const isBare = ({ correct, trajectory }: Attempt): boolean =>
      correct === null && trajectory?.steps.length === 1 && trajectory.steps[0]?.type === "message";
    if (first && attempts.every(isBare))
      throw unscorable(report.tasks.name, first, "To train with no answers, give --no-labels.");
  }

  async function finishStep(): Promise<void> {
    checkpoint.advance(learner.inMemory?.());
    progress.training.ended = await updateReport();
    report.ended = progress.training.ended;
  }

  async function updateReport(): Promise<Stamp> {
    const { text, source, commit } = await learner.context();
    report.size = { bullets: source?.bullets.length ?? 0, tokens: countTokens(text) };
    report.epochs = chunks(report.verdicts, tasks.length).map(scoreOf);
    report.accuracy = report.epochs.at(-1)?.accuracy ?? 0;
    onProgress?.(report);
    return stampOf({ text, commit });
  }

  /** The tasks that failed just before a stop most likely met its cause, so they are tried again. */
  function rewind(): void {
    report.done -= row.tasks;
    report.verdicts.length = report.done;
    report.validations.length = report.validations.filter(
      ({ after }) => after <= report.done,
    ).length;
    progress.refinedAt = Math.min(progress.refinedAt, report.done);
    if (row.tasks > 0) progress.firstVerdicts = [];
  }
}
