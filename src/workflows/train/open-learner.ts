import type { TaskSet } from "../../measure/tasks.js";
import type { Model } from "../../model/model.js";
import { checkWritable, type Destination } from "../../store/land.js";
import { setUpIfMissing } from "../../store/setup.js";
import type { Store } from "../../store/store.js";
import { BaselineContext } from "../measure/baseline.js";
import type { Sitting } from "../measure/sitting.js";
import { openRefineModels } from "../refine/planning.js";
import type { Progress } from "./checkpoint.js";
import { baselineLearner, type Learner } from "./learner.js";
import type { TrainReport, TrainRequest } from "./options.js";
import { PlaybookLearner } from "./playbook-learner.js";
import type { Validator } from "./validator.js";

interface Parts {
  sitting: Sitting;
  destination: Destination;
  validator: Validator | null;
  report: TrainReport;
  progress: Progress;
}

/** Opens the models that will learn, and says which they are before any is called. */
export async function openLearner(
  store: Store,
  set: TaskSet,
  parts: Parts,
  options: TrainRequest,
): Promise<Learner> {
  const { baseline } = options;
  if (!baseline) return openPlaybookLearner(store, set, parts, options);
  const { sitting, progress, report } = parts;
  const context = await BaselineContext.open(sitting, { ...options, baseline });
  context.text = progress.context;
  const rewriter = context.rewriter?.description ?? null;
  options.onStart?.({
    generator: sitting.examiner.generator,
    reflector: rewriter,
    curator: rewriter,
  });
  return baselineLearner(sitting, context, report.errors);
}

async function openPlaybookLearner(
  store: Store,
  { name, place }: TaskSet,
  { sitting, destination, validator, report }: Parts,
  options: TrainRequest,
): Promise<Learner> {
  const { models, allowance, examiner } = sitting;
  const limited = (model: Model | null): Model | null => model && allowance.limit(model);
  const reflector = limited(await models.open("reflectorModel"));
  const curator = limited(await models.open("curatorModel"));
  const helpers = await openRefineModels(models, options.embeddingModel);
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
