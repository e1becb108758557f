import {
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AceError, isSystemError } from "../errors.js";
import { localPath, type Repository } from "../git/repository.js";
import { onExit } from "../system/exit-cleanup.js";
import { isAbandoned, ownedName } from "../system/file-owner.js";
import { listIfPresent } from "../system/files.js";

const HEARTBEAT_MS = 5_000;
const PATIENCE_MS = 600_000;

/**
 * The lock is a folder with one file, named for its owner. Taking over deletes that one name, so
 * two processes that both find the owner dead cannot delete each other's new lock.
 */
export async function withLock<T>(
  repo: Repository,
  job: () => Promise<T>,
  name = "lock",
): Promise<T> {
  const lock = localPath(repo, name);
  const owner = ownedName();
  for (const deadline = Date.now() + PATIENCE_MS; !tryLock(lock, owner); ) {
    const [holder] = listIfPresent(lock);
    if (holder === undefined || isAbandoned(join(lock, holder))) release(lock, holder);
    if (Date.now() > deadline) {
      throw new AceError(
        "repository-busy",
        `Another ace has held ${lock} for ten minutes. Stop it first.`,
      );
    }
    await sleep(10 + Math.random() * 30);
  }
  const heartbeat = setInterval(() => beat(join(lock, owner)), HEARTBEAT_MS);
  const forget = onExit(() => release(lock, owner));
  try {
    return await job();
  } finally {
    clearInterval(heartbeat);
    forget();
    release(lock, owner);
  }
}

export function isLockAbandoned(repo: Repository): boolean {
  const lock = localPath(repo, "lock");
  return listIfPresent(lock).some((holder) => isAbandoned(join(lock, holder)));
}

function tryLock(lock: string, owner: string): boolean {
  if (listIfPresent(lock).length > 0) return false;
  const candidate = `${lock}-${owner}`;
  mkdirSync(candidate, { recursive: true });
  try {
    writeFileSync(join(candidate, owner), "");
    renameSync(candidate, lock);
    return true;
  } catch (error) {
    // Windows says EPERM where others say that the folder is taken.
    const taken = ["ENOTEMPTY", "EEXIST", ...(process.platform === "win32" ? ["EPERM"] : [])];
    if (isSystemError(error, ...taken)) return false;
    throw error;
  } finally {
    rmSync(candidate, { recursive: true, force: true });
  }
}

function beat(file: string): void {
  if (statSync(file, { throwIfNoEntry: false })) utimesSync(file, new Date(), new Date());
}

function release(lock: string, holder: string | undefined): void {
  if (holder) rmSync(join(lock, holder), { force: true });
  try {
    rmdirSync(lock);
  } catch (error) {
    // The next owner is already in, or another waiter tidied up.
    if (!isSystemError(error, "ENOTEMPTY", "EEXIST", "ENOENT")) throw error;
  }
}
