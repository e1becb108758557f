import { compareLink, forgeOf, mergeRequestOptions, type PullRequestText } from "../forge/forge.js";
import { openPullRequest } from "../forge/github.js";
import { readLog } from "../git/log.js";
import { push } from "../git/remote.js";
import { readSetting } from "../git/repository.js";
import type { Op } from "../playbook/delta.js";
import { opsIn } from "../playbook/ops.js";
import { readTrailers } from "../playbook/trailer.js";
import { pullRequestBody, pullRequestTitle } from "../render/pull-request.js";
import { SensitiveBullets } from "../store/sensitive-bullets.js";
import type { Store } from "../store/store.js";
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
  const { name, base, remoteTip, remote } = branch;
  const [url, named] = await Promise.all([
    readSetting(repo, `remote.${remote}.url`),
    readSetting(repo, "ace.forge"),
  ]);
  const forge = forgeOf(url ?? "", named);
  const proposal = tip && request ? await describe(store, branch, tip) : null;
  const ops = tip && tip !== remoteTip ? await newToRemote(store, branch, tip) : [];
  let said: string | null = "";
  if (tip !== remoteTip) {
    const options = proposal && forge.isGitLab ? mergeRequestOptions(proposal) : [];
    await store.beforePush?.(name, ops);
    said = await push(repo, remote as string, {
      branch: name,
      commit: tip,
      expected: remoteTip,
      options,
    });
    if (said === null) return null;
    updateNotes(store, branch, { seen: tip ?? undefined });
  }
  const where = { branch: name, base, ops, keptBack };
  if (!proposal) return { ...where, status: tip ? "pushed" : "empty", url: null };
  if (forge.isGitLab) {
    return {
      ...where,
      status: remoteTip ? "updated" : "opened",
      url: /https?:\/\/\S+\/merge_requests\/\d+/.exec(said)?.[0] ?? null,
    };
  }
  const link = compareLink(forge, proposal);
  return {
    ...where,
    ...((await openPullRequest(repo.root, proposal, link)) ?? { status: "link", url: link }),
  };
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
    title: pullRequestTitle(kind, store.name, ops),
    body: pullRequestBody(store.path, ops, deltas),
  };
}
