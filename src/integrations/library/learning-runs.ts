import { isAceError, messageOf } from "../../errors.js";
import { randomId } from "../../text/hash.js";
import { type Given, givenNow } from "../../trajectory/given.js";
import type { TrajectoryInput } from "../../trajectory/schema.js";
import type { LearnReport } from "../../workflows/learn/report.js";
import type { Rendering, RenderOptions } from "../../workflows/render.js";
import type { LearnOptions } from "./options.js";
import type { Recorder } from "./recorder.js";

export type GivenOutcome = NonNullable<TrajectoryInput["outcome"]>;

export interface WrapOptions<Result, Arguments extends unknown[] = unknown[]> {
  /**
   * How to render for each run, such as to a budget. A function is given the task, and the call's
   * arguments. Under a `holdout` with no `key`, each run has a key of its own.
   */
  render?: RenderOptions | ((task: string, args: Arguments) => RenderOptions);
  learn?: LearnOptions;
  /** Judges a run that ended. A string is advice, and a boolean is the verdict. */
  feedback?(result: Result): Judgement | Promise<Judgement>;
  /** Return without waiting for the lessons. `settled()` waits for them. */
  background?: boolean;
  onLearned?(report: LearnReport): void;
}

type Judgement = GivenOutcome | string | boolean | undefined;

export interface PlaybookAccess {
  rendering(options?: RenderOptions): Promise<Rendering>;
  learn(trajectory: TrajectoryInput, options?: LearnOptions): Promise<LearnReport>;
  warn(message: string): void;
}

/** A run that has been given the playbook. */
export interface StartedRun {
  playbook: string;
  /** `id` keeps apart two runs that start in one millisecond and do the same. */
  facts: Given & { id: string };
}

/**
 * What every wrapper does before and after a run. A fault in ace is a warning, and never fails the
 * run.
 */
export class LearningRuns<Result, Arguments extends unknown[] = unknown[]> {
  private readonly pending = new Set<Promise<void>>();
  /** Those of runs that are over. A stream that still flows must not hold up another run. */
  private readonly due = new Set<Promise<void>>();

  constructor(
    private readonly source: PlaybookAccess,
    private readonly options: WrapOptions<Result, Arguments>,
  ) {}

  /** `ownKey` serves a holdout that was given no key. */
  async start(
    task: string,
    args: Arguments,
    ownKey: () => string | Promise<string> = randomId,
  ): Promise<StartedRun> {
    const rendering = await this.renderingFor(task, args, ownKey);
    return { playbook: rendering.text, facts: { ...givenNow(rendering), id: randomId() } };
  }

  private async renderingFor(
    task: string,
    args: Arguments,
    ownKey: () => string | Promise<string>,
  ): Promise<Omit<Rendering, "tokens" | "leftOut">> {
    const { render, background } = this.options;
    if (!background) await Promise.all(this.due);
    try {
      const options = typeof render === "function" ? render(task, args) : render;
      const needsKey = typeof options?.holdout === "number" && (options.key ?? null) === null;
      return await this.source.rendering(needsKey ? { ...options, key: await ownKey() } : options);
    } catch (error) {
      if (!isAceError(error, "no-playbook"))
        this.source.warn(`This run has no playbook. ${messageOf(error)}`);
      return { text: "", ids: [] };
    }
  }

  async outcomeOf(result: Result): Promise<GivenOutcome | undefined> {
    const judged = await this.options.feedback?.(result);
    if (typeof judged === "boolean") return { success: judged };
    return typeof judged === "string" ? { feedback: judged } : judged;
  }

  async learn(
    { facts }: StartedRun,
    recorded: TrajectoryInput,
    name: string,
  ): Promise<LearnReport> {
    const report = await this.source.learn(
      { ...recorded, ...facts },
      { name, ...this.options.learn },
    );
    for (const { error } of report.trajectories)
      if (error) this.source.warn(`${error} The run is in the queue.`);
    for (const error of report.errors) this.source.warn(error);
    this.options.onLearned?.(report);
    return report;
  }

  /** Resolves when the caller may go on, and never rejects. A stream gives its `end`. */
  async after(learning: () => Promise<unknown>, end?: Promise<unknown>): Promise<void> {
    const done: Promise<void> = learning()
      .then(
        () => undefined,
        (error) => this.source.warn(`Nothing was learned from this run. ${messageOf(error)}`),
      )
      .finally(() => {
        this.pending.delete(done);
        this.due.delete(done);
      });
    const makeDue = (): void => void (this.pending.has(done) && this.due.add(done));
    this.pending.add(done);
    if (end) void end.then(makeDue, makeDue);
    else makeDue();
    if (!this.options.background) await done;
  }

  async settled(): Promise<void> {
    await Promise.all(this.pending);
  }
}

/**
 * Notes what a run threw. With no failed call the cause may be an outage, so no bullet is blamed.
 */
export function thrownOutcome(recorder: Recorder, error: unknown): GivenOutcome {
  const isToolsFault = recorder.history().some((event) => event.type === "tool" && event.failed);
  recorder.error(error);
  return { success: isToolsFault ? false : undefined, status: messageOf(error) };
}
