import { objectIds } from "../git/read-objects.js";
import { isAncestor } from "../git/refs.js";
import type { Repository } from "../git/repository.js";
import type { Bullet } from "../playbook/bullet.js";
import { byId, opsBetween } from "../playbook/ops.js";
import { shortHash } from "../text/hash.js";
import { readCache, writeCache } from "./cache.js";
import { withVersions } from "./past-versions.js";
import { readPlaybookFile } from "./playbook-file.js";
import { type ReflogMove, type Rewrite, readRewrites } from "./rewrites.js";
import type { Snapshot } from "./snapshot.js";
import type { Store } from "./store.js";

type BulletsAt = (commit: string) => readonly Bullet[];

/**
 * Those of the `missing` lessons that a person deleted in an amend, or in the commit after a soft
 * reset. No commit shows such a deletion, but the reflog has the playbook on each side of it.
 */
export async function rewrittenRejections(
  store: Store,
  { tip, history }: Snapshot,
  missing: ReadonlySet<string>,
): Promise<Bullet[]> {
  const { repo, path, file } = store;
  if (!tip || missing.size === 0) return [];
  const rewrites = await readRewrites(repo);
  const cache = `rewrites-checked-${shortHash(path)}`;
  const checked = new Set(readCache<string[]>(repo, cache));
  const unchecked = rewrites.filter(({ kind, to }) => kind !== "rebase" && !checked.has(to));
  const paths = [path, ...history.renames.map(({ from }) => from)];
  const namesAt = (commit: string): string[] => paths.map((each) => `${commit}:${each}`);
  const commitsOf = (rewrite: Rewrite): string[] =>
    [rewrite, ...rewrite.resets].flatMap(({ from, to }) => [from, to]);

  const found = new Map<string, Bullet>();
  const versions = withVersions(store, unchecked, (each) => commitsOf(each).flatMap(namesAt));
  const checkedBefore = checked.size;
  for await (const [rewrite, ...read] of versions) {
    const bulletsAt: BulletsAt = (commit) => {
      const at = commitsOf(rewrite).indexOf(commit) * paths.length;
      return read.slice(at, at + paths.length).find((bullets) => bullets.length > 0) ?? [];
    };
    const deleted = deletedBy(rewrite, bulletsAt);
    if (deleted.length === 0) checked.add(rewrite.to);
    const lost = deleted.filter(({ id }) => missing.has(id));
    if (lost.length === 0) continue;
    // Deleting or moving the whole file is no verdict on its bullets.
    const hasPlaybook = (await objectIds(repo, namesAt(rewrite.to))).some(Boolean);
    if (hasPlaybook && (await leadsTo(repo, rewrite.to, tip, rewrites)))
      for (const bullet of lost) found.set(bullet.id, bullet);
  }
  if (checked.size > checkedBefore) writeCache(repo, cache, [...checked]);
  // A lesson that was only left out of the commit may go into a later one.
  if (found.size > 0)
    for (const { id } of readPlaybookFile(file, path)?.bullets ?? []) found.delete(id);
  return [...found.values()];
}

function deletedBy({ kind, from, to, resets }: Rewrite, bulletsAt: BulletsAt): Bullet[] {
  const after = byId(bulletsAt(to));
  const gained = new Set(
    opsBetween(bulletsAt(from), bulletsAt(to)).map(({ op, id }) => `${op} ${id}`),
  );
  // Only a reset that kept its changes can pass a lesson or a vote on to the next commit.
  const isSoft = (reset: ReflogMove): boolean => {
    const before = byId(bulletsAt(reset.from));
    return opsBetween(bulletsAt(reset.to), bulletsAt(reset.from)).some(({ op, id }) => {
      if (!gained.has(`${op} ${id}`)) return false;
      const [then, now] = [before.get(id), after.get(id)];
      const isSameCount = then?.helpful === now?.helpful && then?.harmful === now?.harmful;
      return op === "add" || (op === "vote" && isSameCount);
    });
  };
  const replaced = [
    ...resets.filter(isSoft).map((reset) => reset.from),
    ...(kind === "amend" ? [from] : []),
  ];
  return replaced.flatMap(bulletsAt).filter(({ id }) => !after.has(id));
}

/** Whether `tip` has this commit, or what later amends and rebases made of it. */
async function leadsTo(
  repo: Repository,
  commit: string,
  tip: string,
  rewrites: readonly Rewrite[],
): Promise<boolean> {
  let latest = commit;
  const later = rewrites.slice(
    0,
    rewrites.findIndex(({ to }) => to === commit),
  );
  for (const { kind, from, to } of later.toReversed()) {
    if (await isAncestor(repo, latest, tip)) return true;
    const isReplaced =
      kind === "rebase"
        ? (await isAncestor(repo, latest, from)) && !(await isAncestor(repo, latest, to))
        : kind === "amend" && from === latest;
    if (isReplaced) latest = to;
  }
  return isAncestor(repo, latest, tip);
}
