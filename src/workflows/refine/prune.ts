import { currentRef } from "../../git/refs.js";
import { DEFAULT_MARGIN } from "../../playbook/bullet.js";
import { Draft } from "../../playbook/draft.js";
import { type PlannedStep, planPrunes } from "../../refine/plan.js";
import { checkWritable, land } from "../../store/land.js";
import { keptIn } from "../../store/rejections.js";
import type { Store } from "../../store/store.js";
import { commitSteps } from "./planning.js";

/** Refine's prunes alone, straight onto the current branch. */
export async function prune(
  store: Store,
  options: { margin?: number; budget?: number; dryRun?: boolean },
): Promise<{ steps: PlannedStep[]; commits: string[] }> {
  const {
    margin = store.config.margin ?? DEFAULT_MARGIN,
    budget = store.config.budget,
    dryRun,
  } = options;
  const destination = { ref: await currentRef(store.repo), dryRun };
  await checkWritable(store, destination);
  return land(store, destination, (transaction) => {
    const { base } = transaction;
    return commitSteps(
      transaction,
      planPrunes(new Draft(base.playbook), { margin, budget, kept: keptIn(base) }),
    );
  });
}
