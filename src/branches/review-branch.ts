import { AceError } from "../errors.js";
import { branchName, currentRef, isAncestor, resolveCommit } from "../git/refs.js";
import {
  askRemote,
  fetchBranches,
  findDefaultBranch,
  findRemote,
  type RemoteState,
  requireRemote,
  trackingRef,
} from "../git/remote.js";
import { localPath } from "../git/repository.js";
import type { Store } from "../store/store.js";
import { readIfPresent, writeAtomically } from "../system/files.js";
import { hint, hintOptions } from "../system/hint.js";
import { shortHash } from "../text/hash.js";
import { asObject, parseIfJson } from "../text/json.js";

export const BRANCH_KINDS = ["learn", "refine"] as const;
export type BranchKind = (typeof BRANCH_KINDS)[number];

/** What this clone remembers of a review branch. Without it, ace only has less to go on. */
export interface BranchNotes {
  base?: string;
  /** The commit that it was last built on, which tells its own commits from a rewritten base's. */
  start?: string;
  /** Its tip as ace left it, which shows what a reviewer has dropped since. */
  written?: string;
  /** The remote's tip when that was last taken in. */
  seen?: string;
  /** What reviews on other branches than the base have decided: the keys, and the commit after each. */
  decided?: { commit: string; keys: string[] }[];
  /** For GitLab: a hash of the request's text, if this clone's last push delivered that. */
  sent?: string;
  /** For GitLab: the request's page. */
  request?: string;
}

export interface ReviewBranch {
  kind: BranchKind;
  name: string;
  ref: string;
  /** The name of the branch that it is to be merged into. */
  base: string;
  baseTip: string;
  /** The base as this clone and as the remote have it. No commit of theirs is the branch's own. */
  baseTips: { local: string | null; remote: string | null };
  remote: string | null;
  remoteTip: string | null;
  /** It stands on the remote's base, so that none of the user's unpushed work goes out with it. */
  publishing: boolean;
  notes: BranchNotes;
}

export interface BranchOptions {
  onto?: string;
  /** Fetch, and stand on the remote's branches. */
  pr?: boolean;
  /** Start from the branch that is checked out, and not from the default one. */
  fromHere?: boolean;
}

export function reviewBranchName({ name }: Store, kind: BranchKind): string {
  const plain = name.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "-");
  return `ace/${kind}/${plain === name ? name : `${plain}-${shortHash(name).slice(0, 6)}`}`;
}

export async function openReviewBranch(
  store: Store,
  kind: BranchKind,
  options: BranchOptions,
): Promise<ReviewBranch> {
  const { repo } = store;
  const name = reviewBranchName(store, kind);
  const remote = options.pr ? await requireRemote(repo) : await findRemote(repo);
  const state = options.pr && remote ? await askRemote(repo, remote) : null;
  const base = await chooseBase(store, { name, remote, state }, options);
  if (state && remote) await fetchBranches(repo, remote, [base, name], state);
  const fixed = { kind, name, ref: `refs/heads/${name}`, base, remote, publishing: state !== null };
  return { ...fixed, ...(await readMoving(store, fixed)) };
}

/** For use under the lock: another ace may have moved the branch or its base since it was opened. */
export async function catchUp(store: Store, branch: ReviewBranch): Promise<void> {
  Object.assign(branch, await readMoving(store, branch));
}

type Moving = Pick<ReviewBranch, "baseTip" | "baseTips" | "remoteTip" | "notes">;

async function readMoving(
  store: Store,
  { name, base, remote, publishing }: Omit<ReviewBranch, keyof Moving>,
): Promise<Moving> {
  const { repo } = store;
  const baseTips = await tipsOf(store, remote, base);
  const { local, remote: pushed } = baseTips;
  const takesRemote = pushed && (publishing || !local || (await isAncestor(repo, local, pushed)));
  const baseTip = takesRemote ? pushed : local;
  if (!baseTip)
    throw new AceError("not-found", `The branch ${base} has gone. Name another with --onto.`);
  const remoteTip = remote ? await resolveCommit(repo, trackingRef(remote, name)) : null;
  return { baseTip, baseTips, remoteTip, notes: readNotes(store, name) };
}

async function tipsOf(
  { repo }: Store,
  remote: string | null,
  branch: string,
): Promise<Moving["baseTips"]> {
  const isDetached = branch === "HEAD";
  return {
    local: await resolveCommit(repo, isDetached ? branch : `refs/heads/${branch}`),
    remote: remote && !isDetached ? await resolveCommit(repo, trackingRef(remote, branch)) : null,
  };
}

async function chooseBase(
  store: Store,
  { name, remote, state }: { name: string; remote: string | null; state: RemoteState | null },
  options: BranchOptions,
): Promise<string> {
  const { repo } = store;
  const isUsable = async (branch: string): Promise<boolean> =>
    !/^ace\/(learn|refine)\//.test(branch) &&
    (state
      ? state.branches.has(branch)
      : Object.values(await tipsOf(store, remote, branch)).some(Boolean));
  const here = branchName(await currentRef(repo));
  const onto =
    remote && options.onto?.startsWith(`${remote}/`)
      ? options.onto.slice(remote.length + 1)
      : options.onto;
  const usual = state?.defaultBranch ?? (await findDefaultBranch(repo, remote));
  const earlier = (await resolveCommit(repo, `refs/heads/${name}`))
    ? readNotes(store, name).base
    : undefined;
  const unnamed = options.fromHere
    ? [state ? usual : here, earlier, usual]
    : [earlier, usual, here];
  for (const choice of onto ? [onto] : unnamed)
    if (choice && (await isUsable(choice))) return choice;
  const wanted = onto ?? usual ?? here;
  const remedy = state
    ? `${remote} has no branch ${wanted}. Push it first`
    : `There is no branch ${wanted} with a commit to start from. Run ${hint("init", hintOptions(store))}`;
  throw new AceError("not-found", `${remedy}, or name another with --onto.`);
}

function notesPath({ repo }: Store, name: string): string {
  return localPath(repo, "branches", `${shortHash(name)}.json`);
}

function readNotes(store: Store, name: string): BranchNotes {
  return asObject(parseIfJson(readIfPresent(notesPath(store, name))?.toString() ?? "{}"));
}

export function updateNotes(store: Store, branch: ReviewBranch, change: BranchNotes): void {
  branch.notes = { ...readNotes(store, branch.name), ...change };
  writeAtomically(notesPath(store, branch.name), JSON.stringify(branch.notes));
}
