import { type LoggedCommit, readCommits } from "../git/log.js";
import { git } from "../git/repository.js";
import type { Bullet } from "../playbook/bullet.js";
import { byId, opsIn } from "../playbook/ops.js";
import { shortHash } from "../text/hash.js";
import { readCache, writeCache } from "./cache.js";
import type { History } from "./history.js";
import { rejectionsIn } from "./rejections.js";
import { rewrittenRejections } from "./rewritten-rejections.js";
import { readSnapshot, type Snapshot } from "./snapshot.js";
import type { Store } from "./store.js";
import { absentDeltas, findSquashed, type WrittenDelta } from "./written-deltas.js";

/**
 * A lesson that was learned and deleted again within one squash, or one amend, leaves no trace in
 * history if the trailers were dropped. The clone that learned it still has the replaced commits.
 */
export async function squashedRejections(store: Store, snapshot: Snapshot): Promise<Bullet[]> {
  const { history, rejected } = snapshot;
  const absent = absentDeltas(store, history);
  if (absent.length === 0) return [];
  const known = new Set([...opsIn(history.changes), ...rejected.bullets].map(({ id }) => id));
  const missingFrom = (deltas: readonly WrittenDelta[]): Set<string> =>
    new Set(
      deltas
        .flatMap(({ effects }) => effects)
        .flatMap(({ op, id }) => (op === "add" && !known.has(id) ? [id] : [])),
    );
  // `ace sync` records the verdicts on a review branch.
  const direct = absent.filter(({ isProposal }) => !isProposal);
  const found = [
    ...(await deletedBeforeSquash(store, history, direct, missingFrom(direct))),
    ...(await rewrittenRejections(store, snapshot, missingFrom(absent))),
  ];
  return [...byId(found).values()];
}

async function deletedBeforeSquash(
  store: Store,
  history: History,
  absent: readonly WrittenDelta[],
  missing: ReadonlySet<string>,
): Promise<Bullet[]> {
  if (missing.size === 0) return [];
  const cache = `squashes-checked-${shortHash(store.path)}`;
  const checked = new Set(readCache<string[]>(store.repo, cache));
  const lastDeltas = new Map(
    findSquashed(absent, history.changes).map(({ commit, delta }) => [commit, delta.id]),
  );
  const unchecked = [...lastDeltas.keys()].filter((commit) => !checked.has(commit));
  const found = new Map<string, Bullet>();
  for (const squash of await readCommits(store.repo, unchecked)) {
    const replaced = await replacedBy(store, squash, lastDeltas.get(squash.oid) ?? "");
    for (const bullet of replaced ? await deletedIn(store, replaced, squash) : [])
      if (missing.has(bullet.id)) found.set(bullet.id, bullet);
  }
  if (unchecked.length > 0 && found.size === 0)
    writeCache(store.repo, cache, [...checked, ...unchecked]);
  return [...found.values()];
}

/** The last change to the playbook before the squash, on the line of commits that has this delta. */
async function replacedBy(
  { repo, path }: Store,
  { oid, committedAt }: LoggedCommit,
  deltaId: string,
): Promise<LoggedCommit | undefined> {
  const latest = ["rev-list", "-1", "--date-order", "--reflog", `--until=@${committedAt} +0000`];
  const mark = ["--fixed-strings", `--grep="id":"${deltaId}"`];
  const learned = await git(repo, [...latest, ...mark, `^${oid}`, "--"]);
  if (!learned) return undefined;
  const later = await git(repo, [...latest, "--ancestry-path", `^${learned}`, "--", path]);
  return (await readCommits(repo, [later || learned]))[0];
}

async function deletedIn(
  store: Store,
  replaced: LoggedCommit,
  squash: LoggedCommit,
): Promise<Bullet[]> {
  const before = await readSnapshot(store, replaced.oid);
  // Anything else may have been a copy of a few lines, which says nothing about the other lines.
  const isAmend =
    replaced.author === squash.author && String(replaced.parents) === String(squash.parents);
  return [
    ...rejectionsIn(before).map(({ by: _, on: __, why: ___, ...bullet }) => bullet),
    ...(isAmend ? before.playbook.bullets : []),
  ];
}
