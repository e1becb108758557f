import { currentBranch } from "../../branches/target.js";
import { isAceError, isExpected } from "../../errors.js";
import { branchName, currentRef, resolveCommit } from "../../git/refs.js";
import type { TaskSet } from "../../measure/tasks.js";
import type { Training } from "../../measure/training.js";
import type { Model } from "../../model/model.js";
import type { Destination } from "../../store/land.js";
import type { Store } from "../../store/store.js";
import { onExit } from "../../system/exit-cleanup.js";
import { contextOf, openRoleModels, roleNames } from "../context.js";
import { BaselineContext } from "../measure/baseline.js";
import { Halt } from "../measure/halt.js";
import { TaskRunner } from "../measure/runner.js";
import { recordCommand } from "../records.js";
import { openRefineModels } from "../refine/planning.js";
import { Checkpoint, type Progress } from "./checkpoint.js";
import { baselineLearner, type Learner } from "./learner.js";
import { trainLoop } from "./loop.js";
import { checkOptions, type TrainReport, type TrainRequest } from "./options.js";
import { playbookLearner } from "./playbook-learner.js";
import { RightAttempts } from "./right-attempts.js";
import { Validator } from "./validator.js";

/** Has the Generator try the tasks, and commits what each attempt teaches. */
export async function train(
  store: Store,
  set: TaskSet,
  options: TrainRequest,
): Promise<TrainReport> {
  const { val, dryRun = false } = options;
  checkOptions(options);
  const runner = await TaskRunner.open(contextOf(store, options), store.name, options);
  checkTasks(set, runner, options);

  const destination = { ref: await currentRef(store.repo), dryRun };
  const checkpoint = new Checkpoint(store, set, runner, destination, options);
  const { progress } = checkpoint;
  const report = emptyReport(store, destination, progress.training, runner, options);
  const validator = val ? new Validator(runner, val, progress.measured, report) : null;
  const parts = { runner, destination, validator, report, progress };
  const learner = await openLearner(store, set, parts, options);

  const head = await resolveCommit(store.repo, "HEAD");
  const record = (): void => {
    if (!dryRun)
      recordCommand(store, {
        command: "train",
        head,
        usage: report.usage,
        training: progress.training,
      });
  };
  const forget = onExit(record);
  try {
    const { budget } = runner.context.settings;
    await trainLoop({ tasks: set.tasks, learner, validator, checkpoint, budget }, report, options);
    checkpoint.remove();
  } catch (error) {
    await noteStop(error, runner, report);
    checkpoint.write();
  } finally {
    forget();
  }
  record();
  return report;
}

interface LearnerParts {
  runner: TaskRunner;
  destination: Destination;
  validator: Validator | null;
  report: TrainReport;
  progress: Progress;
}

/** Opens the models that will learn, and says which they are before any is called. */
async function openLearner(
  store: Store,
  { name, place }: TaskSet,
  { runner, destination, validator, report, progress }: LearnerParts,
  options: TrainRequest,
): Promise<Learner> {
  const { baseline, onStart, rounds: retries = 1 } = options;
  const { context, budget, generator } = runner;
  if (baseline) {
    const notes = await BaselineContext.open(runner, { ...options, baseline });
    notes.text = progress.context;
    onStart?.({ generator, ...roleNames({ reflector: notes.rewriter, curator: notes.rewriter }) });
    return baselineLearner(runner, notes, report.errors);
  }
  const limited = (model: Model | null): Model | null => model && budget.limit(model);
  const { reflector, curator } = await openRoleModels(context);
  const judges = await openRefineModels(context);
  const branch = await currentBranch(store, destination);
  report.setup = branch.setup;
  onStart?.({ generator, ...roleNames({ reflector, curator }) });
  return playbookLearner(store, branch, report, {
    runner,
    models: { reflector: limited(reflector), curator: limited(curator) },
    retries,
    rightAttempts: new RightAttempts(progress.context),
    source: { id: report.id, name: runner.redact(name), place },
    gate: options.gate ? validator : null,
    judges: judges && { ...judges, model: budget.limit(judges.model) },
  });
}

function checkTasks(set: TaskSet, runner: TaskRunner, { val, labels, score }: TrainRequest): void {
  if (val) runner.checkScorable(val);
  if (labels === false) return;
  runner.checkScorable(set);
  if (!score && set.tasks.every(({ answer }) => answer === undefined))
    runner.context.warn(
      `No task in ${set.name} has an answer, so the agent is shown every field, and only its own log can score it. --answer-field names the answer.`,
    );
}

/** It shares its lists with `training`, so what is added to one is in the other. */
function emptyReport(
  store: Store,
  { ref, dryRun = false }: Destination,
  training: Training,
  { context }: TaskRunner,
  { epochs = 1 }: TrainRequest,
): TrainReport {
  const done = training.verdicts.length;
  return {
    playbook: store.path,
    branch: branchName(ref),
    dryRun,
    setup: null,
    ...training,
    resumedAt: done,
    done,
    total: training.tasks.count * epochs,
    stopped: null,
    accuracy: 0,
    epochs: [],
    size: { bullets: 0, tokens: 0 },
    ops: [],
    commits: [],
    dropped: {},
    crashes: [],
    ambiguous: [],
    errors: [],
    usage: context.models.usage,
  };
}

/** A limit or a fault ends the command with a report. Wrong usage, and a bug, are thrown on. */
async function noteStop(error: unknown, runner: TaskRunner, report: TrainReport): Promise<void> {
  runner.inTurn.clearQueue();
  await runner.budget.settled();
  const why = error instanceof Halt ? error.why : error;
  if (why === "max-calls" || why === "max-tokens") report.stopped = why;
  else if (isExpected(why) && !isAceError(why, "usage")) {
    report.stopped = "error";
    report.errors.push(why.message);
  } else throw why;
}
