import { onExit } from "../cleanup.js";
import { AceError, isAceError, isExpected } from "../errors.js";
import { readIfPresent } from "../files.js";
import { branchName, currentRef } from "../git/refs.js";
import type { TaskSet } from "../measure/tasks.js";
import type { Training } from "../measure/training.js";
import type { Model } from "../model/model.js";
import { checkWritable, type Destination } from "../store/land.js";
import { setUpIfMissing } from "../store/setup.js";
import type { Store } from "../store/store.js";
import { shortHash } from "../text/hash.js";
import { BaselineContext } from "./measure/baseline.js";
import { Halt } from "./measure/halt.js";
import { Sitting } from "./measure/sitting.js";
import { recordRun } from "./records.js";
import { openHelpers } from "./refine/planning.js";
import { Course } from "./train/course.js";
import { baselineLearner, type Learner } from "./train/learner.js";
import type { TrainOptions, TrainReport } from "./train/options.js";
import { PlaybookLearner } from "./train/playbook-learner.js";
import { type Progress, ProgressFile } from "./train/progress.js";
import { Validator } from "./train/validator.js";

/** Has the Generator try the tasks, and commits what each attempt teaches. */
export async function train(store: Store, set: TaskSet, given: TrainOptions): Promise<TrainReport> {
  const options = { ...given, budget: given.budget ?? store.config.budget };
  const { val, baseline, dryRun = false } = options;
  checkOptions(options);
  const sitting = await Sitting.open(store, options);
  if (val) sitting.examiner.checkScorable(val);
  if (options.labels !== false) sitting.examiner.checkScorable(set);
  if (
    options.labels !== false &&
    !options.score &&
    set.tasks.every(({ answer }) => answer === undefined)
  )
    store.warn(
      `No task in ${set.name} has an answer, so the agent is shown every field, and only its own log can score it. --answer-field names the answer.`,
    );
  const destination = { ref: await currentRef(store.repo), dryRun };
  const { conditions } = sitting;
  const course = [baseline, options.online, options.epochs ?? 1, conditions];
  const key = shortHash(
    ...[store.path, destination.ref, set.digest, val?.digest, ...course].map(String),
  );
  const file = new ProgressFile(store, key);
  const stopped = options.restart || dryRun ? undefined : file.read();
  const progress = stopped ?? begin(store, set, { key, conditions }, options);
  if (stopped) options.onResume?.(stopped.training.verdicts.length);
  sitting.allowance.paidFor = progress.paidFor;
  const report = emptyReport(store, destination, progress.training, sitting, options);
  const validator = val ? new Validator(sitting, val, progress.measured, report.crashes) : null;
  const context = baseline && (await BaselineContext.open(sitting, { ...options, baseline }));
  if (context) {
    context.text = progress.context;
    const rewriter = context.rewriter?.description ?? null;
    options.onStart?.({
      generator: sitting.examiner.generator,
      reflector: rewriter,
      curator: rewriter,
    });
  }
  const learner = context
    ? baselineLearner(sitting, context, report.errors)
    : await openLearner(store, set, { sitting, destination, validator, report }, options);
  const write = (): void => {
    if (!dryRun) file.write({ ...progress, paidFor: sitting.allowance.paidFor });
  };
  const save = (): void => {
    progress.context = context?.text ?? "";
    sitting.allowance.forget();
    write();
  };
  const record = (): void => {
    if (!dryRun)
      recordRun(store, { command: "train", usage: report.usage, training: progress.training });
  };
  const forget = onExit(record);
  try {
    await new Course(
      { tasks: set.tasks, learner, validator, progress, write, save },
      report,
      options,
    ).run();
    if (!dryRun) file.remove();
  } catch (error) {
    await noteStop(error, sitting, report);
    write();
  } finally {
    forget();
  }
  record();
  return report;
}

function checkOptions({ gate, val, valEvery, online, epochs = 1, baseline }: TrainOptions): void {
  const faults: [unknown, string][] = [
    [
      (gate || valEvery) && !val,
      `--${gate ? "gate" : "val-every"} needs held-out tasks. Give --val FILE.`,
    ],
    [online && epochs > 1, "--online meets each task once, so it takes no --epochs."],
    [gate && baseline, "A baseline lands nothing, so it takes no --gate."],
  ];
  const fault = faults.find(([isFault]) => isFault);
  if (fault) throw new AceError("usage", fault[1]);
}

function begin(
  store: Store,
  set: TaskSet,
  { key, conditions }: Record<"key" | "conditions", string>,
  options: TrainOptions,
): Progress {
  const { val, baseline, online = false, settings } = options;
  // The same run from the same playbook has the same sources, so it can be repeated exactly.
  const start = readIfPresent(store.file)?.toString() ?? "";
  const training: Training = {
    id: shortHash(key, start, String(settings.seed)),
    method: baseline ?? "playbook",
    online,
    conditions,
    tasks: { name: set.name, digest: set.digest, count: set.tasks.length },
    val: val ? { name: val.name, digest: val.digest } : null,
    verdicts: [],
    validations: [],
    refusals: [],
  };
  return {
    v: 1,
    training,
    refinedAt: 0,
    firstVerdicts: [],
    context: "",
    measured: {},
    paidFor: {},
  };
}

/** It shares its lists with `training`, so what is added to one is in the other. */
function emptyReport(
  store: Store,
  { ref, dryRun = false }: Destination,
  training: Training,
  { models }: Sitting,
  { epochs = 1 }: TrainOptions,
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

interface Parts {
  sitting: Sitting;
  destination: Destination;
  validator: Validator | null;
  report: TrainReport;
}

async function openLearner(
  store: Store,
  { name, place }: TaskSet,
  { sitting, destination, validator, report }: Parts,
  options: TrainOptions,
): Promise<Learner> {
  const { models, allowance, examiner } = sitting;
  const limited = (model: Model | null): Model | null => model && allowance.limit(model);
  const reflector = limited(await models.open("reflectorModel"));
  const curator = limited(await models.open("curatorModel"));
  const helpers = await openHelpers(models, options.embeddingModel);
  await checkWritable(store, destination);
  options.onStart?.({
    generator: examiner.generator,
    reflector: reflector?.description ?? null,
    curator: curator?.description ?? null,
  });
  report.setup = await setUpIfMissing(store, destination);
  return new PlaybookLearner(store, report, {
    sitting,
    destination,
    settings: options.settings,
    roles: { reflector, curator },
    rounds: options.rounds ?? 1,
    source: { id: report.id, name: sitting.clean(name), place },
    gate: options.gate ? validator : null,
    helpers: helpers && { ...helpers, model: allowance.limit(helpers.model) },
    budget: options.budget,
  });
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
