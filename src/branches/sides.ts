import { isAncestor, resolveCommit } from "../git/refs.js";
import { git } from "../git/repository.js";
import type { WantedBlocks } from "../store/committed-blocks.js";
import type { Store } from "../store/store.js";
import { readOtherFiles } from "./other-files.js";
import { type Pending, readPending } from "./pending.js";
import type { ReviewBranch } from "./review-branch.js";

export interface Side {
  tip: string;
  pending: Pending[];
  blocks: WantedBlocks;
  /** Whether it is the base's tip and its own commits, with nothing between. */
  sitsOnBase: boolean;
}

/** A review branch as this clone and the remote have it, and as they had it before. */
export interface Sides {
  local: Side | null;
  remote: Side | null;
  /** What the remote had when it was last taken in. */
  seen: Pending[];
  /** Both sides' deltas as one list. */
  all: Pending[];
  /** What was on the branch, and someone has taken off with git. */
  dropped: Pending[];
  /** The base's commits that came after some side branched off. */
  newOnBase: Set<string>;
}

export async function readSides(
  store: Store,
  branch: ReviewBranch,
  tip: string | null,
): Promise<Sides> {
  const { repo } = store;
  const { notes, baseTip, baseTips, remoteTip } = branch;
  // Git may have collected a commit that only the notes name.
  const [start, seenTip, writtenTip] = await Promise.all(
    [tip && notes.start, notes.seen, tip && notes.written].map((oid) =>
      oid ? resolveCommit(repo, oid) : null,
    ),
  );
  const excluded = [baseTips.local, baseTips.remote, start].flatMap((oid) => oid ?? []);
  const local = tip ? await readSide(store, branch, tip, excluded) : null;
  const remote =
    remoteTip && remoteTip !== tip
      ? await readSide(store, branch, remoteTip, excluded)
      : remoteTip
        ? local
        : null;
  const pendingAt = async (oid: string | null | undefined): Promise<Pending[]> =>
    oid
      ? (
          [local, remote].find((side) => side?.tip === oid) ??
          (await readPending(store, oid, excluded))
        ).pending
      : [];
  const [seen, written] = [await pendingAt(seenTip), await pendingAt(writtenTip)];

  const all = combine(local?.pending ?? [], remote?.pending ?? null, seen, branch.publishing);
  const goneThere = lacking(seen, remote?.pending ?? seen);
  // A remote branch that shares nothing with what we saw is a new request, and no verdict on the
  // old. One that holds nothing has been purged.
  const isSameRequest = goneThere.length < seen.length || remote?.pending.length === 0;
  const droppedThere = isSameRequest ? goneThere : [];
  const droppedHere = lacking(written, [...(remote?.pending ?? []), ...goneThere]);

  const forks = new Set([tip, remoteTip, seenTip].flatMap((oid) => oid ?? []));
  const listings = await Promise.all(
    [...forks].map((oid) => git(repo, ["rev-list", baseTip, `^${oid}`])),
  );
  return {
    local,
    remote,
    seen,
    all,
    dropped: lacking([...droppedHere, ...droppedThere], all),
    newOnBase: new Set(listings.join("\n").split("\n")),
  };
}

async function readSide(
  store: Store,
  { name, baseTip }: ReviewBranch,
  tip: string,
  excluded: readonly string[],
): Promise<Side> {
  const { pending, commits } = await readPending(store, tip, excluded);
  const blocks = await readOtherFiles(store, { name, baseTip }, commits);
  const beyond = Number(await git(store.repo, ["rev-list", "--count", tip, `^${baseTip}`]));
  return {
    tip,
    pending,
    blocks,
    sitsOnBase: beyond === commits.length && (await isAncestor(store.repo, baseTip, tip)),
  };
}

export function lacking(pending: readonly Pending[], others: readonly Pending[]): Pending[] {
  const keys = new Set(others.map(({ key }) => key));
  return pending.filter(({ key }) => !keys.has(key));
}

/** The remote's deltas, then ours. What both once had and one has lost was taken off on purpose. */
function combine(
  local: Pending[],
  remote: Pending[] | null,
  seen: Pending[],
  publishing: boolean,
): Pending[] {
  if (!remote) return local;
  // A push never takes a teammate's delta off the remote, whatever became of the local branch.
  const theirs = publishing ? remote : lacking(remote, lacking(seen, local));
  const ours = new Map(publishing ? [] : local.map((each) => [each.key, each]));
  return [
    ...theirs.map((each) => ours.get(each.key) ?? each),
    ...lacking(local, [...remote, ...seen]),
  ];
}
