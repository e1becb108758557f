import { append } from "../lists.js";
import type { Bullet } from "../playbook/bullet.js";
import { bulletsAfter } from "../playbook/bullets-after.js";
import type { Delta, Op } from "../playbook/delta.js";
import { opsBetween, opsIn } from "../playbook/ops.js";
import { type VersionName, withVersions } from "./past-versions.js";
import type { PlaybookCommit, VersionChange } from "./playbook-commits.js";
import type { Store } from "./store.js";

export interface CommitToExplain extends PlaybookCommit {
  /** Its deltas that no earlier commit has. */
  fresh: Delta[];
}

/** Commits that each start from the version that the one before left. */
interface Stretch extends VersionChange {
  commits: CommitToExplain[];
}

/**
 * By commit, what it did to bullets that its trailers do not say. An amend or a squash can hide
 * an edit behind trailers. Reading every version would be slow, so a stretch of ace's commits is
 * checked at its ends, and halved only if its deltas do not lead from one end to the other.
 */
export async function unexplainedOps(
  store: Store,
  commits: readonly CommitToExplain[],
  survivors: ReadonlyMap<string, string>,
): Promise<Map<string, Op[]>> {
  const found = new Map<string, Op[]>();
  let stretches = stretchesOf(store, commits);
  while (stretches.length > 0) {
    const halves: Stretch[] = [];
    for await (const [stretch, old = [], next = []] of withVersions(store, stretches, endsOf)) {
      const claimed = opsIn(stretch.commits.flatMap(({ fresh }) => fresh));
      const expected: Bullet[] = [...bulletsAfter(old, claimed, survivors).values()];
      const ops = opsBetween(expected, next);
      const [first, ...rest] = stretch.commits;
      if (ops.length === 0 || !first) continue;
      if (rest.length === 0) found.set(first.oid, ops);
      else {
        const middle = Math.ceil(stretch.commits.length / 2);
        for (const half of [stretch.commits.slice(0, middle), stretch.commits.slice(middle)])
          append(halves, stretchesOf(store, half));
      }
    }
    stretches = halves;
  }
  return found;
}

export function endsOf({ before, after }: VersionChange): VersionName[] {
  return [before, after];
}

function stretchesOf({ path }: Store, commits: readonly CommitToExplain[]): Stretch[] {
  const stretches: Stretch[] = [];
  let open: Stretch | undefined;
  for (const commit of commits) {
    const { oid, parents, playbook, fresh, unread } = commit;
    const hasDeltas = fresh.length > 0;
    // The oldest commit of a shallow clone seems to add all that its deltas stood on.
    const isRoot = hasDeltas && parents.length === 0;
    if (unread.length > 0 || parents.length > 1 || isRoot || !(playbook || hasDeltas)) continue;
    const change = playbook ?? { before: `${oid}:${path}`, after: `${oid}:${path}` };
    if (hasDeltas && open?.after === change.before) {
      open.commits.push(commit);
      open.after = change.after;
    } else {
      const stretch = { ...change, commits: [commit] };
      stretches.push(stretch);
      open = hasDeltas ? stretch : undefined;
    }
  }
  return stretches;
}
