import { loadConfig } from "../../config/load.js";
import { AceError } from "../../errors.js";
import type { Baseline } from "../../measure/baselines.js";
import { playbookOnTrial, type Trial, trialOf } from "../../measure/on-trial.js";
import type { TaskSet } from "../../measure/tasks.js";
import type { Method } from "../../measure/training.js";
import type { Usage } from "../../model/model.js";
import { type Bullet, bareId, whyHidden } from "../../playbook/bullet.js";
import { locatePlaybook } from "../../store/location.js";
import type { StoreOptions } from "../../store/store.js";
import { contextOf } from "../context.js";
import { readPlaybook, unknownBullet } from "../read.js";
import { WHY_HIDDEN } from "../story.js";
import { BaselineContext } from "./baseline.js";
import { type Comparison, compare } from "./compare.js";
import { type Evaluation, Evaluator } from "./evaluator.js";
import { Halt } from "./halt.js";
import { type RunnerOptions, TaskRunner } from "./runner.js";
import { openScoreRecord } from "./score-record.js";

export interface EvalRequest extends StoreOptions, Omit<RunnerOptions, "maxCalls" | "maxTokens"> {
  /** The revision to measure. By default, the work tree. */
  rev?: string;
  /** A revision, or `none`. */
  against?: string;
  /** The id of a bullet. The playbook is compared with itself, less that bullet. */
  without?: string;
  /** How many times each task is run on each side. */
  trials?: number;
  baseline?: Baseline;
  /** What the baseline learns from. With none, each task once it has been scored. */
  train?: TaskSet;
  onStart?(models: { generator: string | null; rewriter: string | null }): void;
  onProgress?(done: number): void;
}

export interface EvalReport extends Evaluation {
  tasks: string;
  method: Method;
  trials: number;
  /** The bullet that `against` lacks, if one was left out. */
  without: string | null;
  against: Comparison | null;
  usage: Usage;
}

/** Scores the playbook, or a baseline, on tasks. It commits nothing, and notes the score for `report`. */
export async function evaluate(set: TaskSet, options: EvalRequest): Promise<EvalReport> {
  const { baseline, against, trials = 1, warn } = options;
  checkRequest(options);
  const without = options.without === undefined ? null : bareId(options.without);
  const { root, name, path } = locatePlaybook(options.cwd, options.playbook);
  const context = contextOf({ config: await loadConfig(root), warn }, options);
  const runner = await TaskRunner.open(context, name, options);
  const { settings, models } = context;
  const bulletsAt = async (rev?: string) => (await readPlaybook(options, rev)).playbook.bullets;
  runner.checkScorable(set);
  // Under `bisect`, that is a version which may never have been committed.
  const onTrial = options.rev ? null : playbookOnTrial(options.env, options);
  const bullets =
    baseline || onTrial ? (onTrial?.source?.bullets ?? []) : await bulletsAt(options.rev);
  const own = baseline
    ? await BaselineContext.open(runner, { ...options, baseline })
    : (onTrial ?? trialOf(bullets, settings));
  const other: Trial = trialOf(
    without !== null
      ? leavingOut(
          without,
          bullets,
          settings.margin,
          options.rev ? `${path} at ${options.rev}` : path,
        )
      : against && against !== "none"
        ? await bulletsAt(against)
        : [],
    settings,
  );
  const record = onTrial ? null : await openScoreRecord(options, settings);
  const rewriter = own instanceof BaselineContext ? own.rewriter : null;
  options.onStart?.({ generator: runner.generator, rewriter: rewriter?.description ?? null });
  const evaluator = new Evaluator(runner, set, options);
  try {
    const now = await (own instanceof BaselineContext
      ? evaluator.ofBaseline(own)
      : evaluator.of(own));
    const revision = without === null ? against : `without ${without}`;
    // One playbook run twice would differ by noise alone, and could fail a pull request for it.
    const isSame = !baseline && other.text === own.text;
    const compared = revision
      ? await compare(evaluator, now, isSame ? now : await evaluator.of(other), {
          revision,
          checksGains: without !== null,
        })
      : null;
    const report: EvalReport = {
      tasks: set.name,
      method: baseline ?? "playbook",
      trials,
      ...now.evaluation,
      without,
      against: compared,
      usage: models.usage,
    };
    const isScore = !baseline && !allCrashed(report);
    record?.(models.usage, isScore ? { score: report, set, trials, text: own.text } : null);
    return report;
  } catch (error) {
    runner.inTurn.clearQueue();
    throw error instanceof Halt ? error.why : error;
  }
}

/** Then the score says nothing about the playbook. */
export function allCrashed({ results }: Evaluation): boolean {
  return results.every((result) => (result.trials ?? [result]).every(({ error }) => error));
}

function checkRequest({ train, baseline, against, without }: EvalRequest): void {
  const refuse = (message: string): AceError => new AceError("usage", message);
  if (train && !baseline)
    throw refuse("--train is for a baseline. `ace train` trains the playbook.");
  if (without === undefined) return;
  if (!bareId(without)) throw refuse("--without takes a bullet's id. `ace list` shows the ids.");
  if (against !== undefined)
    throw refuse("--without compares with the whole playbook, so it takes no --against.");
  if (baseline) throw refuse("A baseline has no bullets, so it takes no --without.");
}

function leavingOut(
  id: string,
  bullets: readonly Bullet[],
  margin: number,
  place: string,
): Bullet[] {
  const bullet = bullets.find((each) => each.id === id);
  if (!bullet) throw unknownBullet(id, place);
  const hidden = whyHidden(bullet, margin);
  if (hidden)
    throw new AceError("usage", `Leaving out ${id} would change nothing. ${WHY_HIDDEN[hidden]}`, {
      id,
    });
  return bullets.filter((each) => each.id !== id);
}
