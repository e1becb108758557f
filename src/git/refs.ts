import { existsSync } from "node:fs";
import { join } from "node:path";
import { AceError } from "../errors.js";
import { unbroken } from "../system/safe-stop.js";
import { refLocks, runGitLocking } from "./abandoned-locks.js";
import { askGit, findRepository, git, gitFailure, type Repository } from "./repository.js";

/** The full name of the branch that is checked out, or `HEAD` when none is. */
export async function currentRef(repo: Repository): Promise<string> {
  return (await askGit(repo, ["symbolic-ref", "--quiet", "HEAD"])) ?? "HEAD";
}

export function branchName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, "");
}

export function resolveCommit(repo: Repository, revision: string): Promise<string | null> {
  return askGit(repo, [
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${revision}^{commit}`,
  ]);
}

/** For a revision that a person typed. */
export async function commitNamed(repo: Repository, revision: string): Promise<string> {
  const commit = await resolveCommit(repo, revision);
  if (commit) return commit;
  throw new AceError("not-found", `${revision} names no commit. Check it with \`git log\`.`);
}

export async function isAncestor(repo: Repository, older: string, newer: string): Promise<boolean> {
  return (await askGit(repo, ["merge-base", "--is-ancestor", older, newer])) !== null;
}

export interface RefMove {
  ref: string;
  /** Null for a ref that does not exist yet. */
  from: string | null;
  to: string;
}

const UPDATE_REF = ["-c", "core.filesRefLockTimeout=3000", "update-ref", "--no-deref", "-m", "ace"];

/** False when someone else moved the ref first. To move it to null is to delete it. */
export async function moveRef(
  repo: Repository,
  { ref, from, to }: Omit<RefMove, "to"> & { to: string | null },
): Promise<boolean> {
  const args = [...UPDATE_REF, ...(to ? [ref, to] : ["-d", ref]), from ?? ""];
  const result = await unbroken(() =>
    runGitLocking(repo, args, refLocks(repo, [ref, "HEAD"], !to)),
  );
  if (result.status === 0) return true;
  const now = await resolveCommit(repo, ref);
  if (now === from) throw gitFailure(args, result);
  // A signal can stop git after it has done the job.
  return now === to;
}

/** For a ref that only notes something, so that it does not matter what it held. */
export async function setRef(repo: Repository, ref: string, to: string | null): Promise<void> {
  const from = await resolveCommit(repo, ref);
  if (from !== to && !(await moveRef(repo, { ref, from, to }))) await setRef(repo, ref, to);
}

/** The work trees that have this ref checked out. */
export async function checkoutsOf(repo: Repository, ref: string): Promise<Repository[]> {
  const found = (await currentRef(repo)) === ref ? [repo] : [];
  if (ref === "HEAD" || !existsSync(join(repo.commonDir, "worktrees"))) return found;
  for (const entry of (await git(repo, ["worktree", "list", "--porcelain"])).split("\n\n")) {
    const lines = entry.split("\n");
    const folder = lines[0]?.slice("worktree ".length) ?? "";
    if (!lines.includes(`branch ${ref}`) || !existsSync(folder)) continue;
    const other = await findRepository(folder);
    if (other?.commonDir === repo.commonDir && other.gitDir !== repo.gitDir) found.push(other);
  }
  return found;
}
