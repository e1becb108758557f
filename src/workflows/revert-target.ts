import { deltasOf } from "../branches/pending.js";
import { readCommits } from "../git/log.js";
import { resolveCommit } from "../git/refs.js";
import { git } from "../git/repository.js";
import type { Op } from "../playbook/delta.js";
import { invertOps, rejectOp, withEarlierTexts } from "../playbook/invert.js";
import { opsIn } from "../playbook/ops.js";
import type { Change } from "../store/history.js";
import type { Store } from "../store/store.js";
import type { Transaction } from "../store/transaction.js";

/** A bullet's id, a commit or a delta's id; or a log's name or source id. */
export type RevertTarget = { target: string } | { source: string };

export interface Undo {
  /** The change that it comes from, if history has it. */
  change: Change | undefined;
  ops: Op[];
}

/** The commits that a target stands for, and the deltas in them. */
export interface NamedCommits {
  commits: string[];
  deltas: string[];
}

export async function commitsNamed(store: Store, what: RevertTarget): Promise<NamedCommits> {
  const { repo } = store;
  const commit = "target" in what ? await resolveCommit(repo, what.target) : null;
  if (!commit) return { commits: [], deltas: [] };
  // A merge commit stands for all that it brought in.
  if (await resolveCommit(repo, `${commit}^2`)) {
    const brought = await git(repo, ["rev-list", `${commit}^..${commit}`]);
    return { commits: brought.split("\n"), deltas: [] };
  }
  const deltas = (await readCommits(repo, [commit])).flatMap((each) => deltasOf(store, each));
  return { commits: [commit], deltas: deltas.map(({ key }) => key) };
}

/** Null if the branch has nothing by that name. */
export function undoTarget(
  { base, draft, rejected }: Transaction,
  target: string,
  { commits, deltas }: NamedCommits,
): Undo[] | null {
  const { changes } = base.history;
  const added = changes.findLast(({ ops }) =>
    ops.some(({ op, id }) => op === "add" && id === target),
  );
  const bullet = draft.get(target);
  if (bullet) return [{ change: added, ops: [rejectOp(bullet)] }];
  const entry = rejected.draft.get(target);
  const gone = changes
    .flatMap(({ ops }) =>
      ops.flatMap((op) => (op.op === "merge" ? op.bullets : op.op === "remove" ? [op.bullet] : [])),
    )
    .findLast(({ id }) => id === target);
  // After a squash, only the rejected file may know the bullet.
  const known = gone ?? (entry && { ...entry, flags: [] });
  if (known) return [{ change: added, ops: [rejectOp(known)] }];
  const named = changes.filter(
    (change) => commits.includes(change.commit) || change.delta?.id === target,
  );
  if (named.length > 0) return undoAll(named, changes);
  // A replay, a rebase or a squash has since given the commit's deltas another commit.
  const moved = changes.filter(({ delta }) => delta && deltas.includes(delta.id));
  return moved.length > 0 ? undoAll(moved, changes) : null;
}

export function undoAll(targets: readonly Change[], history: readonly Change[]): Undo[] {
  // Adding and removing can be done twice with no harm. Taking back a vote cannot.
  const votesAreUndone = (change: Change): boolean =>
    history.some((later) => {
      const undoesIt =
        later.revertsCommit === change.commit ||
        isRebasedRevert(later, change, history) ||
        (later.delta?.reverts === idOf(change) && later.ops.some(({ op }) => op === "vote"));
      return undoesIt && !votesAreUndone(later);
    });
  return targets.toReversed().map((change) => ({
    change,
    ops: invertOps(
      withEarlierTexts(change.ops, () => opsIn(history.slice(0, history.indexOf(change)))),
    ).filter(({ op }) => op !== "vote" || !votesAreUndone(change)),
  }));
}

/** After a rebase, `git revert`'s message names a commit that is gone. Its subject still tells. */
function isRebasedRevert(later: Change, change: Change, history: readonly Change[]): boolean {
  const isOrphan =
    later.revertsCommit !== undefined &&
    !history.some(({ commit }) => commit === later.revertsCommit);
  const isItsRevert = isOrphan && later.subject === `Revert "${change.subject}"`;
  return (
    isItsRevert &&
    history.slice(0, history.indexOf(later)).findLast(({ subject }) => subject === change.subject)
      ?.commit === change.commit
  );
}

export function idOf({ delta, commit }: Change): string {
  return delta?.id ?? commit.slice(0, 12);
}
