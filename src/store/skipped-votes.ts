import { readLog } from "../git/log.js";
import { isAncestor } from "../git/refs.js";
import { git } from "../git/repository.js";
import { append } from "../lists.js";
import type { Delta } from "../playbook/delta.js";
import { opsIn } from "../playbook/ops.js";
import { readTrailers } from "../playbook/trailer.js";
import type { Snapshot } from "./snapshot.js";
import type { Store } from "./store.js";
import { absentDeltas } from "./written-deltas.js";

const LATEST_REBASES = 20;

/**
 * A rebase skips a commit if the other side has one with the same diff, as two equal votes have.
 * That leaves no trace in history, so only the reflog of the clone that rebased can tell.
 */
export async function votesSkippedByRebase(
  store: Store,
  { tip, history }: Snapshot,
): Promise<Delta[]> {
  const { repo, path } = store;
  const absent = new Set(
    absentDeltas(store, history)
      .filter(({ effects }) => effects.every(({ op }) => op === "vote"))
      .map(({ id }) => id),
  );
  if (!tip || absent.size === 0) return [];
  const rebases = await latestRebases(store);
  if (rebases.length === 0) return [];
  const left = await readLog(
    repo,
    ["--ignore-missing", ...rebases.map(({ old }) => old), `^${tip}`],
    [path],
  );
  const found: Delta[] = [];
  for (const { oid, message } of left) {
    const deltas = readTrailers(message).deltas.filter(({ id }) => absent.delete(id));
    if (deltas.length === 0) continue;
    const marks = ["--cherry-mark", "--no-merges", `${tip}...${oid}`, "--", path];
    const same = [...(await git(repo, ["rev-list", ...marks])).matchAll(/^=(\w+)/gm)].map(
      ([, each]) => each,
    );
    // The twin may be this very vote, after a squash or under another message.
    const twin = history.changes.findIndex(({ commit, delta }) => delta && same.includes(commit));
    if (!same.includes(oid) || twin === -1) continue;
    const since = opsIn(history.changes.slice(twin).filter(({ delta }) => !delta));
    const isEdited = opsIn(deltas).some(({ id }) =>
      since.some((op) => op.op === "vote" && op.id === id),
    );
    if (isEdited) continue;
    for (const { old, result } of rebases) {
      if (!(await isAncestor(repo, result, tip)) || !(await isAncestor(repo, oid, old))) continue;
      append(found, deltas);
      break;
    }
  }
  return found;
}

/** Each rebased branch's tip, before and after. */
async function latestRebases({ repo }: Store): Promise<{ old: string; result: string }[]> {
  const listing = await git(repo, [
    "log",
    "--no-show-signature",
    "--walk-reflogs",
    "--branches",
    "--grep-reflog=finish.*: .* onto ",
    `--max-count=${LATEST_REBASES}`,
    "--format=%H %gD",
  ]);
  return [...listing.matchAll(/^(\w+) (\S+)@\{(\d+)\}$/gm)].map(([, result = "", ref, entry]) => ({
    old: `${ref}@{${Number(entry) + 1}}`,
    result,
  }));
}
