import type { Bullet } from "../playbook/bullet.js";
import type { ParsedPlaybook } from "../playbook/parse.js";
import { folded } from "../text/plain.js";
import type { DisplacedEntry } from "./displaced-entries.js";
import type { Change } from "./history.js";
import { isKeptEntry, type Rejection, readEntry } from "./rejection-entry.js";

export interface Decisions {
  playbook: Pick<ParsedPlaybook, "bullets">;
  /** The rejected file. */
  rejected: Pick<ParsedPlaybook, "bullets">;
  history: { changes: readonly Change[]; displaced?: readonly DisplacedEntry[] };
}

/** Those in the rejected file, and those last removed by a commit that ace did not make. */
export function rejectionsIn({ playbook, rejected, history }: Decisions): Rejection[] {
  const found = new Map<string, Rejection>();
  for (const { delta, ops, author, date, subject } of history.changes) {
    for (const op of ops) {
      if (op.op === "remove" && op.reason === "reject" && !delta) {
        found.set(op.id, { ...op.bullet, by: author, on: date.slice(0, 10), why: subject });
      } else if (op.op === "remove" || op.op === "add") found.delete(op.id);
      if (op.op !== "add" || delta?.kind !== "edit") continue;
      for (const [id, { text }] of found) if (folded(text) === folded(op.text)) found.delete(id);
    }
  }
  for (const entry of [...displacedEntries({ playbook, rejected, history }), ...rejected.bullets])
    if (!isKeptEntry(entry)) found.set(entry.id, readEntry(entry));
  for (const { id } of playbook.bullets) found.delete(id);
  return [...found.values()];
}

/** The entries that belong in the rejected file, and that a revert or a rename left out of it. */
export function displacedEntries({ playbook, rejected, history }: Decisions): Bullet[] {
  return (history.displaced ?? []).flatMap(({ entry, at }) => {
    const hasId = ({ id }: { id: string }): boolean => id === entry.id;
    const isLifted = history.changes
      .slice(at)
      .some(({ delta, ops }) =>
        ops.some(
          (op) =>
            op.op === "add" &&
            (hasId(op) || (delta?.kind === "edit" && folded(op.text) === folded(entry.text))),
        ),
      );
    // A `kept` entry is about a live bullet, and a rejection about one that is gone.
    const stillApplies = playbook.bullets.some(hasId) === isKeptEntry(entry);
    return stillApplies && !isLifted && !rejected.bullets.some(hasId) ? [entry] : [];
  });
}

/** The bullets that refine took or reworded, or proposed to, and that a person put back or kept. */
export function keptIn({ rejected, history }: Omit<Decisions, "playbook">): Set<string> {
  const kept = new Set(rejected.bullets.filter(isKeptEntry).map(({ id }) => id));
  const gone = new Set<string>();
  const earlierTexts = new Map<string, string | undefined>();
  for (const { delta, ops } of history.changes) {
    for (const op of ops) {
      if (op.op === "merge") for (const id of op.from) gone.add(id);
      // A squash may have dropped the trailer that said why a bullet went.
      else if (op.op === "remove" && (op.reason === "prune" || !delta)) gone.add(op.id);
      else if (op.op === "add" && gone.delete(op.id) && !delta) kept.add(op.id);
      else if (op.op === "update" && op.text !== undefined) {
        if (delta?.kind === "refine") earlierTexts.set(op.id, op.before.text);
        else if (earlierTexts.get(op.id) === op.text) kept.add(op.id);
      }
    }
  }
  return kept;
}
