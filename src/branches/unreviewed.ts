import type { Op } from "../playbook/delta.js";
import { idsOf } from "../playbook/ops.js";
import { type Pending, partOf } from "./pending.js";
import { isPersonal } from "./personal-changes.js";

/** What a push left in this clone for `ace review`, counted in bullets. */
export interface KeptBack {
  lessons: number;
  /** Bullets for which only votes wait. */
  votes: number;
}

/**
 * Parts what may be pushed from what waits for its owner to accept it. A later op on a bullet that
 * such a delta added or changed would quote it or be lost without it, so that op waits too.
 */
export function splitUnreviewed(
  pending: readonly Pending[],
  pushed: ReadonlySet<string>,
): Record<"ready" | "unreviewed", Pending[]> {
  const [ready, unreviewed]: [Pending[], Pending[]] = [[], []];
  const changed = new Set<string>();
  for (const each of pending) {
    const later = pushed.has(each.key)
      ? []
      : each.ops.filter((op) => each.delta?.unreviewed || idsOf(op).some((id) => changed.has(id)));
    if (later.length === 0) {
      ready.push(each);
      continue;
    }
    // An edit by hand is one change to the file, and cannot be cut.
    const waits = each.delta ? partOf(each, later) : each;
    const rest = each.ops.filter((op) => !waits.ops.includes(op));
    if (rest.length > 0) ready.push({ ...each, ops: rest });
    unreviewed.push(waits);
    for (const op of waits.ops) if (op.op !== "vote") for (const id of idsOf(op)) changed.add(id);
  }
  return { ready, unreviewed };
}

export function countKeptBack(ops: readonly Op[]): KeptBack {
  const lessons = new Set(ops.flatMap(({ op, id }) => (op === "vote" ? [] : [id]))).size;
  return { lessons, votes: new Set(ops.map(({ id }) => id)).size - lessons };
}

/**
 * To delete a branch from the remote may be to purge it, and it is no verdict on any one lesson. So
 * the changes that were on it, which are `gone`, stay pending and are not pushed again unasked.
 */
export function markUnreviewed(pending: readonly Pending[], gone: readonly Pending[]): Pending[] {
  const keys = new Set(gone.map(({ key }) => key));
  return pending.map((each) =>
    keys.has(each.key) && each.delta && (each.delta.kind === "learn" || isPersonal(each.delta))
      ? { ...each, delta: { ...each.delta, unreviewed: true } }
      : each,
  );
}

/** The same delta, once its owner has accepted it. */
export function reviewed(pending: Pending): Pending {
  if (!pending.delta) return pending;
  const { unreviewed: _, ...delta } = pending.delta;
  return { ...pending, delta };
}
