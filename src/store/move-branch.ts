import { existsSync, rmSync } from "node:fs";
import { AceError, isAceError } from "../errors.js";
import { readIfPresent, writeAtomically } from "../files.js";
import { freeAbandonedLocks } from "../git/abandoned-locks.js";
import { holdsIndexLock, lockIndex, unlockIndex } from "../git/index-file.js";
import { emptyTree, readFilesAt } from "../git/read-objects.js";
import {
  branchName,
  checkoutsOf,
  currentRef,
  moveRef,
  type RefMove,
  resolveCommit,
} from "../git/refs.js";
import { localPath, type Repository, refuseIfBusy } from "../git/repository.js";
import { flushing, openObjectWriter, type WriteObject } from "../git/write-objects.js";
import { unbroken } from "../stopping.js";
import type { FileChange } from "./beside.js";
import { CheckoutUpdate } from "./checkout.js";
import { TreeUpdate } from "./tree-update.js";

export interface BranchMove extends RefMove {
  /**
   * The files that differ, if all are ace's own, so that local changes can stay beside the new ones.
   * Without them any file may differ, and a local change that is in the way stops the move.
   */
  paths?: string[];
}

type Update = CheckoutUpdate | TreeUpdate;

interface Journal extends BranchMove {
  checkouts: Repository[];
}

/**
 * Moves a branch, and every checkout of it. Git's index lock is held throughout: a commit made
 * from the old index would undo the deltas. False if the branch moved first. Needs ace's lock.
 */
export async function moveBranch(
  repo: Repository,
  move: BranchMove,
  writeObject: WriteObject,
): Promise<boolean> {
  const checkouts = await checkoutsOf(repo, move.ref);
  if (checkouts.length === 0) return moveRef(repo, move);
  const journal: Journal = { ...move, checkouts };
  const updates = await updatesFor(repo, journal);
  writeAtomically(journalPath(repo), JSON.stringify(journal));
  let moved = false;
  try {
    for (const update of updates) {
      await lockIndex(update.repo);
      refuseIfBusy(update.repo);
      if ((await currentRef(update.repo)) !== move.ref) return false;
      await update.prepare(writeObject);
    }
    moved = await moveRef(repo, move);
  } finally {
    if (!moved) close(repo, updates);
  }
  if (moved) await finish(repo, move, updates);
  return moved;
}

export function hasUnfinishedMove(repo: Repository): boolean {
  return existsSync(journalPath(repo)) || holdsIndexLock(repo);
}

/** Finishes or forgets a move that was killed half-way. Needs ace's lock. */
export async function finishInterruptedMove(repo: Repository): Promise<void> {
  await freeAbandonedLocks(repo);
  const saved = readIfPresent(journalPath(repo));
  if (saved) await unbroken(() => resume(repo, JSON.parse(saved.toString())));
  // It may have been taken before there was a move to note.
  unlockIndex(repo);
}

async function resume(repo: Repository, journal: Journal): Promise<void> {
  const moved = (await resolveCommit(repo, journal.ref)) === journal.to;
  const checkouts = journal.checkouts.filter(
    ({ root, commonDir }) => commonDir === repo.commonDir && existsSync(root),
  );
  // The commit of a move that never happened may be gone.
  const updates = await updatesFor(repo, { ...journal, checkouts, ...(!moved && { paths: [] }) });
  for (const update of updates) {
    if (moved && (await currentRef(update.repo)) === journal.ref) {
      await lockIndex(update.repo);
      await update.resume(flushing(await openObjectWriter(repo)));
    } else update.discard();
  }
  await finish(repo, journal, updates).catch((error: unknown) => {
    if (!isAceError(error, "git-failed")) throw error;
    const lead = `An earlier ace was stopped while it moved ${branchName(journal.ref)}, and that could not be finished.`;
    throw new AceError("git-failed", `${lead} ${error.message}`, error.data);
  });
}

async function finish(
  repo: Repository,
  { ref, from, to, paths }: BranchMove,
  updates: readonly Update[],
): Promise<void> {
  try {
    for (const update of updates) await update.install();
  } catch (error) {
    // Git may never manage to write those files. After any other failure the journal stays, and
    // the next run finishes the job.
    if (!paths && isAceError(error, "git-failed")) {
      await moveRef(repo, { ref, from: to, to: from });
      close(repo, updates);
    }
    throw error;
  }
  close(repo, updates);
}

async function updatesFor(repo: Repository, { paths, ...move }: Journal): Promise<Update[]> {
  if (paths) {
    const changes = await changesIn(repo, move, paths);
    return move.checkouts.map((checkout) => new CheckoutUpdate(checkout, changes));
  }
  const trees = { from: move.from ?? (await emptyTree(repo)), to: move.to };
  return move.checkouts.map((checkout) => new TreeUpdate(checkout, trees));
}

function journalPath(repo: Repository): string {
  return localPath(repo, "journal.json");
}

function close(repo: Repository, updates: readonly Update[]): void {
  for (const update of updates) {
    update.discard();
    unlockIndex(update.repo);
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
