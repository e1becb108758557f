import { currentRef, isAncestor, resolveCommit } from "../git/refs.js";
import { git, gitFailure } from "../git/repository.js";
import { flushing, openObjectWriter } from "../git/write-objects.js";
import { unbroken } from "../stopping.js";
import { withLock } from "./lock.js";
import { finishInterruptedMove, moveBranch, runGitMoving } from "./move-branch.js";
import { ownFiles } from "./setup-files.js";
import type { Store } from "./store.js";

/** Brings the branch that is checked out up to a commit that was pushed. False if it cannot. */
export function fastForward(store: Store, ref: string, to: string): Promise<boolean> {
  const { repo, warn } = store;
  return withLock(repo, async () => {
    await finishInterruptedMove(repo);
    const from = await resolveCommit(repo, ref);
    if (from && (await isAncestor(repo, to, from))) return true;
    if (!from || (await currentRef(repo)) !== ref || !(await isAncestor(repo, from, to)))
      return false;
    const paths = await onlyOwnChanges(store, from, to);
    if (
      paths &&
      !(await git(repo, ["status", "--porcelain", "--untracked-files=all", "--", ...paths]))
    ) {
      const writeObject = flushing(await openObjectWriter(repo));
      return unbroken(() => moveBranch(repo, { ref, from, to, paths }, writeObject));
    }
    // Other people's work came along, or might clash with an edit. git stops at local changes.
    const args = ["merge", "--quiet", "--ff-only", "--no-autostash", to];
    const merged = await runGitMoving(repo, ref, args);
    if (merged.status !== 0)
      warn(
        `Your branch was not moved. Commit or stash your edits before you pull. ${gitFailure(args, merged).message}`,
      );
    return merged.status === 0;
  });
}

/** The files that differ, or null unless all are ace's own, and are plain files afterwards. */
async function onlyOwnChanges(store: Store, from: string, to: string): Promise<string[] | null> {
  const listing = await git(store.repo, ["diff-tree", "-r", "-z", "--no-renames", from, to]);
  const changes = [...listing.matchAll(/:(\d+ \d+) [^\0]+\0([^\0]+)\0/g)];
  const own = ownFiles(store);
  return changes.every(
    ([, modes = "", path = ""]) => /^(0{6}|100644) 100644$/.test(modes) && own.includes(path),
  )
    ? changes.map(([, , path = ""]) => path)
    : null;
}
