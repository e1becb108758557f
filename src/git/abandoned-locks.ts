import { mkdirSync, rmSync, type Stats, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onExit } from "../system/exit-cleanup.js";
import { isAbandoned, ownedName } from "../system/file-owner.js";
import { listIfPresent, readIfPresent } from "../system/files.js";
import type { ProgramResult } from "../system/run-program.js";
import { localPath, type Repository, runGitIn } from "./repository.js";

const NOTES = "git-locks";
// A git that has outlived its ace may not have reached its locks yet.
const START_MS = 1000;
// A live git holds these locks for a moment. One that stays this long has no owner.
const HELD_MS = 3000;
// A lock that was taken later than this after the command began is someone else's.
const TAKEN_WITHIN_MS = 60_000;

/** The locks that git takes to move these refs, or with `deleting` to delete them. */
export function refLocks(repo: Repository, refs: readonly string[], deleting = false): string[] {
  return [
    ...refs.map((ref) =>
      join(ref.startsWith("refs/") ? repo.commonDir : repo.gitDir, `${ref}.lock`),
    ),
    ...[
      "reftable/tables.list.lock",
      ...(deleting ? ["packed-refs.lock", "packed-refs.new"] : []),
    ].map((name) => join(repo.commonDir, name)),
  ];
}

/**
 * A git that is killed leaves its locks for ever. So they are noted first, and the next ace can
 * tell them from the locks of the user's own commands.
 */
export async function runGitLocking(
  repo: Repository,
  args: readonly string[],
  locks: readonly string[],
): Promise<ProgramResult> {
  await freeAbandonedLocks(repo);
  const note = localPath(repo, NOTES, ownedName());
  mkdirSync(dirname(note), { recursive: true });
  writeFileSync(note, locks.map((lock) => `${relative(repo.commonDir, lock)}\n`).join(""));
  const remove = (): void => rmSync(note, { force: true });
  const forget = onExit(remove);
  const result = await runGitIn(repo.root, args).finally(forget);
  // After any other signal, git tidies up by itself.
  if (result.signal !== "SIGKILL") remove();
  return result;
}

/** Also waits for a git that has outlived its ace, so that the refs are still once it returns. */
export async function freeAbandonedLocks(repo: Repository): Promise<void> {
  for (const name of listIfPresent(localPath(repo, NOTES))) {
    const note = localPath(repo, NOTES, name);
    const began = statIfPresent(note)?.mtimeMs;
    if (began === undefined || !isAbandoned(note)) continue;
    await sleep(Math.min(START_MS, Math.max(0, began + START_MS - Date.now())));
    const locks =
      readIfPresent(note)
        ?.toString()
        .match(/.+(?=\n)/g) ?? [];
    await Promise.all(locks.map((lock) => freeIfStill(resolve(repo.commonDir, lock), began)));
    rmSync(note, { force: true });
  }
}

async function freeIfStill(lock: string, began: number): Promise<void> {
  const found = statIfPresent(lock);
  if (!found || found.mtimeMs < began || found.mtimeMs > began + TAKEN_WITHIN_MS) return;
  const giveUp = Math.min(Date.now(), found.mtimeMs) + HELD_MS;
  for (; statIfPresent(lock)?.mtimeMs === found.mtimeMs; await sleep(20))
    if (Date.now() > giveUp) return rmSync(lock, { force: true });
}

function statIfPresent(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}
