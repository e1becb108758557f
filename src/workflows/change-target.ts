import type { Published } from "../branches/publish.js";
import { Replay } from "../branches/replay.js";
import { openReviewBranch } from "../branches/review-branch.js";
import { branchStatus } from "../branches/status.js";
import { inMemory, reviewBranch, type Target } from "../branches/target.js";
import { AceError, isAceError, isExpected, withRemedy } from "../errors.js";
import { resolveCommit } from "../git/refs.js";
import type { Change } from "../store/history.js";
import { readSnapshot } from "../store/snapshot.js";
import type { Store } from "../store/store.js";
import { hint, hintOptions } from "../system/hint.js";
import { existingBranches } from "./sync.js";

/** Where a person's own change goes. With none of these it is committed on the current branch. */
export interface ChangeOptions {
  dryRun?: boolean;
  /** Commit on the review branch, which starts from `onto` or the default branch. */
  review?: boolean;
  onto?: string;
  /** As `review`, and then push it and open or update its pull request. */
  pr?: boolean;
}

export interface Delivered {
  /** Where the change was committed. */
  branch: string;
  pullRequest: Published | null;
}

export function isProposed({ review, onto, pr }: ChangeOptions): boolean {
  return Boolean(review || onto || pr);
}

/** The review branch that lessons wait on too, so that a playbook has one pull request for both. */
export async function proposalTarget(
  store: Store,
  { dryRun, onto, pr }: ChangeOptions,
): Promise<Target> {
  if (!dryRun) return reviewBranch(store, {}, "learn", { onto, pr });
  // The change may be to a pending bullet, so a dry run starts with all that is pending.
  const branch = await openReviewBranch(store, "learn", { onto });
  const { left } = await branchStatus(store, branch, await resolveCommit(store.repo, branch.ref));
  const target = inMemory(store, await readSnapshot(store, branch.baseTip));
  await target.land((transaction) => new Replay(transaction).all(left));
  return { ...target, name: branch.name };
}

/**
 * Pushes, if that was asked for. A push may replay the branch, so `commits` come back as they are
 * now: null for one that was left with nothing to do.
 */
export async function deliver(
  store: Store,
  target: Target,
  commits: readonly (string | null)[],
  { pr, dryRun }: ChangeOptions,
): Promise<Delivered & { commits: (string | null)[] }> {
  const branch = target.name;
  if (!pr || dryRun) {
    await target.publish();
    return { branch, pullRequest: null, commits: [...commits] };
  }
  const changes = async (): Promise<Change[]> => (await target.read()).history.changes;
  const deltaIn = new Map((await changes()).map(({ commit, delta }) => [commit, delta?.id]));
  const pullRequest = await publishOrExplain(store, target);
  const commitOf = new Map(
    (await changes()).flatMap(({ commit, delta }) => (delta ? [[delta.id, commit] as const] : [])),
  );
  const now = commits.map((commit) => commit && (commitOf.get(deltaIn.get(commit) ?? "") ?? null));
  return { branch, pullRequest, commits: now };
}

/** To run the command again would cast a vote twice, so the error says what to run instead. */
async function publishOrExplain(store: Store, target: Target): Promise<Published | null> {
  try {
    return (await target.publish()).pullRequest;
  } catch (error) {
    if (!isExpected(error)) throw error;
    const safe = `The change is safe on ${target.name}. ${hint("sync --pr", hintOptions(store))} tries again.`;
    const code = error instanceof AceError ? error.code : "git-failed";
    throw new AceError(code, `${withRemedy(error)}\n${safe}`, { branch: target.name });
  }
}

/**
 * For a command that did not find `what` on the current branch: the error to give in its place if
 * the review branch has it.
 */
export async function onlyPending(
  store: Store,
  what: string,
  isIt: (change: Pick<Change, "commit" | "delta" | "ops">) => boolean,
): Promise<AceError | null> {
  try {
    const branch = (await existingBranches(store, {})).find(({ kind }) => kind === "learn");
    if (!branch) return null;
    const { left } = await branchStatus(store, branch, await resolveCommit(store.repo, branch.ref));
    if (!left.some(isIt)) return null;
    const decide = hint("review", hintOptions(store, { pr: branch.remoteTip !== null }));
    return new AceError(
      "not-found",
      `${what} is only pending, on ${branch.name}. Add --review to change it there, or --pr to update the pull request too. ${decide} accepts or rejects it.`,
      { branch: branch.name },
    );
  } catch (error) {
    // A review branch that ace cannot use has nothing to add to the caller's own error.
    if (isAceError(error, "repository-busy") || isAceError(error, "not-found")) return null;
    throw error;
  }
}
