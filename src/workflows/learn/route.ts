import { Outbox } from "../../branches/outbox.js";
import { publish } from "../../branches/publish.js";
import { noteWritten, prepareBranch } from "../../branches/refresh.js";
import type { ReviewBranch } from "../../branches/review-branch.js";
import { isExpected, withRemedy } from "../../errors.js";
import { resolveCommit } from "../../git/refs.js";
import { type Change, readHistory } from "../../store/history.js";
import { checkWritable, type Destination } from "../../store/land.js";
import { setUpIfMissing } from "../../store/setup.js";
import { readSnapshot, type Snapshot } from "../../store/snapshot.js";
import type { Store } from "../../store/store.js";
import type { LearnReport, LearnSettings } from "./job.js";

export interface Opened {
  destination: Destination;
  /**
   * The branch that is checked out, if the lessons go to another. What it has decided counts too.
   */
  elsewhere: Snapshot | null;
}

/** Where a run's lessons go: the current branch, the review branch, or on to the remote. */
export class Route {
  private branch: ReviewBranch | undefined;
  private outbox: Outbox | undefined;

  constructor(
    private readonly store: Store,
    private readonly here: Destination,
    private readonly settings: LearnSettings,
  ) {}

  async open(report: LearnReport): Promise<Opened> {
    const { store, here, settings } = this;
    await checkWritable(store, here);
    if (!settings.review && !settings.push) {
      report.setup = await setUpIfMissing(store, here);
      return { destination: here, elsewhere: null };
    }
    const destination = settings.review ? await this.toReview() : await this.toRemote(report);
    return {
      destination,
      elsewhere: await readSnapshot(store, await resolveCommit(store.repo, "HEAD")),
    };
  }

  async close(report: LearnReport): Promise<void> {
    const { store, branch, outbox } = this;
    const { pr, push } = this.settings;
    if (this.here.dryRun) return;
    if (branch) await noteWritten(store, branch);
    try {
      if (outbox) report.pushed = await outbox.send();
      else if (branch && (pr || push))
        report.pullRequest = await publish(store, "learn", branch.base, { request: Boolean(pr) });
      else return;
      const tip = report.pushed?.tip ?? (await resolveCommit(store.repo, branch?.ref ?? "HEAD"));
      noteLanded(report, (await readHistory(store, tip)).changes);
    } catch (error) {
      if (!isExpected(error)) throw error;
      if (outbox) report.branch = "this clone's outbox";
      report.errors.push(
        `${withRemedy(error)}\nThe lessons are safe on ${branch?.name ?? outbox?.ref}. \`ace sync --${pr ? "pr" : "push"}${store.name === "default" ? "" : ` -p ${store.name}`}\` tries again.`,
      );
    }
  }

  private async toReview(): Promise<Destination> {
    const { onto, pr, push } = this.settings;
    const { dryRun } = this.here;
    const { branch, destination } = await prepareBranch(this.store, "learn", {
      onto,
      pr: (pr || push) && !dryRun,
      dryRun,
    });
    this.branch = branch;
    return destination;
  }

  private async toRemote(report: LearnReport): Promise<Destination> {
    this.outbox = await Outbox.open(this.store, this.here.ref);
    report.branch = this.outbox.name;
    const { store } = this;
    const destination = await this.outbox.prepare(this.here.dryRun);
    const there = new Set(
      (await readHistory(store, destination.base ?? null)).changes.map(({ delta }) => delta?.id),
    );
    const { changes } = await readHistory(store, await resolveCommit(store.repo, this.here.ref));
    if (changes.some(({ delta }) => delta?.kind === "learn" && !there.has(delta.id)))
      store.warn(
        "Your branch has lessons from before that are not pushed. They count as learned, and only `git push` sends them.",
      );
    return destination;
  }
}

/** A replay gives new commits, and turns a lesson that another machine had into a vote. */
function noteLanded(report: LearnReport, changes: readonly Change[]): void {
  const landed = new Map(changes.map((change) => [change.delta?.source?.digest, change]));
  for (const result of report.trajectories.filter(({ commit }) => commit)) {
    const change = landed.get(result.source.digest);
    Object.assign(
      result,
      change
        ? { commit: change.commit, ops: change.ops }
        : { status: "known", commit: null, ops: [] },
    );
  }
}
