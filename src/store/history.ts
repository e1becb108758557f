import { join } from "node:path";
import { isAceError } from "../errors.js";
import { readIdentity } from "../git/identity.js";
import { type LoggedCommit, readLog } from "../git/log.js";
import { areOverSize, readObjects } from "../git/read-objects.js";
import { isAncestor, resolveCommit } from "../git/refs.js";
import { isShallow } from "../git/repository.js";
import type { Bullet } from "../playbook/bullet.js";
import { DELTA_VERSION, type Delta, type Op } from "../playbook/delta.js";
import { opsBetween } from "../playbook/ops.js";
import { readTrailers } from "../playbook/trailer.js";
import { readIfPresent } from "../system/files.js";
import { shortHash } from "../text/hash.js";
import { readCache, writeCache } from "./cache.js";
import { playbookFromBytes } from "./playbook-file.js";
import type { Store } from "./store.js";

/** One delta, or one commit that changed bullets without ace. */
export interface Change {
  commit: string;
  author: string;
  /** ISO 8601, in UTC. */
  date: string;
  subject: string;
  /** For a commit that `git revert` made. */
  revertsCommit?: string;
  /** Null for a commit with no trailer, whose ops are worked out from the file. */
  delta: Omit<Delta, "ops"> | null;
  ops: Op[];
}

export interface History {
  tip: string | null;
  /** Oldest first, and each delta once. */
  changes: Change[];
  /** Trailers that could not be read, and were left alone. */
  unread: string[];
}

const CACHE_VERSION = "1";
// Fewer new commits than this are quicker to read again than the cache is to write.
const WORTH_SAVING = 20;
const BLOBS_AT_ONCE = 40;

const latest = new WeakMap<Store, History>();

/** All that happened to the playbook up to `tip`. Only commits not seen before are read. */
export async function readHistory(store: Store, tip: string | null): Promise<History> {
  if (tip === null) return { tip, changes: [], unread: [] };
  const shallow = readIfPresent(join(store.repo.commonDir, "shallow"))?.toString() ?? "";
  const cache = `history-${shortHash(CACHE_VERSION, String(DELTA_VERSION), store.path, shallow)}`;
  const known =
    (await usableUpTo(store, latest.get(store), tip)) ??
    (await usableUpTo(store, readCache<History>(store.repo, cache), tip));
  let history = known;
  if (history?.tip !== tip) {
    const commits = await readLog(store.repo, known ? [tip, `^${known.tip}`] : [tip], [
      store.path,
      store.rejectedPath,
    ]);
    history = await extend(
      store,
      { tip, changes: [...(known?.changes ?? [])], unread: [...(known?.unread ?? [])] },
      commits,
    );
    if (commits.length >= WORTH_SAVING && !latest.has(store))
      writeCache(store.repo, cache, history);
  }
  const told = new Set(latest.get(store)?.unread);
  for (const message of history.unread) if (!told.has(message)) store.warn(message);
  latest.set(store, history);
  return history;
}

async function usableUpTo(
  store: Store,
  known: History | undefined,
  tip: string,
): Promise<History | undefined> {
  if (!known?.tip) return undefined;
  if (known.tip === tip) return known;
  const exists = await resolveCommit(store.repo, known.tip);
  return exists && (await isAncestor(store.repo, known.tip, tip)) ? known : undefined;
}

async function extend(
  store: Store,
  history: History,
  commits: readonly LoggedCommit[],
): Promise<History> {
  const seen = new Set(history.changes.map(({ delta }) => delta?.id));
  const read = commits.map((commit) => ({ commit, ...readTrailers(commit.message) }));
  const byHand = read.filter(({ deltas, unread }) => deltas.length + unread.length === 0);
  const handOps = await opsByHand(
    store,
    byHand.map(({ commit }) => commit),
  );
  for (const { commit, deltas, unread } of read) {
    const facts = factsOf(commit);
    for (const why of new Set(unread))
      history.unread.push(`Commit ${commit.oid.slice(0, 7)} has ${why}. It is left alone.`);
    for (const { ops, ...delta } of deltas) {
      if (delta.playbook !== store.name || seen.has(delta.id)) continue;
      seen.add(delta.id);
      history.changes.push({ ...facts, delta, ops });
    }
    const ops = handOps.get(commit.oid) ?? [];
    if (ops.length > 0) history.changes.push({ ...facts, delta: null, ops });
  }
  return history;
}

export function factsOf({ oid, author, message }: LoggedCommit): Omit<Change, "delta" | "ops"> {
  const { name, date } = readIdentity(author);
  const revertsCommit = /^This reverts commit (\w+)/m.exec(message)?.[1];
  return {
    commit: oid,
    author: name,
    date,
    subject: message.split("\n", 1)[0] ?? "",
    ...(revertsCommit && { revertsCommit }),
  };
}

async function opsByHand(
  store: Store,
  commits: readonly LoggedCommit[],
): Promise<Map<string, Op[]>> {
  const edits = commits.flatMap(({ oid, files }) =>
    files.filter(({ path }) => path === store.path).map((file) => ({ oid, ...file })),
  );
  const found = new Map<string, Op[]>();
  for (let at = 0; at < edits.length; at += BLOBS_AT_ONCE) {
    const some = edits.slice(at, at + BLOBS_AT_ONCE);
    const all = [
      ...new Set(some.flatMap(({ before, after }) => [before ?? [], after ?? []].flat())),
    ];
    const huge = await areOverSize(store.repo, all);
    const oids = all.filter((_, index) => !huge[index]);
    const blobs = await readObjects(store.repo, oids);
    const versions = new Map(
      oids.map((oid, index) => [oid, bulletsIn(blobs[index]?.content, store.path)]),
    );
    for (const { oid, before, after } of some) {
      const [old, next] = [before, after].map((blob) => (blob ? versions.get(blob) : []));
      const ops = old && next ? opsBetween(old, next) : [];
      // Moving or deleting the whole file is no verdict on what was in it.
      found.set(oid, after ? ops : ops.map((op) => ({ ...op, reason: "prune" })));
    }
  }
  return found;
}

/** Null for a past version that cannot be read, which must not block today's. */
function bulletsIn(bytes: Buffer | undefined, path: string): readonly Bullet[] | null {
  try {
    return playbookFromBytes(bytes, path).bullets;
  } catch (error) {
    if (isAceError(error, "bad-input")) return null;
    throw error;
  }
}

/** For each bullet that was merged away, the one that it went into. */
export function survivorsIn(changes: readonly Pick<Change, "ops">[]): Map<string, string> {
  const merges = changes.flatMap(({ ops }) => ops.filter((op) => op.op === "merge"));
  return new Map(merges.flatMap(({ id, from }) => from.map((gone) => [gone, id])));
}

export function deltasIn({ changes }: History): Delta[] {
  return changes.flatMap(({ delta, ops }) => (delta ? [{ ...delta, ops }] : []));
}

export function warnIfShallow({ repo, warn }: Store): void {
  if (!isShallow(repo)) return;
  warn(
    "This clone is shallow, which hides older history: logs already learned, and lessons taken out with git. `git fetch --unshallow` brings it; in GitHub Actions, set fetch-depth: 0.",
  );
}
