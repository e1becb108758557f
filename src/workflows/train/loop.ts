import { AceError } from "../../errors.js";
import { append, chunks } from "../../lists.js";
import { scoreOf } from "../../measure/statistics.js";
import type { ParsedTask } from "../../measure/tasks.js";
import { countTokens } from "../../text/tokens.js";
import { Halt } from "../measure/halt.js";
import { crashesIn } from "../measure/runner.js";
import type { Checkpoint } from "./checkpoint.js";
import type { Learner } from "./learner.js";
import type { TrainReport, TrainRequest } from "./options.js";
import type { Validator } from "./validator.js";

interface CourseParts {
  tasks: readonly ParsedTask[];
  learner: Learner;
  validator: Validator | null;
  bookmark: Checkpoint;
}

// A broken agent or model command must not use up a whole file of tasks.
const MOST_FAILURES_IN_A_ROW = 5;

/** The order of a run's steps. It reads where it is from the bookmark, so it can start anywhere. */
export class Course {
  private failuresInARow = 0;

  constructor(
    private readonly parts: CourseParts,
    private readonly report: TrainReport,
    private readonly options: TrainRequest,
  ) {}

  async run(): Promise<void> {
    try {
      await this.follow();
    } catch (error) {
      if (!(error instanceof Halt && typeof error.why === "string")) this.rewind();
      throw error;
    }
  }

  /**
   * The tasks that failed just before a stop most likely met its cause, so they are tried again.
   */
  private rewind(): void {
    const { report, parts } = this;
    report.done -= this.failuresInARow;
    report.verdicts.length = report.done;
    report.validations.length = report.validations.filter(
      ({ after }) => after <= report.done,
    ).length;
    parts.bookmark.progress.refinedAt = Math.min(parts.bookmark.progress.refinedAt, report.done);
    if (this.failuresInARow > 0) parts.bookmark.progress.firstVerdicts = [];
  }

  private async follow(): Promise<void> {
    for (;;) {
      await this.takeStock();
      await this.refineIfDue();
      await this.validateIfDue();
      if (this.report.done >= this.report.total) return;
      await this.learnBatch();
    }
  }

  private async learnBatch(): Promise<void> {
    const { parts, report } = this;
    const at = report.done % parts.tasks.length;
    const tasks = parts.tasks.slice(at, at + (this.options.batch ?? 1));
    const errorsBefore = report.errors.length;
    const attempts = await parts.learner.learn(
      tasks.map((task, place) => ({ task, number: report.done + place })),
      (made) => {
        // After a kill the batch may run again with its own lessons, which would be no first
        // attempt.
        const { firstVerdicts } = parts.bookmark.progress;
        append(
          firstVerdicts,
          made.slice(firstVerdicts.length).map(({ correct }) => correct),
        );
        parts.bookmark.write();
      },
    );
    const crashes = crashesIn(tasks, attempts);
    const failures = [...crashes.map(({ error }) => error), ...report.errors.slice(errorsBefore)];
    append(report.crashes, crashes);
    append(report.verdicts, parts.bookmark.progress.firstVerdicts.splice(0, tasks.length));
    report.done = report.verdicts.length;
    this.failuresInARow = failures.length >= tasks.length ? this.failuresInARow + tasks.length : 0;
    if (
      this.failuresInARow >= MOST_FAILURES_IN_A_ROW &&
      this.failuresInARow === report.done - report.resumedAt
    ) {
      throw new AceError(
        "command-failed",
        `The first ${this.failuresInARow} tasks all went wrong, so the run stops.`,
      );
    }
    this.save();
  }

  private async refineIfDue(): Promise<void> {
    const { learner } = this.parts;
    const { progress } = this.parts.bookmark;
    const { done, size } = this.report;
    const isOver = size.tokens > (this.options.budget ?? Number.POSITIVE_INFINITY);
    if (progress.refinedAt >= done || !(this.isEpochEnd() || isOver)) return;
    await learner.refine();
    progress.refinedAt = done;
    this.save();
    await this.takeStock();
  }

  private async validateIfDue(): Promise<void> {
    const { learner, validator } = this.parts;
    const { done, validations } = this.report;
    const last = validations.at(-1)?.after;
    const every = this.options.valEvery ?? Number.POSITIVE_INFINITY;
    const isDue =
      last === undefined ||
      (last < done && (this.isEpochEnd() || Math.floor(done / every) > Math.floor(last / every)));
    if (!validator || !isDue) return;
    const { text, commit } = await learner.context();
    validations.push({ after: done, commit, ...(await validator.score(text)) });
    this.save();
    await this.takeStock();
  }

  private save(): void {
    this.parts.bookmark.advance(this.parts.learner.inMemory?.());
  }

  private isEpochEnd(): boolean {
    return this.report.done % this.parts.tasks.length === 0;
  }

  private async takeStock(): Promise<void> {
    const { report, parts } = this;
    const { text, bullets } = await parts.learner.context();
    report.size = { bullets, tokens: countTokens(text) };
    report.epochs = chunks(report.verdicts, parts.tasks.length).map(scoreOf);
    report.accuracy = report.epochs.at(-1)?.accuracy ?? 0;
    this.options.onProgress?.(report);
  }
}
