import { join } from "node:path";
import { readIdentity } from "../git/identity.js";
import type { LoggedCommit } from "../git/log.js";
import { isAncestor, resolveCommit } from "../git/refs.js";
import { isShallow } from "../git/repository.js";
import { DELTA_VERSION, type Delta, type Op } from "../playbook/delta.js";
import { readIfPresent } from "../system/files.js";
import { shortHash } from "../text/hash.js";
import { readCache, writeCache } from "./cache.js";
import type { Change } from "./change.js";
import { type DisplacedEntry, followEntries } from "./displaced-entries.js";
import { unexplainedOps } from "./hand-edits.js";
import { isMiscount, type Miscount, miscountIn } from "./miscounts.js";
import {
  findRenames,
  type PlaybookCommit,
  type Rename,
  readPlaybookCommits,
} from "./playbook-commits.js";
import { findRollbacks, revertedBy } from "./rollbacks.js";
import { undoneMoves } from "./stale-commits.js";
import type { Store } from "./store.js";

export type { Change };

export interface History {
  tip: string | null;
  /** Oldest first, and each delta once. */
  changes: Change[];
  /** Trailers that could not be read, and were left alone. */
  unread: string[];
  renames: Rename[];
  displaced: DisplacedEntry[];
  /** Those outside merge commits, corrected since or not. */
  miscounts: Miscount[];
  /** In a snapshot: the deltas that this clone knows to be in commits that lost their trailers. */
  withoutTrailers?: Delta[];
}

const CACHE_VERSION = "2";
// Fewer new commits than this are quicker to read again than the cache is to write.
const WORTH_SAVING = 20;
const NO_HISTORY: History = {
  tip: null,
  changes: [],
  unread: [],
  renames: [],
  displaced: [],
  miscounts: [],
};

const latest = new WeakMap<Store, History>();

/** All that happened to the playbook up to `tip`. Only commits not seen before are read. */
export async function readHistory(store: Store, tip: string | null): Promise<History> {
  if (tip === null) return NO_HISTORY;
  const shallow = readIfPresent(join(store.repo.commonDir, "shallow"))?.toString() ?? "";
  const cache = `history-${shortHash(CACHE_VERSION, String(DELTA_VERSION), store.path, shallow)}`;
  const known =
    (await usableUpTo(store, latest.get(store), tip)) ??
    (await usableUpTo(store, readCache<History>(store.repo, cache), tip));
  const { history, commits } =
    known?.tip === tip
      ? { history: known, commits: 0 }
      : await readUpTo(store, tip, known ?? NO_HISTORY);
  if (commits >= WORTH_SAVING && !latest.has(store)) writeCache(store.repo, cache, history);
  const told = new Set(latest.get(store)?.unread);
  for (const message of history.unread) if (!told.has(message)) store.warn(message);
  latest.set(store, history);
  return withoutStaleVerdicts(store, history);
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

/** Reads on from `known`, or from the start if the playbook turns out to have had another name. */
async function readUpTo(
  store: Store,
  tip: string,
  known: History,
): Promise<{ history: History; commits: number }> {
  const range = known.tip ? [tip, `^${known.tip}`] : [tip];
  const commits = await readPlaybookCommits(store, range, known.renames);
  const renames = await findRenames(store, commits, known.renames);
  if (renames.length > 0)
    return readUpTo(store, tip, { ...NO_HISTORY, renames: [...known.renames, ...renames] });
  return { history: { ...(await extend(store, known, commits)), tip }, commits: commits.length };
}

async function extend(
  store: Store,
  known: History,
  logged: readonly PlaybookCommit[],
): Promise<History> {
  const seen = new Set(known.changes.map(({ delta }) => delta?.id));
  const commits = logged.map((commit) => ({
    ...commit,
    fresh: commit.deltas.filter(({ id }) => seen.size < seen.add(id).size),
  }));
  const survivors = survivorsIn([...known.changes, ...commits.flatMap(({ fresh }) => fresh)]);
  const unexplained = await unexplainedOps(store, commits, survivors);
  const removing = commits.filter(
    ({ oid, deltas, rejected }) =>
      unexplained.get(oid)?.some(({ op }) => op === "remove") ||
      (deltas.length === 0 && rejected?.before),
  );
  const rollbacks = await findRollbacks(
    store,
    removing.map(({ oid }) => oid),
  );

  const [changes, unread, miscounts] = [
    [...known.changes],
    [...known.unread],
    [...known.miscounts],
  ];
  const placed = commits.map((commit) => {
    const { oid, fresh, playbook } = commit;
    const facts = factsOf(commit);
    for (const why of new Set(commit.unread))
      unread.push(`Commit ${oid.slice(0, 7)} has ${why}. It is left alone.`);
    const rest = unexplained.get(oid) ?? [];
    const wrong = rest.filter((op) => isMiscount(op, commit, changes));
    const byHand = rest.filter((op) => !wrong.some((each) => each === op));
    for (const { ops, ...delta } of fresh) changes.push({ ...facts, delta, ops });
    // Deleting the whole file, or rolling back a feature, is no verdict on the bullets that go.
    const isRollback = rollbacks.has(oid);
    const ops = isRollback || playbook?.after === null ? withoutVerdict(byHand) : byHand;
    if (ops.length > 0)
      changes.push({ ...facts, committedAt: commit.committedAt, delta: null, ops });
    if (wrong.length > 0) miscounts.push(miscountIn(commit, wrong, changes.length));
    return { ...commit, at: changes.length, isRollback };
  });
  const displaced = await followEntries(store, known.displaced, placed, known.renames);
  return { ...known, changes, unread, miscounts, displaced };
}

function withoutVerdict(ops: readonly Op[]): Op[] {
  return ops.map((op) => (op.op === "remove" ? { ...op, reason: "prune" } : op));
}

/** Only this clone knows of such commits, and at any time, so they are not in the cache. */
async function withoutStaleVerdicts({ repo }: Store, history: History): Promise<History> {
  const stale = (await undoneMoves(repo, history.changes)).map(({ commit }) => commit);
  if (stale.length === 0) return history;
  const changes = history.changes.map((change) =>
    stale.includes(change.commit) ? { ...change, ops: withoutVerdict(change.ops) } : change,
  );
  return { ...history, changes };
}

export function factsOf(commit: LoggedCommit): Omit<Change, "delta" | "ops"> {
  const { oid, author, message } = commit;
  const { name, date } = readIdentity(author);
  const revertsCommit = revertedBy(commit);
  return {
    commit: oid,
    author: name,
    date,
    subject: message.split("\n", 1)[0] ?? "",
    ...(revertsCommit && { revertsCommit }),
  };
}

/** For each bullet that was merged away, the one that it went into. */
export function survivorsIn(changes: readonly Pick<Change, "ops">[]): Map<string, string> {
  const merges = changes.flatMap(({ ops }) => ops.filter((op) => op.op === "merge"));
  return new Map(merges.flatMap(({ id, from }) => from.map((gone) => [gone, id])));
}

export function deltasIn({ changes, withoutTrailers = [] }: History): Delta[] {
  const deltas = changes.flatMap(({ delta, ops }) => (delta ? [{ ...delta, ops }] : []));
  return [...deltas, ...withoutTrailers];
}

export function warnIfShallow({ repo, warn }: Store): void {
  if (!isShallow(repo)) return;
  warn(
    "This clone is shallow, which hides older history: logs already learned, and lessons taken out with git. `git fetch --unshallow` brings it; in GitHub Actions, set fetch-depth: 0.",
  );
}
