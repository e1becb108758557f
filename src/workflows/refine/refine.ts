import type { Published } from "../../branches/publish.js";
import { reviewBranch } from "../../branches/target.js";
import { AceError } from "../../errors.js";
import type { Usage } from "../../model/model.js";
import { tokensOf } from "../../refine/plan.js";
import { snapshotAt } from "../../store/snapshot.js";
import type { Store } from "../../store/store.js";
import { hint, hintOptions } from "../../system/hint.js";
import { contextOf, type Invocation, warnOfUnusedKey } from "../context.js";
import { recordCommand } from "../records.js";
import { resolveSettings } from "../settings.js";
import { effectFindings, type RefineFinding } from "./findings.js";
import { commitSteps, openRefineModels, type Plan, planRefinement } from "./planning.js";

export interface RefineRequest extends Invocation {
  dryRun?: boolean;
  /** What is known of bullets. By default, their effects in the runs on record. */
  findings?: readonly RefineFinding[];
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

/** Proposes merges, prunes and rewordings on the refine branch. The work tree is left alone. */
export async function refine(store: Store, options: RefineRequest): Promise<RefineReport> {
  const { dryRun = false, flags } = options;
  const context = contextOf(store, options);
  warnOfUnusedKey(context);
  const judges = await openRefineModels(context);
  options.onJudge?.(judges?.model.description ?? null);

  const target = await reviewBranch(store, { dryRun }, "refine", { ...flags, fromHere: true });
  const snapshot = await target.read();
  if (!snapshot.exists)
    throw new AceError(
      "no-playbook",
      `${target.base} has no committed playbook at ${store.path}. Run ${hint("init", hintOptions(store))} first.`,
    );
  const { steps, ...found } = await planRefinement(store, snapshot, judges, context.settings, {
    findings: options.findings ?? (await effectFindings(store, snapshot)),
  });
  const landed = await target.land((transaction) => commitSteps(transaction, steps));
  const { pullRequest } = await target.publish();
  const { usage } = context.models;
  if (!dryRun) recordCommand(store, { command: "refine", usage });
  const { name: branch, base } = target;
  return { branch, base, dryRun, ...landed, ...found, usage, pullRequest };
}

/** `lazy` refines only a playbook that has outgrown its budget. */
export async function refineAfterLearning(
  store: Store,
  when: "always" | "lazy",
  options: RefineRequest,
): Promise<RefineReport | null> {
  const { exists, playbook } = await snapshotAt(store, "HEAD");
  const { margin, sizeLimit } = resolveSettings(store.config, options.flags);
  const isDue = when === "always" || tokensOf(playbook.bullets, margin) > sizeLimit;
  return exists && isDue ? refine(store, options) : null;
}
