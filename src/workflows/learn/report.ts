import { reviewBranchName } from "../../branches/review-branch.js";
import type { Publication, Target } from "../../branches/target.js";
import { isExpected, withRemedy } from "../../errors.js";
import { branchName, resolveCommit } from "../../git/refs.js";
import { taughtBy } from "../../learn/copied-steps.js";
import { keyOf } from "../../learn/patterns/origins.js";
import { append } from "../../lists.js";
import { noUsage, type Usage } from "../../model/model.js";
import type { Op, Source } from "../../playbook/delta.js";
import { opsIn } from "../../playbook/ops.js";
import { rememberFruitless } from "../../store/fruitless.js";
import { type Change, readHistory } from "../../store/history.js";
import type { Destination } from "../../store/land.js";
import { addPatternNotes } from "../../store/pattern-notes.js";
import type { Setup } from "../../store/setup.js";
import type { Store } from "../../store/store.js";
import { taughtSteps } from "../../store/taught-steps.js";
import { hint, hintOptions } from "../../system/hint.js";
import type { Context, RoleNames } from "../context.js";
import { recordCommand } from "../records.js";
import type { Flags } from "../settings.js";
import type { PatternResult } from "./commit-patterns.js";
import type { JobResult, TrajectoryResult } from "./result.js";

export interface LearnReport extends Publication {
  playbook: string;
  branch: string;
  dryRun: boolean;
  reflector: string;
  setup: Setup | null;
  trajectories: TrajectoryResult[];
  /** The lessons that rest on several runs. */
  patterns: PatternResult[];
  /** How many runs `--only`, `--shard` and `--sample` left out. */
  leftOut: number;
  /** Parts of the input that could not be read. */
  errors: string[];
  usage: Usage;
}

export function opsLearned({
  trajectories,
  patterns,
}: Pick<LearnReport, "trajectories" | "patterns">): Op[] {
  return opsIn([...trajectories, ...patterns]);
}

export interface LearnProgress {
  /** Takes each result that has nothing to tell, which the report leaves out to save memory. */
  onUneventful?(result: TrajectoryResult): void;
  /** Who will see the logs, before any is sent. */
  onStart?(roles: RoleNames): void;
  onProgress?(counts: { read: number; done: number }): void;
}

export function emptyReport(
  store: Store,
  { ref, dryRun = false }: Destination,
  { review }: Flags = {},
): LearnReport {
  return {
    playbook: store.path,
    branch: review ? reviewBranchName(store, "learn") : branchName(ref),
    dryRun,
    reflector: "",
    setup: null,
    trajectories: [],
    patterns: [],
    leftOut: 0,
    errors: [],
    usage: noUsage(),
    pullRequest: null,
    pushed: null,
  };
}

/** Gathers results as they come, and notes what this clone keeps of them. */
export class ReportBuilder {
  readonly errors: string[] = [];
  leftOut = 0;
  private readonly report: LearnReport;
  private readonly results: { arrival: string; result: TrajectoryResult }[] = [];
  private readonly counts = { read: 0, done: 0 };

  constructor(
    private readonly store: Store,
    here: Destination,
    private readonly context: Context,
    reflector: string,
    private readonly progress: LearnProgress,
  ) {
    const { flags, models } = context;
    this.report = { ...emptyReport(store, here, flags), reflector, usage: models.usage };
  }

  countRead(): void {
    this.counts.read++;
    this.progress.onProgress?.(this.counts);
  }

