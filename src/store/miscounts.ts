import { areEqual, COUNTERS, type Counters, NONE, negated } from "../playbook/counters.js";
import type { Op, OpOf } from "../playbook/delta.js";
import { opsIn } from "../playbook/ops.js";
import { shortHash } from "../text/hash.js";
import type { Change } from "./change.js";
import type { CommitToExplain } from "./hand-edits.js";
import { commitMessage } from "./message.js";

/** The kind of a delta that corrects counters. Its votes are no new ones. */
export const RECOUNT = "recount";

export type VoteOp = OpOf<"vote">;

/** Votes that Git lost or counted twice in one commit. */
export interface Miscount {
  /** The id of the delta that corrects it. Clones agree on it, so it is corrected once. */
  id: string;
  commit: string;
  corrections: VoteOp[];
  /** How many changes history had by then. */
  at: number;
}

/**
 * Whether this difference between a commit and its trailers is Git's doing, in a squash, a rebase
 * or a cherry-pick. Any other is a person's edit.
 */
export function isMiscount(
  op: Op,
  commit: CommitToExplain,
  earlier: readonly Change[],
): op is VoteOp {
  const { deltas, fresh, message } = commit;
  if (op.op !== "vote" || deltas.length === 0) return false;
  const last = earlier.findLast(({ ops }) => ops.some(({ id }) => id === op.id));
  if (!last?.delta) return false;
  const repeated = opsIn(deltas.filter((delta) => !fresh.includes(delta)));
  if (areEqual(op, votesFor(op.id, repeated))) return true;
  // Git drops a vote for a bullet that the other side has merged away.
  const goneInto = opsIn(earlier).flatMap((each) =>
    each.op === "merge" && each.id === op.id ? each.from : [],
  );
  if (goneInto.some((id) => areEqual(negated(op), votesFor(id, opsIn(fresh))))) return true;
  // Git takes the same change on both sides for one. Under ace's own subject, it is an amend.
  const isSquash = message.split("\n", 1)[0] !== commitMessage(deltas).split("\n", 1)[0];
  const hasTwin = last.ops.some((each) => each.op === "vote" && each.id === op.id);
  const isAllMissing = areEqual(negated(op), votesFor(op.id, opsIn(fresh)));
  return isSquash && hasTwin && isAllMissing && !message.includes('Revert "');
}

export function miscountIn(commit: CommitToExplain, wrong: VoteOp[], at: number): Miscount {
  return {
    id: shortHash(RECOUNT, ...commit.deltas.map(({ id }) => id)),
    commit: commit.oid,
    corrections: wrong.map((op) => ({ ...op, ...negated(op) })),
    at,
  };
}

function votesFor(id: string, ops: readonly Op[]): Counters {
  const sum = { ...NONE };
  for (const op of ops)
    if (op.op === "vote" && op.id === id) for (const name of COUNTERS) sum[name] += op[name];
  return sum;
}
