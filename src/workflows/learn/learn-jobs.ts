import { RULES } from "../../learn/rule-reflector.js";
import type { Store } from "../../store/store.js";
import { Models } from "../models.js";
import { recordCommand } from "../records.js";
import { emptyReport, type Job, type LearnReport } from "./job.js";
import { Pipeline, type PipelineOptions } from "./pipeline.js";

/** Chooses the models, says who will see the logs, and sends the jobs through. */
export async function learnJobs(
  store: Store,
  jobs: AsyncIterable<Job>,
  options: PipelineOptions,
): Promise<LearnReport> {
  const { destination, settings } = options;
  const models = new Models(settings, { ...options, ...store });
  const { usage } = models;
  const roles = {
    reflector: await models.open("reflectorModel"),
    curator: await models.open("curatorModel"),
  };
  const report = {
    ...emptyReport(store, destination, settings, roles.reflector?.name ?? RULES),
    usage,
  };
  options.onStart?.({
    reflector: roles.reflector?.description ?? null,
    curator: roles.curator?.description ?? null,
  });
  const chosen = {
    ...settings,
    model: undefined,
    reflectorModel: models.nameFor("reflectorModel"),
    curatorModel: models.nameFor("curatorModel"),
  };
  await new Pipeline(store, { ...options, settings: chosen }, roles, report).run(jobs);
  if (!report.dryRun) recordCommand(store, { command: "learn", usage });
  return report;
}
