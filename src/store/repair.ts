import { rejectOp } from "../playbook/invert.js";
import { RECOUNT } from "./miscounts.js";
import { holdOp, opposedLessons } from "./opposed-lessons.js";
import { openMiscounts } from "./recount.js";
import { displacedEntries } from "./rejections.js";
import { votesSkippedByRebase } from "./skipped-votes.js";
import { squashedRejections } from "./squashed-rejections.js";
import { undoneMoves } from "./stale-commits.js";
import type { Store } from "./store.js";
import type { Transaction } from "./transaction.js";

const ENTRIES_MESSAGE = `Put rejections back in the rejected file

A revert or a rename took them out of it. To allow one of these lessons
again, delete its entry.
`;

/**
 * Commits what Git has lost by accident since ace last wrote, holds a lesson that has met its
 * opposite, and gives a line for each repair.
 * A review branch or the outbox takes only the recounts, which every clone works out alike.
 */
export async function repair(
  store: Store,
  transaction: Transaction,
  { isProposal, forgets }: { isProposal: boolean; forgets?: boolean },
): Promise<string[]> {
  const { base } = transaction;
  const told: string[] = [];
  const commit = async (note: string, message?: string): Promise<void> => {
    if (await transaction.commit({ message })) told.push(`${note} That is now put right.`);
  };

  for (const { commit: wrong, id, corrections } of await openMiscounts(store, base)) {
    const note = `Git miscounted votes in commit ${wrong.slice(0, 7)}.`;
    transaction.apply(transaction.newDelta(RECOUNT, corrections, { id, note }));
    await commit(note);
  }
  if (isProposal) return told;

  for (const delta of await votesSkippedByRebase(store, base)) transaction.apply(delta);
  await commit("A rebase took two equal votes for one.");

  for (const { commit: stale, id, ops } of await undoneMoves(store.repo, base.history.changes)) {
    const note = `Commit ${stale.slice(0, 7)} undid the work of an ace that was killed.`;
    transaction.apply(transaction.newDelta("restore", ops, { id, note }));
    await commit(note);
  }

  const entries = displacedEntries(base);
  if (entries.length > 0 && !forgets) {
    transaction.rejected.putBack(entries);
    const note = `A revert or a rename left rejections out of ${store.rejectedPath}.`;
    await commit(note, ENTRIES_MESSAGE);
  }

  const squashed = (await squashedRejections(store, base)).map(rejectOp);
  if (squashed.length > 0) {
    const note = "deleted by hand before a squash or in an amend";
    transaction.apply(transaction.newDelta("restore", squashed, { note }));
    await commit("A squash or an amend left no record of a lesson that was deleted.");
  }

  for (const { lesson, opposite } of opposedLessons(base, transaction.margin)) {
    const op = transaction.draft.get(opposite.id) && holdOp(lesson, opposite);
    const note = `${lesson.id} says the opposite of ${opposite.id}.`;
    if (op) transaction.apply(transaction.newDelta("restore", [op], { note }));
    if (await transaction.commit()) told.push(`${note} It is now held, for \`ace review\`.`);
  }
  return told;
}
