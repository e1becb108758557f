import type { Bullet } from "../playbook/bullet.js";
import { endsOf } from "./hand-edits.js";
import { namesFor } from "./location.js";
import { withVersions } from "./past-versions.js";
import type { PlaybookCommit, Rename, VersionChange } from "./playbook-commits.js";
import { saysRevert } from "./rollbacks.js";
import type { Store } from "./store.js";

/** An entry that the rejected file lost to a revert or a rename, with no verdict on the entry. */
export interface DisplacedEntry {
  entry: Bullet;
  /** How many changes history had by then. */
  at: number;
}

interface EntryEdit extends VersionChange {
  at: number;
  displaces: boolean;
}

/** Brings the list up to date with these commits. Only an edit of the file itself lifts an entry. */
export async function followEntries(
  store: Store,
  known: readonly DisplacedEntry[],
  commits: readonly (PlaybookCommit & { at: number; isRollback: boolean })[],
  renames: readonly Rename[],
): Promise<DisplacedEntry[]> {
  const edits = commits.flatMap((commit): EntryEdit[] => {
    const { oid, at, rejected } = commit;
    const rename = renames.find((each) => each.commit === oid);
    if (rename) {
      const before = `${oid}^:${namesFor(rename.from).rejectedPath}`;
      return [{ before, after: rejected?.after ?? null, at, displaces: true }];
    }
    const displaces = commit.isRollback || saysRevert(commit);
    return rejected ? [{ ...rejected, at, displaces }] : [];
  });
  const first = known.length > 0 ? 0 : edits.findIndex(({ displaces }) => displaces);
  if (first === -1) return [];
  const found = new Map(known.map((each) => [each.entry.id, each]));
  for (const edit of edits.slice(first)) {
    if (!edit.displaces && found.size === 0) continue;
    for await (const [, old = [], next = []] of withVersions(store, [edit], endsOf)) {
      if (edit.displaces) for (const entry of old) found.set(entry.id, { entry, at: edit.at });
      for (const { id } of next) found.delete(id);
    }
  }
  return [...found.values()];
}
