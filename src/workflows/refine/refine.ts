import { type Published, publish } from "../../branches/publish.js";
import { noteWritten, prepareBranch } from "../../branches/refresh.js";
import { AceError } from "../../errors.js";
import { resolveCommit } from "../../git/refs.js";
import type { Usage } from "../../model/model.js";
import { DEFAULT_MARGIN } from "../../playbook/bullet.js";
import { DEFAULT_BUDGET, tokensOf } from "../../refine/plan.js";
import { checkWritable, land, tipOf } from "../../store/land.js";
import { readSnapshot } from "../../store/snapshot.js";
import type { Store } from "../../store/store.js";
import type { ModelChoice } from "../model-choice.js";
import { Models } from "../models.js";
import { recordCommand } from "../records.js";
import { commitSteps, openRefineModels, type Plan, planRefinement } from "./planning.js";

export interface RefineRequest {
  settings: ModelChoice;
  embeddingModel?: string;
  margin?: number;
  budget?: number;
  onto?: string;
  pr?: boolean;
  /** As `pr`, but it opens no request. */
  push?: boolean;
  dryRun?: boolean;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Who will see the bullets, before any is sent. Null if nobody will. */
  onJudge?(description: string | null): void;
}

export interface RefineReport extends Plan {
  branch: string;
  base: string;
  dryRun: boolean;
  commits: string[];
  usage: Usage;
  pullRequest: Published | null;
}

/** Proposes merges and prunes on the refine branch. The work tree is left alone. */
export async function refine(store: Store, options: RefineRequest): Promise<RefineReport> {
  const { dryRun = false, onto } = options;
  const pr = (options.pr || options.push) && !dryRun;
  const models = new Models(options.settings, { ...options, ...store });
  const judges = await openRefineModels(models, options.embeddingModel);
  options.onJudge?.(judges?.model.description ?? null);
  await checkWritable(store, { ref: "HEAD", dryRun });
  const { branch, destination } = await prepareBranch(store, "refine", {
    onto,
    pr,
    dryRun,
    fromHere: true,
  });
  const snapshot = await readSnapshot(store, await tipOf(store, destination));
  if (!snapshot.exists)
    throw new AceError(
      "no-playbook",
      `${branch.base} has no committed playbook at ${store.path}. Run \`ace init\` first.`,
    );
  const { steps: planned, ...found } = await planRefinement(store, snapshot, judges, options);
  const landed = await land(store, destination, (transaction) => commitSteps(transaction, planned));
  if (!dryRun) await noteWritten(store, branch);
  const pullRequest = pr
    ? await publish(store, "refine", branch.base, { request: Boolean(options.pr) })
    : null;
  const report = {
    branch: branch.name,
    base: branch.base,
    dryRun,
    ...landed,
    ...found,
    usage: models.usage,
    pullRequest,
  };
  if (!dryRun) recordCommand(store, { command: "refine", usage: models.usage });
  return report;
}

/** `lazy` refines only a playbook that has outgrown its budget. */
export async function refineAfterLearning(
  store: Store,
  when: "always" | "lazy",
  options: RefineRequest,
): Promise<RefineReport | null> {
  const { exists, playbook } = await readSnapshot(store, await resolveCommit(store.repo, "HEAD"));
  const { margin = DEFAULT_MARGIN, budget = DEFAULT_BUDGET } = store.config;
  const isDue =
    when === "always" || tokensOf(playbook.bullets, margin) > (options.budget ?? budget);
  return exists && isDue ? refine(store, options) : null;
}
