import { effectsOfChanged } from "../effect/on-record.js";
import { type Forge, forgeOf, newRequestLink, type PullRequestText } from "../forge/forge.js";
import { openPullRequest, type PullRequest } from "../forge/github.js";
import { mergeRequestIn, mergeRequestOptions } from "../forge/gitlab.js";
import { readLog } from "../git/log.js";
import { redate } from "../git/redate.js";
import { push } from "../git/remote.js";
import { git, type Repository, readSetting } from "../git/repository.js";
import type { Op } from "../playbook/delta.js";
import { opsIn } from "../playbook/ops.js";
import { readTrailers } from "../playbook/trailer.js";
import { pullRequestBody, pullRequestTitle } from "../render/pull-request.js";
import { SensitiveBullets } from "../store/sensitive-bullets.js";
import type { Store } from "../store/store.js";
import { hintOptions } from "../system/hint.js";
import { shortHash } from "../text/hash.js";
import { changesBetween } from "./changes-between.js";
import { readPending } from "./pending.js";
import { untilPushed } from "./push-race.js";
import { refresh } from "./refresh.js";
import {
  type BranchKind,
  openReviewBranch,
  type ReviewBranch,
  updateNotes,
} from "./review-branch.js";
import { lacking } from "./sides.js";
import type { KeptBack } from "./unreviewed.js";

export interface Published {
  /** As `-p` takes it. */
  playbook: string;
  branch: string;
  base: string;
  /**
   * `link` means that it is pushed, and `url` is where a person can open the request. `pushed` is
   * for when none was asked for.
   */
  status: "opened" | "updated" | "link" | "pushed" | "empty";
  url: string | null;
  /** All that this push made public, which earlier runs may have learned. */
  ops: Op[];
  /** What is not pushed until `ace review` accepts it, such as the lessons of hooks. */
  keptBack: KeptBack;
}

/**
 * Pushes a review branch, on top of what teammates have put there, and keeps its one request
 * current.
 */
export async function publish(
  store: Store,
  kind: BranchKind,
  onto: string | undefined,
  { request = true } = {},
): Promise<Published> {
  return untilPushed(async () =>
    tryPublish(store, await openReviewBranch(store, kind, { onto, pr: true }), request),
  );
}

/** Null if someone else pushed in the meantime. */
async function tryPublish(
  store: Store,
  branch: ReviewBranch,
  request: boolean,
): Promise<Published | null> {
  const { repo } = store;
  const { readyTip: tip, keptBack } = await refresh(store, branch, { forPush: true });
  const { name, base, remoteTip } = branch;
  const forge = await findForge(repo, branch.remote as string);
  const proposal = tip && request ? await describe(store, branch, tip) : null;
  const ops = tip && tip !== remoteTip ? await newToRemote(store, branch, tip) : [];
  const where = {
    playbook: hintOptions(store).playbook ?? store.name,
    branch: name,
    base,
    ops,
    keptBack,
  };
  if (tip !== remoteTip) await store.beforePush?.(name, ops);
  if (tip && proposal && forge.isGitLab) {
    const mergeRequest = await pushMergeRequest(store, branch, tip, forge, proposal);
    return mergeRequest && { ...where, ...mergeRequest };
  }
  if (tip !== remoteTip && (await pushBranch(store, branch, tip)) === null) return null;
  if (!proposal) return { ...where, status: tip ? "pushed" : "empty", url: null };
  const link = { status: "link", url: newRequestLink(forge, proposal) } as const;
  return { ...where, ...((await openPullRequest(repo.root, forge, proposal)) ?? link) };
}

async function findForge(repo: Repository, remote: string): Promise<Forge> {
  const [pushUrl, writtenUrl, named] = await Promise.all([
    git(repo, ["remote", "get-url", "--push", "--", remote]),
    readSetting(repo, `remote.${remote}.url`),
    readSetting(repo, "ace.forge"),
  ]);
  return forgeOf(pushUrl, writtenUrl, named);
}

/** Gives what the remote said, or null if someone else pushed first. */
async function pushBranch(
  store: Store,
  branch: ReviewBranch,
  commit: string | null,
  options?: string[],
): Promise<string | null> {
  const { name, remote, remoteTip: expected } = branch;
  const said = await push(store.repo, remote as string, {
    branch: name,
    commit,
    expected,
    options,
  });
  if (said !== null) updateNotes(store, branch, { seen: commit ?? undefined, sent: undefined });
  return said;
}

/**
 * GitLab hears of a request only through the options of a push, and git sends those only if the
 * branch moves. So a branch that is there already, as after `--push`, gets a new last commit.
 */
async function pushMergeRequest(
  store: Store,
  branch: ReviewBranch,
  tip: string,
  forge: Forge,
  proposal: PullRequestText,
): Promise<PullRequest | null> {
  const { repo } = store;
  const { remoteTip, notes } = branch;
  const sent = shortHash(JSON.stringify(proposal));
  if (tip === remoteTip && notes.sent === sent)
    return { status: "updated", url: notes.request ?? null };

  const numbers = remoteTip ? await mergeRequestNumbers(repo, branch.remote as string) : [];
  const commit = tip === remoteTip ? await redate(repo, tip, store.config) : tip;
  const said = await pushBranch(store, branch, commit, mergeRequestOptions(proposal));
  if (said === null) return null;
  if (commit !== tip) await refresh(store, branch, { forPush: true });

  const url = mergeRequestIn(said, forge, proposal);
  updateNotes(store, branch, { sent, request: url ?? undefined });
  const wasOpen = url
    ? url === notes.request || numbers.includes(url.split("/").at(-1) ?? "")
    : remoteTip !== null && notes.sent !== undefined;
  return { status: wasOpen ? "updated" : "opened", url };
}

/** The numbers of the project's requests, open or not. GitLab keeps a ref for each. */
async function mergeRequestNumbers(repo: Repository, remote: string): Promise<string[]> {
  const listing = await git(repo, ["ls-remote", "--", remote, "refs/merge-requests/*/head"]);
  return listing.match(/(?<=\trefs\/merge-requests\/)\d+/g) ?? [];
}

async function newToRemote(
  store: Store,
  { baseTip, remoteTip }: ReviewBranch,
  tip: string,
): Promise<Op[]> {
  const excluded = [baseTip, ...(remoteTip ? [remoteTip] : [])];
  const { pending } = await readPending(store, tip, excluded);
  // A replay gives new commits to deltas that the remote has already.
  const there = remoteTip ? (await readPending(store, remoteTip, [baseTip, tip])).pending : [];
  return opsIn(lacking(pending, there));
}

async function describe(
  store: Store,
  { name, base, baseTip, kind }: ReviewBranch,
  tip: string,
): Promise<PullRequestText> {
  const sensitive = new SensitiveBullets(store.config.redact);
  const ops = (await changesBetween(store, baseTip, tip)).map((op) => sensitive.redacted(op));
  const deltas = (await readLog(store.repo, [tip, `^${baseTip}`])).flatMap(
    ({ message }) => readTrailers(message).deltas,
  );
  return {
    head: name,
    base,
    title: pullRequestTitle(kind, store.name, ops, deltas),
    body: pullRequestBody(
      store.path,
      ops,
      deltas,
      await effectsOfChanged(store, tip, ops),
      store.name,
    ),
  };
}
