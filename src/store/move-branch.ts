import { existsSync, rmSync } from "node:fs";
import { readIfPresent, writeAtomically } from "../files.js";
import { freeAbandonedLocks, refLocks, runGitLocking } from "../git/abandoned-locks.js";
import { holdsIndexLock, lockIndex, unlockIndex } from "../git/index-file.js";
import { readFilesAt } from "../git/read-objects.js";
import { checkoutsOf, currentRef, moveRef, type RefMove, resolveCommit } from "../git/refs.js";
import { localPath, outputOf, type Repository, refuseIfBusy } from "../git/repository.js";
import { flushing, openObjectWriter, type WriteObject } from "../git/write-objects.js";
import { unbroken } from "../stopping.js";
import type { ProgramResult } from "../subprocess.js";
import type { FileChange } from "./beside.js";
import { CheckoutUpdate } from "./checkout.js";

export interface BranchMove extends RefMove {
  /** The files that differ between the two commits. */
  paths: string[];
}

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
  const changes = await changesIn(repo, move);
  const updates = checkouts.map((checkout) => new CheckoutUpdate(checkout, changes));
  const journal: Journal = { ...move, checkouts };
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
  if (!moved) return false;
  // If this fails, the journal stays and the next run finishes the job.
  for (const update of updates) await update.install();
  close(repo, updates);
  return true;
}

/**
 * Moves a review branch onto other history, or deletes it if it holds nothing. Any file may differ
 * there, so a checkout of it is left to git, which stops at local changes rather than lose them.
 */
export async function resetBranch(
  repo: Repository,
  move: RefMove,
  isEmpty: boolean,
): Promise<boolean> {
  const [checkout] = await checkoutsOf(repo, move.ref);
  if (!checkout) return moveRef(repo, { ...move, to: isEmpty ? null : move.to });
  refuseIfBusy(checkout);
  if ((await resolveCommit(repo, move.ref)) !== move.from) return false;
  const args = ["reset", "--quiet", "--keep", move.to];
  outputOf(args, await runGitMoving(checkout, move.ref, args));
  return true;
}

/**
 * Has git itself move the branch that is checked out, with its files. Hooks are off: one that ran
 * ace would wait for the lock that this one holds.
 */
export function runGitMoving(
  repo: Repository,
  ref: string,
  args: readonly string[],
): Promise<ProgramResult> {
  return unbroken(() =>
    runGitLocking(
      repo,
      ["-c", "core.hooksPath=/dev/null", ...args],
      refLocks(repo, [ref, "HEAD", "ORIG_HEAD"]),
    ),
  );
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
  const changes = moved ? await changesIn(repo, journal) : [];
  const updates = journal.checkouts
    .filter(({ root, commonDir }) => commonDir === repo.commonDir && existsSync(root))
    .map((checkout) => new CheckoutUpdate(checkout, changes));
  for (const update of updates) {
    if (!moved || (await currentRef(update.repo)) !== journal.ref) continue;
    await lockIndex(update.repo);
    await update.resume(flushing(await openObjectWriter(repo)));
    await update.install();
  }
  close(repo, updates);
}

function journalPath(repo: Repository): string {
  return localPath(repo, "journal.json");
}

function close(repo: Repository, updates: readonly CheckoutUpdate[]): void {
  for (const update of updates) {
    update.discard();
    unlockIndex(update.repo);
  }
  rmSync(journalPath(repo), { force: true });
}

async function changesIn(repo: Repository, { from, to, paths }: BranchMove): Promise<FileChange[]> {
  const [before, after] = await Promise.all([
    readFilesAt(repo, from, paths),
    readFilesAt(repo, to, paths),
  ]);
  return paths.flatMap((path, at) => {
    const content = after[at];
    return content ? [{ path, before: before[at] ?? null, after: content }] : [];
  });
}
