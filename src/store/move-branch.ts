import { existsSync, mkdirSync, rmSync } from "node:fs";
import { isAceError, withLead } from "../errors.js";
import { freeAbandonedLocks } from "../git/abandoned-locks.js";
import { holdsIndexLock, lockIndex, unlockIndex } from "../git/index-file.js";
import { readLog } from "../git/log.js";
import { emptyTree, readFilesAt } from "../git/read-objects.js";
import {
  branchName,
  checkoutsOf,
  currentRef,
  isAncestor,
  moveRef,
  type RefMove,
  resolveCommit,
} from "../git/refs.js";
import { type Repository, refuseIfBusy } from "../git/repository.js";
import { flushing, openObjectWriter, type WriteObject } from "../git/write-objects.js";
import { readIfPresent, writeAtomically } from "../system/files.js";
import { unbroken } from "../system/safe-stop.js";
import type { FileChange } from "./beside.js";
import { CheckoutUpdate, preparedFolder } from "./checkout.js";
import { journalPath, noteStaleCommit } from "./stale-commits.js";
import type { Store } from "./store.js";
import { TreeUpdate } from "./tree-update.js";

export interface BranchMove extends RefMove {
  /**
   * The files that differ, if all are ace's own, so that local changes can stay beside the new ones.
   * Without them any file may differ, and a local change that is in the way stops the move.
   */
  paths?: string[];
}

type Update = CheckoutUpdate | TreeUpdate;

/**
 * Moves a branch, and every checkout of it. Git's index lock is held throughout: a commit made
 * from the old index would undo the deltas. False if the branch moved first. Needs ace's lock.
 */
export async function moveBranch(
  store: Store,
  move: BranchMove,
  writeObject: WriteObject,
): Promise<boolean> {
  const { repo } = store;
  const checkouts = await checkoutsOf(repo, move.ref);
  if (checkouts.length === 0) return moveRef(repo, move);
  const updates = await updatesFor(store, move, checkouts);
  writeAtomically(journalPath(repo), JSON.stringify(move));
  let moved = false;
  try {
    for (const update of updates) {
      await lockIndex(update.repo);
      refuseIfBusy(update.repo);
      if ((await currentRef(update.repo)) !== move.ref) return false;
      discardPrepared(update.repo);
      mkdirSync(preparedFolder(update.repo));
      await update.prepare(writeObject);
    }
    moved = await moveRef(repo, move);
  } finally {
    if (!moved) close(repo, checkouts);
  }
  if (moved) await finish(repo, move, updates);
  return moved;
}

export function hasUnfinishedMove(repo: Repository): boolean {
  return existsSync(journalPath(repo)) || holdsIndexLock(repo);
}

/** Finishes or forgets a move that was killed half-way. Needs ace's lock. */
export async function finishInterruptedMove(store: Store): Promise<void> {
  const { repo } = store;
  await freeAbandonedLocks(repo);
  const saved = readIfPresent(journalPath(repo));
  if (saved) await unbroken(() => resume(store, JSON.parse(saved.toString())));
  // It may have been taken before there was a move to note.
  unlockIndex(repo);
}

async function resume(store: Store, move: BranchMove): Promise<void> {
  const { repo } = store;
  // They are looked up again, since the folder may have been renamed, or mounted somewhere else.
  const checkouts = await checkoutsOf(repo, move.ref);
  if (!(await isStillWanted(repo, move))) {
    await noteStaleCommit(repo, move);
    return close(repo, checkouts);
  }
  const updates = await updatesFor(store, move, checkouts);
  for (const update of updates) {
    await lockIndex(update.repo);
    await update.resume(flushing(await openObjectWriter(repo)));
  }
  try {
    await finish(repo, move, updates);
  } catch (error) {
    if (!isAceError(error, "git-failed")) throw error;
    throw withLead(
      `An earlier ace was stopped while it moved ${branchName(move.ref)}, and that could not be finished.`,
      error,
    );
  }
}

/** Whether the branch has the move's files. `git commit PATH` can add to it, and leave them stale. */
async function isStillWanted(repo: Repository, { ref, to, paths }: BranchMove): Promise<boolean> {
  const tip = await resolveCommit(repo, ref);
  if (tip === to) return true;
  if (!tip || !paths || !(await resolveCommit(repo, to))) return false;
  return (
    (await isAncestor(repo, to, tip)) && (await readLog(repo, [tip, `^${to}`], paths)).length === 0
  );
}

async function finish(
  repo: Repository,
  { ref, from, to, paths }: BranchMove,
  updates: readonly Update[],
): Promise<void> {
  const checkouts = updates.map((update) => update.repo);
  try {
    for (const update of updates) await update.install();
  } catch (error) {
    // Git may never manage to write those files. After any other failure the journal stays, and
    // the next run finishes the job.
    if (!paths && isAceError(error, "git-failed")) {
      await moveRef(repo, { ref, from: to, to: from });
      close(repo, checkouts);
    }
    throw error;
  }
  close(repo, checkouts);
}

async function updatesFor(
  { repo, warn }: Store,
  move: BranchMove,
  checkouts: readonly Repository[],
): Promise<Update[]> {
  if (move.paths) {
    const changes = await changesIn(repo, move, move.paths);
    return checkouts.map((checkout) => new CheckoutUpdate(checkout, changes, warn));
  }
  const trees = { from: move.from ?? (await emptyTree(repo)), to: move.to };
  return checkouts.map((checkout) => new TreeUpdate(checkout, trees, warn));
}

function discardPrepared(checkout: Repository): void {
  rmSync(preparedFolder(checkout), { recursive: true, force: true });
}

function close(repo: Repository, checkouts: readonly Repository[]): void {
  for (const checkout of checkouts) {
    discardPrepared(checkout);
    unlockIndex(checkout);
  }
  rmSync(journalPath(repo), { force: true });
}

async function changesIn(
  repo: Repository,
  { from, to }: RefMove,
  paths: readonly string[],
): Promise<FileChange[]> {
  const [before, after] = await Promise.all([
    readFilesAt(repo, from, paths),
    readFilesAt(repo, to, paths),
  ]);
  return paths.flatMap((path, at) => {
    const content = after[at];
    return content ? [{ path, before: before[at] ?? null, after: content }] : [];
  });
}
