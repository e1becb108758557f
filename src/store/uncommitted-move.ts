import { AceError } from "../errors.js";
import { resolveCommit } from "../git/refs.js";
import { git } from "../git/repository.js";
import { byId } from "../playbook/ops.js";
import { withVersions } from "./past-versions.js";
import type { Store } from "./store.js";

/**
 * Refuses to set up a playbook that is another one, moved. History follows a rename only within
 * one commit, so committing the new path alone would cut it off from its rejections and its logs.
 */
export async function refuseUncommittedMove(store: Store, blob: string): Promise<void> {
  if (!(await resolveCommit(store.repo, "HEAD"))) return;
  const listing = await git(store.repo, ["diff-index", "-z", "--diff-filter=D", "HEAD", "--"]);
  const deleted = [...listing.matchAll(/:\d+ \d+ (\w+) \w+ D\0([^\0]+)\0/g)]
    .map(([, oid = "", path = ""]) => ({ oid, path }))
    .filter(({ path }) => path.endsWith(".md") && !path.endsWith(".rejected.md"));
  const versions = withVersions(store, deleted, ({ oid }) => [oid, blob]);
  for await (const [{ oid, path }, old = [], moved = []] of versions) {
    const bullets = byId(old);
    if (oid === blob || moved.some(({ id, text }) => bullets.get(id)?.text === text))
      throw new AceError(
        "repository-busy",
        `${path} has been moved to ${store.path}. Commit that move first, so that the playbook keeps its history and its rejections.`,
      );
  }
}
