import { decidedAt } from "../../branches/decided-elsewhere.js";
import { openReviewBranch } from "../../branches/review-branch.js";
import { branchStatus } from "../../branches/status.js";
import { AceError } from "../../errors.js";
import { resolveCommit } from "../../git/refs.js";
import { append, indexBy } from "../../lists.js";
import { opsIn, takenIds } from "../../playbook/ops.js";
import { findRemains } from "../../store/remains.js";
import { readSnapshot } from "../../store/snapshot.js";
import type { Store } from "../../store/store.js";
import { resolveSettings } from "../settings.js";
import { existingBranches, type SyncOptions } from "../sync.js";
import type { Decision } from "./decisions.js";
import { decideHere } from "./here.js";
import { heldItems, idsIn, pendingItems, type ReviewItem, votedDownItems } from "./items.js";
import { decideOnRequest } from "./on-request.js";
import type { Review, ReviewReport } from "./report.js";

/** All that waits for a person. It writes no branch. */
export async function openReview(store: Store, options: SyncOptions): Promise<Review> {
  const review: Omit<Review, "settled"> = { items: [], branches: [] };
  const { margin } = resolveSettings(store.config);
  const head = await resolveCommit(store.repo, "HEAD");
  for (const branch of await existingBranches(store, options)) {
    const found = await branchStatus(store, branch, await resolveCommit(store.repo, branch.ref));
    // A request is for the base, whatever this branch has.
    const decided = await decidedAt(store, branch, options.pr ? null : head);
    const left = found.left.filter(({ key }) => !decided.has(key));
    review.branches.push({ ...found, left, branch });
    const base = await readSnapshot(store, branch.baseTip);
    append(review.items, pendingItems(branch.name, found.left, base, { margin, decided }));
  }
  const fetches = options.pr && !options.dryRun;
  const home = fetches ? (await openReviewBranch(store, "learn", options)).baseTip : head;
  const decided = new Set(
    review.branches.flatMap(({ left }) =>
      left
        .filter(({ delta }) => delta?.kind === "review")
        .flatMap(({ ops }) => ops.map(({ id }) => id)),
    ),
  );
  const snapshot = await readSnapshot(store, home);
  // A bullet that a pending change takes out is one item, so that one verdict has one meaning.
  const going = new Set(
    opsIn(review.items).flatMap((op) => (op.op === "remove" ? op.id : takenIds(op))),
  );
  const landed = [...heldItems(snapshot, margin), ...votedDownItems(snapshot, margin)];
  append(
    review.items,
    landed.filter(({ id }) => !decided.has(id) && !going.has(id)),
  );
  const refinedAway = snapshot.history.changes.flatMap(({ ops }) => ops.flatMap(takenIds));
  const settled = {
    accept: new Set([...snapshot.playbook.bullets.map(({ id }) => id), ...refinedAway]),
    reject: new Set(snapshot.rejected.bullets.map(({ id }) => id)),
  };
  return { ...review, settled };
}

export interface ReviewChoices {
  /** Bullet ids, or `all` for whatever is not named in `reject`. */
  accept?: readonly string[];
  reject?: readonly string[];
  why?: string;
}

export function decisionsFrom(
  { items, settled }: Review,
  { accept = [], reject = [], why }: ReviewChoices,
): Decision[] {
  const itemsById = indexBy(items, idsIn);
  const named = (ids: readonly string[], already: Set<string>): ReviewItem[] =>
    ids
      .filter((id) => id !== "all")
      .flatMap((id) => {
        const found = itemsById.get(id) ?? [];
        if (found.length > 0 || already.has(id)) return found;
        throw new AceError(
          "not-found",
          `Nothing waits for review on ${id}. \`ace review --json\` lists what does.`,
        );
      });
  const accepted = new Set(named(accept, settled.accept));
  const rejected = new Set(named(reject, settled.reject));
  const [acceptsAll, rejectsAll] = [accept.includes("all"), reject.includes("all")];
  const both =
    [...accepted].find((item) => rejected.has(item))?.id ??
    (acceptsAll && rejectsAll ? "all" : null);
  if (both) throw new AceError("usage", `${both} cannot be both accepted and rejected.`);
  const staying = new Set(
    items.flatMap((item) => (item.votedDown && !rejected.has(item) ? item.id : [])),
  );
  return items.flatMap((item): Decision[] => {
    // To reject all that is proposed must not remove a bullet that a person chose.
    if (rejected.has(item) || (rejectsAll && !accepted.has(item) && !item.votedDown))
      return [{ item, verdict: "reject", why }];
    // Nor can accepting all both keep such a bullet and put a lesson in its place.
    const isIncluded = acceptsAll && !staying.has(item.changes?.id ?? "");
    return accepted.has(item) || isIncluded ? [{ item, verdict: "accept" }] : [];
  });
}

export async function applyDecisions(
  store: Store,
  review: Review,
  decisions: readonly Decision[],
  options: SyncOptions,
): Promise<ReviewReport> {
  const idsWith = (wanted: string): string[] => [
    ...new Set(decisions.filter(({ verdict }) => verdict === wanted).map(({ item }) => item.id)),
  ];
  const { withheld, ...done } = await (options.pr ? decideOnRequest : decideHere)(
    store,
    review,
    decisions,
    options,
  );
  return {
    ...done,
    accepted: idsWith("accept"),
    rejected: idsWith("reject"),
    waiting: review.items.length - decisions.length,
    remains: await findRemains(store, new Set(withheld), options),
  };
}
