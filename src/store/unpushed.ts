import { git } from "../git/repository.js";
import type { Snapshot } from "./snapshot.js";
import type { Store } from "./store.js";

/**
 * The bullets that no remote has, as last fetched: they were never pushed, or have been purged.
 * With no remote this repository is the one that others clone, so there are none.
 */
export async function unpushedBullets(
  { repo }: Store,
  { tip, history }: Snapshot,
): Promise<Set<string>> {
  if (!tip || !(await git(repo, ["remote"]))) return new Set();
  const unpushed = new Set((await git(repo, ["rev-list", tip, "--not", "--remotes"])).split("\n"));
  const isLocal = new Map<string, boolean>();
  for (const { commit, ops } of history.changes)
    for (const { op, id } of ops)
      if (op === "add" && isLocal.get(id) !== false) isLocal.set(id, unpushed.has(commit));
  return new Set([...isLocal].flatMap(([id, local]) => (local ? [id] : [])));
}
