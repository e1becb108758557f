import { setTimeout as sleep } from "node:timers/promises";
import { AceError } from "../errors.js";
import type { ProgramResult } from "../system/run-program.js";
import { refLocks, runGitLocking } from "./abandoned-locks.js";
import { resolveCommit, setRef } from "./refs.js";
import {
  askGit,
  git,
  gitFailure,
  isShallow,
  outputOf,
  type Repository,
  readSetting,
} from "./repository.js";

/** `origin`, or the only remote there is. */
export async function findRemote(repo: Repository): Promise<string | null> {
  const names = (await git(repo, ["remote"])).split("\n").filter(Boolean);
  if (names.includes("origin")) return "origin";
  return names.length === 1 ? (names[0] ?? null) : null;
}

export async function requireRemote(repo: Repository): Promise<string> {
  const remote = await findRemote(repo);
  if (remote) return remote;
  throw new AceError(
    "not-found",
    "There is no remote named origin to push to. Add one with `git remote add origin URL`.",
  );
}

export function trackingRef(remote: string, branch: string): string {
  return `refs/remotes/${remote}/${branch}`;
}

/** The remote's, as far as this clone knows it, or else the one with a usual name. */
export async function findDefaultBranch(
  repo: Repository,
  remote: string | null,
): Promise<string | null> {
  const head =
    remote && (await askGit(repo, ["symbolic-ref", "--quiet", trackingRef(remote, "HEAD")]));
  if (remote && head) return head.slice(trackingRef(remote, "").length);
  for (const name of [await readSetting(repo, "init.defaultBranch"), "main", "master", "trunk"]) {
    if (!name) continue;
    for (const ref of [`refs/heads/${name}`, ...(remote ? [trackingRef(remote, name)] : [])]) {
      if (await resolveCommit(repo, ref)) return name;
    }
  }
  return null;
}

export interface RemoteState {
  branches: Set<string>;
  defaultBranch: string | null;
}

export async function askRemote(repo: Repository, remote: string): Promise<RemoteState> {
  const listing = await git(repo, ["ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*"]);
  const branches = new Set(
    [...listing.matchAll(/^\w+\trefs\/heads\/(.+)$/gm)].map((match) => match[1] ?? ""),
  );
  const head = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1];
  return { branches, defaultBranch: head && branches.has(head) ? head : null };
}

/**
 * Brings these branches' tracking refs up to date, which deletes those that the remote has lost.
 */
export async function fetchBranches(
  repo: Repository,
  remote: string,
  wanted: readonly string[],
  { branches }: RemoteState,
): Promise<void> {
  for (const name of wanted.filter((each) => !branches.has(each)))
    await setRef(repo, trackingRef(remote, name), null);
  const names = wanted.filter((name) => branches.has(name));
  if (names.length === 0) return;
  const refs = names.map((name) => trackingRef(remote, name));
  const args = [
    ...["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"],
    // Without history there is no telling which commits of a branch are its own.
    ...(isShallow(repo) ? ["--unshallow"] : []),
    ...["--", remote, ...names.map((name, at) => `+refs/heads/${name}:${refs[at]}`)],
  ];
  outputOf(args, await runPastLocks(repo, args, refLocks(repo, refs)));
}

const MOST_LOCKED = 4;
const LOCKED = /cannot lock ref|failed to update ref|unable to update local ref/;
const LOST_RACE =
  /stale info|fetch first|non-fast-forward|but expected|incorrect old value|reference already exists/;

/** Another fetch or push holds a ref's lock for a moment. One that stays is a fault, and no race. */
async function runPastLocks(
  repo: Repository,
  args: readonly string[],
  locks: readonly string[],
  isFinal?: RegExp,
): Promise<ProgramResult> {
  for (let tries = 1; ; tries++) {
    const result = await runGitLocking(repo, args, locks);
    const said = result.stdout + result.stderr;
    if (result.status === 0 || tries > MOST_LOCKED || !LOCKED.test(said) || isFinal?.test(said))
      return result;
    await sleep(200 * tries);
  }
}

export interface Push {
  branch: string;
  /** Null deletes the branch. */
  commit: string | null;
  /**
   * To rewrite the branch: where it must still be, or null if it must not exist. Without this, the
   * push can only add to it.
   */
  expected?: string | null;
  options?: readonly string[];
}

/** Gives what the remote said, or null if someone else pushed first. */
export async function push(
  repo: Repository,
  remote: string,
  { branch, commit, expected, options = [] }: Push,
): Promise<string | null> {
  const ref = `refs/heads/${branch}`;
  const args = [
    ...["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"],
    ...(expected === undefined ? [] : [`--force-with-lease=${ref}:${expected ?? ""}`]),
    ...options.map((option) => `--push-option=${option}`),
    ...["--", remote, `${commit ?? ""}:${ref}`],
  ];
  const tracking = trackingRef(remote, branch);
  const result = await runPastLocks(repo, args, refLocks(repo, [tracking], !commit), LOST_RACE);
  if (result.status !== 0) {
    if (LOST_RACE.test(result.stdout + result.stderr)) return null;
    throw gitFailure(args, result);
  }
  // A single-branch clone would not note this by itself.
  await setRef(repo, tracking, commit);
  return result.stderr;
}
