import { isAceError, isExpected } from "../../errors.js";
import { branchName, currentRef } from "../../git/refs.js";
import type { TaskSet } from "../../measure/tasks.js";
import type { Training } from "../../measure/training.js";
import type { Destination } from "../../store/land.js";
import type { Store } from "../../store/store.js";
import { onExit } from "../../system/exit-cleanup.js";
import { Halt } from "../measure/halt.js";
import { Sitting } from "../measure/sitting.js";
import { recordCommand } from "../records.js";
import { Checkpoint } from "./checkpoint.js";
import { Course } from "./loop.js";
import { openLearner } from "./open-learner.js";
import { checkOptions, type TrainReport, type TrainRequest } from "./options.js";
import { Validator } from "./validator.js";

/** Has the Generator try the tasks, and commits what each attempt teaches. */
export async function train(store: Store, set: TaskSet, given: TrainRequest): Promise<TrainReport> {
  const options = { ...given, budget: given.budget ?? store.config.budget };
  const { val, dryRun = false } = options;
  checkOptions(options);
  const sitting = await Sitting.open(store, options);
  checkTasks(store, set, sitting, options);

  const destination = { ref: await currentRef(store.repo), dryRun };
  const bookmark = new Checkpoint(store, set, { sitting, destination }, options);
  const { progress } = bookmark;
  const report = emptyReport(store, destination, progress.training, sitting, options);
  const validator = val ? new Validator(sitting, val, progress.measured, report.crashes) : null;
  const parts = { sitting, destination, validator, report, progress };
  const learner = await openLearner(store, set, parts, options);

  const record = (): void => {
    if (!dryRun)
      recordCommand(store, { command: "train", usage: report.usage, training: progress.training });
  };
  const forget = onExit(record);
  try {
    await new Course({ tasks: set.tasks, learner, validator, bookmark }, report, options).run();
    bookmark.remove();
  } catch (error) {
    await noteStop(error, sitting, report);
    bookmark.write();
  } finally {
    forget();
  }
  record();
  return report;
}

function checkTasks(
  { warn }: Store,
  set: TaskSet,
  { examiner }: Sitting,
  { val, labels, score }: TrainRequest,
): void {
  if (val) examiner.checkScorable(val);
  if (labels === false) return;
  examiner.checkScorable(set);
  if (!score && set.tasks.every(({ answer }) => answer === undefined))
    warn(
      `No task in ${set.name} has an answer, so the agent is shown every field, and only its own log can score it. --answer-field names the answer.`,
    );
}

/** It shares its lists with `training`, so what is added to one is in the other. */
function emptyReport(
  store: Store,
  { ref, dryRun = false }: Destination,
  training: Training,
  { models }: Sitting,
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
    errors: [],
    usage: models.usage,
  };
}

/** A limit or a fault ends the sitting with a report. Wrong usage, and a bug, are thrown on. */
async function noteStop(error: unknown, sitting: Sitting, report: TrainReport): Promise<void> {
  sitting.examiner.dropWaiting();
  await sitting.allowance.settled();
  const why = error instanceof Halt ? error.why : error;
  if (why === "max-calls" || why === "max-tokens") report.stopped = why;
  else if (isExpected(why) && !isAceError(why, "usage")) {
    report.stopped = "error";
    report.errors.push(why.message);
  } else throw why;
}
