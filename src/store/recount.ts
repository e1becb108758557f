import { readLog } from "../git/log.js";
import { objectIds } from "../git/read-objects.js";
import { isAncestor, resolveCommit } from "../git/refs.js";
import { git } from "../git/repository.js";
import { chunks } from "../lists.js";
import { bulletsAfter } from "../playbook/bullets-after.js";
import { areEqual, COUNTERS, type Counters, difference, NONE } from "../playbook/counters.js";
import type { Op } from "../playbook/delta.js";
import { byId, opsIn } from "../playbook/ops.js";
import { shortHash } from "../text/hash.js";
import { readCache, writeCache } from "./cache.js";
import type { Change } from "./change.js";
import { type Miscount, RECOUNT, type VoteOp } from "./miscounts.js";
import { withVersions } from "./past-versions.js";
import { repeatedVotes } from "./repeated-votes.js";
import type { Snapshot } from "./snapshot.js";
import type { Store } from "./store.js";

const MERGES_AT_ONCE = 200;

/** What is still to correct. A counter that a person has set since is left as they set it. */
export async function openMiscounts(store: Store, snapshot: Snapshot): Promise<Miscount[]> {
  const { tip, playbook, history } = snapshot;
  // Merges are slow to read, so they are read only if a counter is not the sum of its votes.
  const expected = bulletsAfter([], countedOps(history.changes));
  const gaps = new Map<string, Counters>();
  for (const bullet of byId(playbook.bullets).values()) {
    const wanted = expected.get(bullet.id) ?? bullet;
    if (!areEqual(wanted, bullet)) gaps.set(bullet.id, difference(wanted, bullet));
  }
  if (!tip || gaps.size === 0) return [];

  const cache = `merges-checked-${shortHash(store.path)}`;
  const saved = readCache<string>(store.repo, cache);
  const checked = saved && (await resolveCommit(store.repo, saved));
  const range =
    checked && (await isAncestor(store.repo, checked, tip)) ? [tip, `^${checked}`] : [tip];
  const corrected = new Set(history.changes.map(({ delta }) => delta?.id));
  const all = [
    ...history.miscounts,
    ...repeatedVotes(history.changes),
    ...(await inMerges(store, range, history.changes, gaps)),
  ];
  const open = all.flatMap((miscount) => {
    if (corrected.has(miscount.id)) return [];
    const setByHand = countedByHand(history.changes.slice(miscount.at));
    const corrections = miscount.corrections.flatMap((op) => {
      const gap = gaps.get(op.id);
      if (!gap || setByHand.has(op.id)) return [];
      // One loss shows again in each merge that contains it, so the gap sets the limit.
      const part = { ...op };
      for (const name of COUNTERS) {
        part[name] = Math.min(Math.max(op[name], Math.min(0, gap[name])), Math.max(0, gap[name]));
        gap[name] -= part[name];
      }
      return areEqual(part, NONE) ? [] : [part];
    });
    return corrections.length > 0 ? [{ ...miscount, corrections }] : [];
  });
  if (open.length === 0) writeCache(store.repo, cache, tip);
  return open;
}

/** Compares each merge's counters for these bullets with the votes on its two sides. */
async function inMerges(
  store: Store,
  range: readonly string[],
  changes: readonly Change[],
  bullets: ReadonlyMap<string, unknown>,
): Promise<Miscount[]> {
  const found: Miscount[] = [];
  const merges = await mergesOfTwoEdits(store, range);
  for await (const [merge, ...read] of withVersions(store, merges, ({ versions }) => versions)) {
    const [result, base, ours, theirs] = read.map(byId);
    const log = await readLog(store.repo, [merge.sides], [store.path]);
    const commits = new Set(log.map(({ oid }) => oid));
    const onSides = changes.filter(({ commit }) => commits.has(commit));
    const expected = bulletsAfter(read[1] ?? [], countedOps(onSides));
    const setByHand = countedByHand(onSides);
    const corrections = [...bullets.keys()].flatMap((id): VoteOp[] => {
      const [wanted, actual] = [expected.get(id), result?.get(id)];
      if (!wanted || !actual || setByHand.has(id) || areEqual(wanted, actual)) return [];
      const [old = NONE, mine = NONE, other = NONE] = [base, ours, theirs].map((at) => at?.get(id));
      const isSum = areEqual(difference(actual, mine), difference(other, old));
      const isOneSide =
        [mine, other].every((side) => !areEqual(side, old)) &&
        [mine, other].some((side) => areEqual(side, actual));
      // Any other number was typed by whoever merged.
      return isSum || isOneSide ? [{ op: "vote", id, ...difference(wanted, actual) }] : [];
    });
    const at = changes.findLastIndex(({ commit }) => commits.has(commit)) + 1;
    found.push({ id: shortHash(RECOUNT, merge.oid), commit: merge.oid, corrections, at });
  }
  return found;
}

interface TwoSidedMerge {
  oid: string;
  /** The range of the commits that only one parent has. */
  sides: string;
  /** The playbook in the merge, in its base, and in each parent. */
  versions: (string | null)[];
}

/** The merges in which both sides had changed the playbook, oldest first. */
async function mergesOfTwoEdits(
  { repo, path }: Store,
  range: readonly string[],
): Promise<TwoSidedMerge[]> {
  const options = ["--merges", "--max-parents=2", "--parents", "--topo-order", "--reverse"];
  const listing = await git(repo, ["rev-list", ...options, ...range, "--"]);
  const found: TwoSidedMerge[] = [];
  for (const lines of chunks(listing.split("\n").filter(Boolean), MERGES_AT_ONCE)) {
    const all = lines.map((line) => line.split(" "));
    const blobs = await objectIds(
      repo,
      all.flat().map((commit) => `${commit}:${path}`),
    );
    const merges = all
      .map(([oid = "", ours, theirs], at) => ({
        oid,
        sides: `${ours}...${theirs}`,
        versions: blobs.slice(3 * at, 3 * at + 3),
      }))
      .filter(({ versions }) => versions.every(Boolean));
    if (merges.length === 0) continue;
    // For each range, this prints its two ends, and then each merge base after a caret.
    const parsed = await git(repo, ["rev-parse", ...merges.map(({ sides }) => sides)]);
    const bases = [...parsed.matchAll(/^\w+\n\w+$(?:\n\^(\w+))?/gm)].map(([, base]) => base);
    const baseBlobs = await objectIds(
      repo,
      bases.map((base) => `${base}:${path}`),
    );
    for (const [at, { versions, ...merge }] of merges.entries()) {
      const [base = null, [result = null, ...parents]] = [baseBlobs[at], versions];
      if (!parents.includes(base)) found.push({ ...merge, versions: [result, base, ...parents] });
    }
  }
  return found;
}

/** The ops that give the counters as they should be, whatever has been corrected so far. */
function countedOps(changes: readonly Change[]): Op[] {
  const repeated = new Map(repeatedVotes(changes).map(({ at, corrections }) => [at, corrections]));
  return changes.flatMap(({ delta, ops }, at) =>
    delta?.kind === RECOUNT ? [] : [...ops, ...(repeated.get(at) ?? [])],
  );
}

function countedByHand(changes: readonly Change[]): Set<string> {
  const ops = opsIn(changes.filter(({ delta }) => !delta));
  return new Set(ops.filter(({ op }) => op === "vote" || op === "add").map(({ id }) => id));
}
