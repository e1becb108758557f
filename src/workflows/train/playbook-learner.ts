import { inMemory, type Target } from "../../branches/target.js";
import { AceError } from "../../errors.js";
import { PlaybookState } from "../../learn/state.js";
import { append } from "../../lists.js";
import { trialOf } from "../../measure/on-trial.js";
import type { Op } from "../../playbook/delta.js";
import { opsIn } from "../../playbook/ops.js";
import { readPlaybookFile } from "../../store/playbook-file.js";
import type { Snapshot } from "../../store/snapshot.js";
import type { Store } from "../../store/store.js";
import { commitProposals } from "../learn/commit.js";
import { factsOf } from "../learn/read-state.js";
import { commitSteps, planRefinement } from "../refine/planning.js";
import type { RefineModels } from "../refine/with-model.js";
import type { Learner } from "./learner.js";
import type { TrainReport } from "./options.js";
import { type BatchOptions, tryBatch } from "./trial-batch.js";
import type { Validator } from "./validator.js";

interface PlaybookLearnerOptions extends BatchOptions {
  gate: Validator | null;
  judges: RefineModels | null;
}

/** Makes each change in memory first, and commits to the branch those that the gate lets through. */
export async function playbookLearner(
  store: Store,
  branch: Target,
  report: TrainReport,
  options: PlaybookLearnerOptions,
): Promise<Learner> {
  const { settings } = options.runner.context;
  /** With the playbook as the work tree has it, which is what `render` would give. */
  const readBranch = async (): Promise<Snapshot> => {
    const snapshot = await branch.read();
    return { ...snapshot, playbook: readPlaybookFile(store.file, store.path) ?? snapshot.playbook };
  };
  const target = report.dryRun ? inMemory(store, await readBranch()) : branch;
  const present = report.dryRun ? target.read : readBranch;
  const state = new PlaybookState(factsOf(await present()), settings);

  async function passesGate(before: Snapshot, memory: Target, ops: Op[], after: number) {
    if (ops.length === 0) return false;
    const fall = await options.gate?.fall(
      trialOf(before.playbook.bullets, settings),
      trialOf((await memory.read()).playbook.bullets, settings),
    );
    if (fall) report.refusals.push({ after, ops, ...fall });
    return !fall;
  }

  return {
    async context() {
      const { playbook, tip } = await present();
      return { ...trialOf(playbook.bullets, settings), commit: tip };
    },

    async learn(batch, beforeLanding) {
      const before = await present();
      const memory = inMemory(store, before);
      state.moveTo(factsOf(before));
      const tried = await tryBatch(batch, memory, state, options);
      beforeLanding(tried.attempts);
      if (await passesGate(before, memory, opsIn(tried.results), report.done + batch.length)) {
        const { results } = await commitProposals(target, state, tried.proposals);
        const error = results.find((result) => result.error)?.error;
        if (error) throw new AceError("git-failed", error);
        for (const [id, notice] of results.flatMap(({ notices = {} }) => Object.entries(notices)))
          store.warn(`${id} ${notice}.`);
        append(report.ops, opsIn(results));
        append(report.commits, new Set(results.flatMap(({ commit }) => commit ?? [])));
      }
      for (const { error, refused } of tried.results) {
        if (error) report.errors.push(error);
        for (const { reason } of refused)
          report.dropped[reason] = (report.dropped[reason] ?? 0) + 1;
      }
      return tried.attempts;
    },

    async refine() {
      const before = await present();
      const memory = inMemory(store, before);
      const { steps } = await planRefinement(store, before, options.judges, settings, {
        isUnreviewed: true,
      });
      const tried = await memory.land((transaction) => commitSteps(transaction, steps));
      if (!(await passesGate(before, memory, opsIn(tried.steps), report.done))) return;
      const landed = await target.land((transaction) => commitSteps(transaction, steps));
      append(report.ops, opsIn(landed.steps));
      append(report.commits, landed.commits);
    },

    inMemory: () => options.rightAttempts.saved(),
  };
}
