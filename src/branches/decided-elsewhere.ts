// A review on another branch than the base commits there, and that branch may never be merged. So
// what it decides also stays on the review branch until the base has it, and the notes say so.

import { objectIds } from "../git/read-objects.js";
import { git } from "../git/repository.js";
import { indexBy } from "../lists.js";
import type { Op } from "../playbook/delta.js";
import { opsIn } from "../playbook/ops.js";
import { type Change, readHistory } from "../store/history.js";
import type { Store } from "../store/store.js";
import { keyOf, type Pending } from "./pending.js";
import { type ReviewBranch, updateNotes } from "./review-branch.js";

export function isBaseOf({ base }: ReviewBranch, ref: string): boolean {
  // A base of HEAD is whatever is checked out.
  return base === "HEAD" || ref === `refs/heads/${base}`;
}

export function decidedKeys({ notes }: ReviewBranch): Set<string> {
  return new Set(notes.decided?.flatMap(({ keys }) => keys));
}

export function noteDecided(
  store: Store,
  branch: ReviewBranch,
  commit: string,
  decided: readonly Pending[],
): void {
  if (decided.length === 0) return;
  const note = { commit, keys: decided.map(({ key }) => key) };
  updateNotes(store, branch, { decided: [...(branch.notes.decided ?? []), note] });
}

/** The keys of what was decided elsewhere, and `tip` has by a merge or by its trailer. */
export async function decidedAt(
  store: Store,
  branch: ReviewBranch,
  tip: string | null,
): Promise<Set<string>> {
  const { decided = [] } = branch.notes;
  if (!tip || decided.length === 0) return new Set();
  // Git may have collected a commit that only the notes name.
  const names = decided.map(({ commit }) => commit);
  const commits = new Set((await objectIds(store.repo, names)).flatMap((oid) => oid ?? []));
  const input = [`^${tip}`, ...commits].map((line) => `${line}\n`).join("");
  for (const beyond of (await git(store.repo, ["rev-list", "--stdin"], { input })).split("\n"))
    commits.delete(beyond);
  const inHistory = new Set((await readHistory(store, tip)).changes.map(keyOf));
  return new Set(
    decided.flatMap(({ commit, keys }) =>
      keys.filter((key) => commits.has(commit) || inHistory.has(key)),
    ),
  );
}

/**
 * Those whose every op is in a squash that kept no trailers. Each is judged by itself, since the
 * squash of another branch is no verdict on the deltas around it.
 */
export function squashedOf(decided: readonly Pending[], squashes: readonly Change[]): Pending[] {
  const done = indexBy(opsIn(squashes), ({ id }) => [id]);
  const shows = (id: string, matches: (op: Op) => boolean): boolean =>
    done.get(id)?.some(matches) ?? false;
  const isIn = (op: Op): boolean => {
    if (op.op === "merge") return op.from.every((id) => shows(id, (each) => each.op === "remove"));
    if (op.op === "remove") return shows(op.id, (each) => each.op === "remove");
    // A new bullet arrives with its edits and votes in it.
    return shows(op.id, (each) =>
      op.op === "vote" && (each.op === "vote" || each.op === "add")
        ? (each.helpful ?? 0) >= op.helpful && (each.harmful ?? 0) >= op.harmful
        : each.op === op.op || each.op === "add",
    );
  };
  return decided.filter(({ ops }) => ops.length > 0 && ops.every(isIn));
}
