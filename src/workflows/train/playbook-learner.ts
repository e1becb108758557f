import { AceError } from "../../errors.js";
import { append } from "../../lists.js";
import type { Attempt } from "../../measure/attempt.js";
import { BulletIndex } from "../../playbook/bullet-index.js";
import type { Op } from "../../playbook/delta.js";
import { type ParsedPlaybook, parsePlaybook } from "../../playbook/parse.js";
import { render } from "../../render/render.js";
import { type Destination, land, tipOf } from "../../store/land.js";
import { readPlaybookFile } from "../../store/playbook-file.js";
import { readSnapshot, type Snapshot } from "../../store/snapshot.js";
import type { Store } from "../../store/store.js";
import { Transaction } from "../../store/transaction.js";
import { Committer } from "../learn/committer.js";
import { commitSteps, planRefinement } from "../refine/planning.js";
import type { RefineModels } from "../refine/with-model.js";
import type { Learner, NumberedTask } from "./learner.js";
import type { TrainReport } from "./options.js";
import { Rehearsal, type RehearsalOptions } from "./trial-batch.js";
import type { Validator } from "./validator.js";

interface PlaybookLearnerOptions extends Omit<RehearsalOptions, "known" | "alsoRejected"> {
  destination: Destination;
  gate: Validator | null;
  helpers: RefineModels | null;
  budget?: number;
}

/** Works out each batch of deltas in memory, and lands those that the gate lets through. */
export class PlaybookLearner implements Learner {
  private readonly options: PlaybookLearnerOptions & RehearsalOptions;
  /** A dry run has no branch to carry one batch over to the next. */
  private imagined: ParsedPlaybook | undefined;

  constructor(
    private readonly store: Store,
    private readonly report: TrainReport,
    options: PlaybookLearnerOptions,
  ) {
    const known = { index: new BulletIndex(), rejections: new BulletIndex() };
    this.options = { ...options, known, alsoRejected: [] };
  }

  async context(): ReturnType<Learner["context"]> {
    const { playbook, tip } = await this.present();
    const { text, shown } = render(playbook.bullets, this.store.config);
    return { text, bullets: shown.length, commit: this.imagined ? null : tip };
  }

  async learn(
    batch: readonly NumberedTask[],
    beforeLanding: (attempts: Attempt[]) => void,
  ): Promise<Attempt[]> {
    const { store, report, options } = this;
    const trial = new Transaction(store, await this.present(), null);
    const rehearsal = new Rehearsal(store, trial, options);
    const attempts = await rehearsal.run(batch);
    beforeLanding(attempts);
    const { tickets, ops, refused } = rehearsal;
    const errors = tickets.flatMap(({ result }) => result.error ?? []);
    if (await this.mayLand(trial, ops, report.done + batch.length)) {
      const taught = tickets.filter(({ result }) => !result.error);
      const results = (await new Committer(store, options).commit(taught, true)).map(
        ({ result }) => result,
      );
      const error = results.find(({ error }) => error)?.error;
      if (error) throw new AceError("git-failed", error);
      append(
        report.ops,
        results.flatMap((result) => result.ops),
      );
      append(report.commits, new Set(results.flatMap(({ commit }) => commit ?? [])));
    }
    append(report.errors, errors);
    for (const { reason } of refused) report.dropped[reason] = (report.dropped[reason] ?? 0) + 1;
    return attempts;
  }

  async refine(): Promise<void> {
    const { store, report, options } = this;
    const present = await this.present();
    const { steps } = await planRefinement(store, present, options.helpers, options);
    const trial = new Transaction(store, present, null);
    const ops = (await commitSteps(trial, steps)).steps.flatMap((step) => step.ops);
    if (!(await this.mayLand(trial, ops, report.done))) return;
    const landed = await land(store, options.destination, (transaction) =>
      commitSteps(transaction, steps),
    );
    append(
      report.ops,
      landed.steps.flatMap((step) => step.ops),
    );
    append(report.commits, landed.commits);
  }

  /** The branch, with the playbook as the work tree has it, which is what `render` would give. */
  private async present(): Promise<Snapshot> {
    const { store } = this;
    const snapshot = await readSnapshot(store, await tipOf(store, this.options.destination));
    const playbook = this.imagined ?? readPlaybookFile(store.file, store.path) ?? snapshot.playbook;
    return { ...snapshot, playbook };
  }

  private async mayLand({ base, draft }: Transaction, ops: Op[], after: number): Promise<boolean> {
    if (ops.length === 0) return false;
    const { config } = this.store;
    const fall = await this.options.gate?.fall(
      render(base.playbook.bullets, config).text,
      render(draft.bullets(), config).text,
    );
    if (fall) this.report.refusals.push({ after, ops, ...fall });
    else if (this.report.dryRun) {
      this.imagined = parsePlaybook(draft.toString());
      append(this.report.ops, ops);
    }
    return !fall && !this.report.dryRun;
  }
}
