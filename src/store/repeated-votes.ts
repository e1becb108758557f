import { negated } from "../playbook/counters.js";
import { shortHash } from "../text/hash.js";
import type { Change } from "./change.js";
import { type Miscount, RECOUNT } from "./miscounts.js";

/**
 * A run has one say on each bullet. Two branches that each read it, at different lengths or with
 * different feedback, give it a second say once Git joins them.
 */
export function repeatedVotes(changes: readonly Change[]): Miscount[] {
  const reverted = new Set(changes.map(({ delta }) => delta?.reverts));
  const bySource = new Map<string, Change[]>();
  const found: Miscount[] = [];
  for (const [at, change] of changes.entries()) {
    const { commit, delta, ops } = change;
    if (delta?.kind !== "learn" || !delta.source || reverted.has(delta.id)) continue;
    const earlier = bySource.get(delta.source.id) ?? [];
    const isJudged = (id: string): boolean =>
      earlier.some((each) => each.ops.some((op) => op.id === id));
    const corrections = ops.flatMap((op) =>
      op.op === "vote" && isJudged(op.id) ? [{ op: op.op, id: op.id, ...negated(op) }] : [],
    );
    if (corrections.length > 0)
      found.push({ id: shortHash(RECOUNT, "repeated", delta.id), commit, corrections, at });
    earlier.push(change);
    bySource.set(delta.source.id, earlier);
  }
  return found;
}
