import { isAceError } from "../errors.js";
import { changesBetween } from "../git/read-objects.js";
import { currentRef, isAncestor, resolveCommit } from "../git/refs.js";
import { git, readSetting } from "../git/repository.js";
import { flushing, openObjectWriter } from "../git/write-objects.js";
import { unbroken } from "../system/safe-stop.js";
import { withLock } from "./lock.js";
import { finishInterruptedMove, moveBranch } from "./move-branch.js";
import { ownFiles } from "./setup-files.js";
import type { Store } from "./store.js";
import { refreshUncommittedBlocks } from "./work-tree-blocks.js";

const PLAIN_FILE = "100644";

/** Brings the branch that is checked out up to a commit that was pushed. False if it cannot. */
export function fastForward(store: Store, ref: string, to: string): Promise<boolean> {
  const { repo, warn } = store;
  return withLock(repo, async () => {
    await finishInterruptedMove(store);
    const from = await resolveCommit(repo, ref);
    if (from && (await isAncestor(repo, to, from))) return true;
    if (!from || (await currentRef(repo)) !== ref || !(await isAncestor(repo, from, to)))
      return false;
    const move = { ref, from, to, paths: await untouchedOwnChanges(store, from, to) };
    // Someone who has git check signatures takes other people's work only through `git pull`.
    if (!move.paths && (await readSetting(repo, "merge.verifySignatures", "bool")) === "true")
      return false;
    const writeObject = flushing(await openObjectWriter(repo));
    try {
      const moved = await unbroken(() => moveBranch(store, move, writeObject));
      if (moved) await refreshUncommittedBlocks(store);
      return moved;
    } catch (error) {
      const isRefusal = isAceError(error, "git-failed") || isAceError(error, "repository-busy");
      if (!isRefusal || (await resolveCommit(repo, ref)) === to) throw error;
      warn(`Your branch was not moved. ${error.message}`);
      return false;
    }
  });
}

/**
 * The files that differ, if all are plain files of ace's own. One that has an edit in hand does not
 * count, since the edit could hide a teammate's change.
 */
async function untouchedOwnChanges(
  store: Store,
  from: string,
  to: string,
): Promise<string[] | undefined> {
  const changes = await changesBetween(store.repo, from, to);
  const own = ownFiles(store);
  const areOwn = changes.every(
    ({ path, before, after }) =>
      own.includes(path) && [before ?? after, after].every((entry) => entry?.mode === PLAIN_FILE),
  );
  const paths = changes.map(({ path }) => path);
  const status = ["status", "--porcelain", "--untracked-files=all", "--", ...paths];
  return areOwn && !(await git(store.repo, status)) ? paths : undefined;
}
