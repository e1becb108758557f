import { writable } from "../../branches/target.js";
import { Draft } from "../../playbook/draft.js";
import { type PlannedStep, planPrunes } from "../../refine/plan.js";
import { land } from "../../store/land.js";
import type { Store } from "../../store/store.js";
import { resolveSettings } from "../settings.js";
import { commitSteps, sparedIn } from "./planning.js";

/** Refine's prunes alone, straight onto the current branch. */
export async function prune(
  store: Store,
  options: { margin?: number; budget?: number; dryRun?: boolean },
): Promise<{ steps: PlannedStep[]; commits: string[] }> {
  const { margin, budget } = resolveSettings(store.config, options);

  return land(store, await writable(store, options), (transaction) => {
    const { base } = transaction;
    return commitSteps(
      transaction,
      planPrunes(new Draft(base.playbook), { margin, budget, kept: sparedIn(base, margin) }),
    );
  });
}
