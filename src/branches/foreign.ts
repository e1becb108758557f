import { AceError } from "../errors.js";
import type { LoggedCommit } from "../git/log.js";
import { readTrailers } from "../playbook/trailer.js";
import { ownFiles } from "../store/setup-files.js";
import type { Store } from "../store/store.js";

/** A replay carries only what it understands, so it must not be run over anything else. */
export async function refuseForeign(
  store: Store,
  branch: string,
  commits: readonly LoggedCommit[],
): Promise<void> {
  const own = ownFiles(store);
  for (const { oid, files, message } of commits) {
    const other = files.find(({ path }) => !own.includes(path))?.path;
    const [unread] = readTrailers(message).unread;
    if (!other && !unread) continue;
    const what = other ? `changes ${other}` : `has ${unread}`;
    throw new AceError(
      "repository-busy",
      `Commit ${oid.slice(0, 7)} on ${branch} ${what}, so ace leaves the branch alone. Merge it, or move that commit off it.`,
    );
  }
}