  add(results: readonly JobResult[]): void {
    const { onProgress, onUneventful } = this.progress;
    const { dryRun, reflector } = this.report;
    this.counts.done += results.length;
    onProgress?.(this.counts);
    for (const { job, ...result } of results) {
      const isEventful = result.error || result.ops.length + result.refused.length > 0;
      if (onUneventful && !isEventful) onUneventful(result);
      else this.results.push({ arrival: job.arrival, result });
    }
    const fruitless = results.filter(({ status }) => status === "nothing" && !dryRun);
    rememberFruitless(
      this.store,
      fruitless.map(({ source, job }) => ({ source, reflector, feedback: job.feedback })),
    );
    const read = results.filter(({ status }) => status === "learned" || status === "nothing");
    const taught = read.flatMap(({ job }) => (job.run.marks ? taughtBy(job, reflector) : []));
    if (!dryRun) taughtSteps(this.store).append(taught);
    this.noteProposed(opsIn(results));
  }

  /** For a run in a file that was not read again. */
  addKnown(source: Source, arrival: string): void {
    const result: TrajectoryResult = {
      source,
      status: "known",
      ops: [],
      held: {},
      refused: [],
      commit: null,
    };
    if (this.progress.onUneventful) this.progress.onUneventful(result);
    else this.results.push({ arrival, result });
  }

  addPatterns(results: readonly PatternResult[] | Error): void {
    if (results instanceof Error) {
      const again =
        "The run record keeps what recurs, for the next time that these logs are learned.";
      this.errors.push(`${withRemedy(results)}\n${again}`);
    } else {
      append(this.report.patterns, results);
      this.noteProposed(opsIn(results));
    }
  }

  private noteProposed(ops: readonly Op[]): void {
    if (this.report.dryRun || !this.context.flags.review) return;
    const notes = ops.flatMap((op) => {
      const key = op.op === "add" && keyOf(op);
      return key ? { proposed: { id: op.id, key } } : [];
    });
    addPatternNotes(this.store, notes);
  }

  /** For a run that had no target to publish. */
  finish(): LearnReport {
    const { store, report, results, errors, leftOut } = this;
    if (!report.dryRun) recordCommand(store, { command: "learn", usage: report.usage });
    results.sort((a, b) => Number(a.arrival > b.arrival) - Number(a.arrival < b.arrival));
    return { ...report, errors, leftOut, trajectories: results.map(({ result }) => result) };
  }

  /** A push that fails is an error in the report, since the lessons are committed. */
  async publish(target: Target): Promise<LearnReport> {
    const { store } = this;
    const { pr, push, review } = this.context.flags;
    const report = { ...this.finish(), branch: target.name, setup: target.setup };
    try {
      return await asPublished(store, target, { ...report, ...(await target.publish()) });
    } catch (error) {
      if (!isExpected(error) || !(pr || push)) throw error;
      const again = hint(`sync --${pr ? "pr" : "push"}`, hintOptions(store));
      const safe = `The lessons are safe on ${branchName(target.ref)}. ${again} tries again.`;
      const errors = [...report.errors, `${withRemedy(error)}\n${safe}`];
      return { ...report, errors, branch: review ? target.name : "this clone's outbox" };
    }
  }
}

/** A push may replay: that gives new commits, and turns a lesson that a teammate had into a vote. */
async function asPublished(
  store: Store,
  { ref }: Target,
  report: LearnReport,
): Promise<LearnReport> {
  if (!report.pushed && !report.pullRequest) return report;
  const tip = report.pushed?.tip ?? (await resolveCommit(store.repo, ref));
  const { changes } = await readHistory(store, tip);
  const landed = new Map(changes.map((change) => [change.delta?.source?.digest, change]));
  const trajectories = report.trajectories.map((result): TrajectoryResult => {
    if (!result.commit) return result;
    const { commit = null, ops = [] } = landed.get(result.source.digest) ?? {};
    return { ...result, commit, ops, status: commit ? result.status : "known" };
  });
  const patterns = report.patterns.map((result): PatternResult => {
    const isIt = ({ delta, ops }: Change): boolean =>
      delta?.sources !== undefined && ops[0]?.id === result.ops[0]?.id;
    const { commit = null, ops = [] } = (result.commit && changes.findLast(isIt)) || {};
    return { ...result, commit, ops };
  });
  return { ...report, trajectories, patterns };
}
