import { AceError } from "../errors.js";
import { readLog } from "../git/log.js";
import { branchName, isAncestor, moveRef, resolveCommit, setRef } from "../git/refs.js";
import { askRemote, fetchBranches, push, requireRemote, trackingRef } from "../git/remote.js";
import { git, readSetting } from "../git/repository.js";
import type { Op } from "../playbook/delta.js";
import { opsIn } from "../playbook/ops.js";
import { fastForward } from "../store/fast-forward.js";
import { type Destination, land, type StartPoint } from "../store/land.js";
import { withLock } from "../store/lock.js";
import { rejectionsIn } from "../store/rejections.js";
import { snapshotAt } from "../store/snapshot.js";
import type { Store } from "../store/store.js";
import { shortHash } from "../text/hash.js";
import { deltasOf, type Pending } from "./pending.js";
import { untilPushed } from "./push-race.js";
import { Replay } from "./replay.js";
import { reviewBranchName } from "./review-branch.js";

export interface Pushed {
  /** Such as `origin/main`. */
  to: string;
  tip: string;
  /** How many commits this push added. */
  commits: number;
  /** All that those commits made public, which earlier runs may have learned. */
  ops: Op[];
  /** Whether the branch in this clone has them too. If not, `git pull` brings them. */
  upToDate: boolean;
}

/**
 * Holds deltas on their way to a remote's branch, on a ref of its own that stands on that branch.
 * So none of the user's commits goes out with them, and the local branch is never rewritten.
 */
export class Outbox {
  readonly name: string;
  readonly ref: string;
  /** Marks where its own commits begin, even if the remote's branch has been rewritten since. */
  private readonly baseRef: string;

  private constructor(
    private readonly store: Store,
    private readonly localRef: string,
    private readonly remote: string,
    private readonly branch: string,
  ) {
    this.name = `${remote}/${branch}`;
    const key = shortHash(store.path, this.name);
    [this.ref, this.baseRef] = [`refs/ace/outbox/${key}`, `refs/ace/outbox-base/${key}`];
  }

  /** For the branch of the same name on the remote, as with `git push`. */
  static async open(store: Store, localRef: string): Promise<Outbox> {
    if (localRef === "HEAD")
      throw new AceError(
        "not-found",
        "No branch is checked out, so --push has none to go to. Switch to one, or add --review.",
      );
    const branch = branchName(localRef);
    const settings = [
      `branch.${branch}.pushRemote`,
      "remote.pushDefault",
      `branch.${branch}.remote`,
    ];
    const named = await Promise.all(settings.map((name) => readSetting(store.repo, name)));
    const remote = named.find((name) => name && name !== ".") ?? (await requireRemote(store.repo));
    return new Outbox(store, localRef, remote, branch);
  }

  async holdsDeltas(): Promise<boolean> {
    return (await resolveCommit(this.store.repo, this.ref)) !== null;
  }

  /** Fetches first, so that no model is paid for a log that another machine has learned. */
  async prepare(dryRun?: boolean): Promise<Destination> {
    const known =
      dryRun && (await resolveCommit(this.store.repo, trackingRef(this.remote, this.branch)));
    if (dryRun)
      return {
        ref: this.ref,
        base: known || (await resolveCommit(this.store.repo, this.localRef)) || undefined,
        dryRun,
      };
    const base = await this.fetch();
    await this.standOn(base);
    return { ref: this.ref, base };
  }

  async send(): Promise<Pushed> {
    const { repo } = this.store;
    const { base, tip, ops } = await untilPushed(async () => {
      const base = await this.fetch();
      const tip = await this.standOn(base);
      const ops = opsIn(await this.deltasBetween(tip, [base]));
      await this.store.beforePush?.(this.name, ops);
      const isSent =
        tip === base ||
        (await push(repo, this.remote, { branch: this.branch, commit: tip })) !== null;
      return isSent ? { base, tip, ops } : null;
    });
    // If another run has added to it meanwhile, that one sends the rest.
    if (tip !== base)
      await withLock(repo, () => moveRef(repo, { ref: this.ref, from: tip, to: null }));
    const commits = Number(await git(repo, ["rev-list", "--count", tip, `^${base}`]));
    return {
      to: this.name,
      tip,
      commits,
      ops,
      upToDate: await fastForward(this.store, this.localRef, tip),
    };
  }

  private async fetch(): Promise<string> {
    const { repo } = this.store;
    const state = await askRemote(repo, this.remote);
    if (!state.branches.has(this.branch))
      throw new AceError(
        "not-found",
        `${this.remote} has no branch ${this.branch}. Push it first, or add --review.`,
      );
    await fetchBranches(repo, this.remote, [this.branch], state);
    return (await resolveCommit(repo, trackingRef(this.remote, this.branch))) as string;
  }

  /** Replays what it holds on `base`, and gives its tip, which is `base` if nothing is left. */
  private async standOn(base: string): Promise<string> {
    const { repo } = this.store;
    let pending: Pending[] = [];
    const restart = async (tip: string | null): Promise<StartPoint> => {
      const earlier = await resolveCommit(repo, this.baseRef);
      const isRewritten = earlier !== null && !(await isAncestor(repo, earlier, base));
      const held = tip ? await this.deltasBetween(tip, [base, earlier ?? base]) : [];
      const wanted = held.length > 0 ? await this.stillWanted(held) : held;
      const stays =
        tip !== null && !isRewritten && wanted === held && (await isAncestor(repo, base, tip));
      pending = stays ? [] : wanted;
      return { start: stays ? tip : base, base };
    };
    const tip = await land(this.store, { ref: this.ref, restart }, async (transaction) => {
      if (pending.length > 0) await new Replay(transaction).all(pending);
      return transaction.tip ?? base;
    });
    await withLock(repo, () => setRef(repo, this.baseRef, base));
    return tip;
  }

  /**
   * After a failed push, the user may have learned the same log on a branch, or rejected its lesson.
   * Gives `held` itself if they have done neither.
   */
  private async stillWanted(held: Pending[]): Promise<Pending[]> {
    const { store } = this;
    const refs = [this.localRef, `refs/heads/${reviewBranchName(store, "learn")}`];
    const [taken, rejected] = [new Set<string | undefined>(), new Set<string>()];
    for (const ref of refs) {
      const snapshot = await snapshotAt(store, ref);
      for (const { delta } of snapshot.history.changes) taken.add(delta?.id);
      for (const { id } of rejectionsIn(snapshot)) rejected.add(id);
    }
    const isUnwanted = ({ op, id }: Op): boolean => op === "add" && rejected.has(id);
    if (!held.some(({ key, ops }) => taken.has(key) || ops.some(isUnwanted))) return held;
    return held
      .filter(({ key }) => !taken.has(key))
      .map((each) => ({ ...each, ops: each.ops.filter((op) => !isUnwanted(op)) }));
  }

  /** Nobody edits this ref by hand, so its trailers tell all. */
  private async deltasBetween(tip: string, excluded: readonly string[]): Promise<Pending[]> {
    const commits = await readLog(this.store.repo, [tip, ...excluded.map((oid) => `^${oid}`)]);
    return commits.flatMap((commit) => deltasOf(this.store, commit));
  }
}
