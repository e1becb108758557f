import {
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AceError, isSystemError } from "../errors.js";
import { onExit } from "../system/exit-cleanup.js";
import { readIfPresent } from "../system/files.js";
import type { ProgramResult } from "../system/run-program.js";
import { isStopping } from "../system/safe-stop.js";
import { type GitOptions, git, outputOf, type Repository, runGitIn } from "./repository.js";

export interface IndexEntry {
  path: string;
  mode: string;
  oid: string;
  /** Outside a sparse checkout. */
  skipWorktree: boolean;
  assumeUnchanged: boolean;
}

const LOCK_MARK = "Held by ace. If no ace is running, any ace command that writes will free it.\n";
const LOCK_PATIENCE_MS = 10_000;

function indexPath(repo: Repository): string {
  return join(repo.gitDir, "index");
}

function lockPath(repo: Repository): string {
  return join(repo.gitDir, "index.lock");
}

/** A hard link is atomic and keeps the time stamp. Not every file system has them. */
function linkOrCopy(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch (error) {
    if (!isSystemError(error, "EPERM", "ENOTSUP", "ENOSYS", "EISDIR")) throw error;
    copyFileSync(from, to, constants.COPYFILE_EXCL);
    const { atime, mtime } = statSync(from);
    utimesSync(to, atime, mtime);
  }
}

/**
 * Takes Git's own lock, marked as ace's from its first instant, so that it is known after a kill.
 */
export async function lockIndex(repo: Repository): Promise<void> {
  if (holdsIndexLock(repo)) return;
  const marked = join(repo.gitDir, "ace-index-lock");
  rmSync(marked, { force: true });
  writeFileSync(marked, LOCK_MARK);
  try {
    for (
      const deadline = Date.now() + LOCK_PATIENCE_MS;
      Date.now() < deadline && !isStopping();
      await sleep(15)
    ) {
      try {
        return linkOrCopy(marked, lockPath(repo));
      } catch (error) {
        if (!isSystemError(error, "EEXIST")) throw error;
      }
    }
  } finally {
    rmSync(marked);
  }
  throw new AceError(
    "repository-busy",
    `Another git command holds ${lockPath(repo)}. Let it finish, or delete that file if none is running.`,
  );
}

export function holdsIndexLock(repo: Repository): boolean {
  return readIfPresent(lockPath(repo))?.toString() === LOCK_MARK;
}

export async function withIndexLock<Result>(
  repo: Repository,
  job: () => Promise<Result>,
): Promise<Result> {
  await lockIndex(repo);
  const forget = onExit(() => unlockIndex(repo));
  try {
    return await job();
  } finally {
    forget();
    unlockIndex(repo);
  }
}

export function unlockIndex(repo: Repository): void {
  if (holdsIndexLock(repo)) rmSync(lockPath(repo));
}

export async function readIndexEntries(
  repo: Repository,
  paths: readonly string[],
): Promise<IndexEntry[]> {
  const listing = await git(repo, ["ls-files", "--stage", "-v", "-z", "--", ...paths]);
  return [...listing.matchAll(/(\S) (\d+) (\w+) (\d)\t([^\0]*)\0/g)].map((match) => {
    const [, tag = "", mode = "", oid = "", stage, path = ""] = match;
    if (stage !== "0") {
      throw new AceError(
        "repository-busy",
        `${path} has an unresolved conflict. Resolve it first.`,
      );
    }
    return { path, mode, oid, skipWorktree: /s/i.test(tag), assumeUnchanged: /[a-z]/.test(tag) };
  });
}

export function copyIndex(repo: Repository, copy: string): void {
  for (const stale of [copy, `${copy}.lock`]) rmSync(stale, { force: true });
  if (existsSync(indexPath(repo))) linkOrCopy(indexPath(repo), copy);
}

/** Hooks are off: they expect the real index, and one that ran ace would wait for this one's lock. */
export function runOnCopy(
  repo: Repository,
  copy: string,
  args: readonly string[],
  options: Omit<GitOptions, "env"> = {},
): Promise<ProgramResult> {
  const env = { GIT_INDEX_FILE: copy };
  return runGitIn(repo.root, ["-c", "core.hooksPath=/dev/null", ...args], { ...options, env });
}

/**
 * Writes a copy of the index with these entries. Git does the writing, as it knows every variant.
 */
export async function writeIndexCopy(
  repo: Repository,
  copy: string,
  entries: readonly IndexEntry[],
): Promise<void> {
  copyIndex(repo, copy);
  const update = async (options: string[]): Promise<void> => {
    const args = ["update-index", ...options];
    outputOf(args, await runOnCopy(repo, copy, args));
  };
  await update([
    "--add",
    ...entries.flatMap(({ mode, oid, path }) => ["--cacheinfo", mode, oid, path]),
  ]);
  for (const { path, skipWorktree, assumeUnchanged } of entries) {
    if (skipWorktree) await update(["--skip-worktree", "--", path]);
    if (assumeUnchanged) await update(["--assume-unchanged", "--", path]);
  }
}

/**
 * The copy goes in at once: `git commit` reads the index before it asks for the lock, and would
 * commit the old one. Then sizes and times are recorded, so that plumbing sees no change either.
 */
export async function installIndex(repo: Repository, copy: string): Promise<void> {
  renameSync(copy, indexPath(repo));
  const fresh = `${copy}.fresh`;
  copyIndex(repo, fresh);
  // The index is right without this, so a failure here, as on a full disk, must not keep the lock.
  if (await refreshIndex(repo, fresh)) renameSync(fresh, indexPath(repo));
}

/** Without this, git may take a file that was only touched for a changed one. False if it fails. */
export async function refreshIndex(repo: Repository, copy: string): Promise<boolean> {
  const args = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"];
  return (await runOnCopy(repo, copy, args)).status === 0;
}
