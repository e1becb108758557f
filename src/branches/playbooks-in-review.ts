import { askRemote, fetchBranches, findRemote, trackingRef } from "../git/remote.js";
import { git, type Repository } from "../git/repository.js";
import { namesFor } from "../store/location.js";
import { playbookPathsAt } from "../store/playbooks.js";
import type { Store } from "../store/store.js";
import { BRANCH_KINDS, reviewBranchName } from "./review-branch.js";

const REVIEW_BRANCH = new RegExp(`^ace/(?:${BRANCH_KINDS.join("|")})/[^/]+$`);

/**
 * The paths of the playbooks that have a review branch, here or on the remote. Only a branch that
 * belongs to none of the `known` paths is looked into. With `fetches`, the remote itself is asked.
 */
export async function playbooksInReview(
  store: Store,
  known: readonly string[],
  { fetches }: { fetches?: boolean },
): Promise<string[]> {
  const { repo } = store;
  const ownerOf = (branch: string, paths: readonly string[]): string | undefined =>
    paths.find((path) =>
      BRANCH_KINDS.some(
        (kind) => reviewBranchName({ ...store, ...namesFor(path) }, kind) === branch,
      ),
    );
  const remote = await findRemote(repo);
  const owners: (string | undefined)[] = [];
  if (remote && fetches) {
    const state = await askRemote(repo, remote);
    const branches = [...state.branches].filter((name) => REVIEW_BRANCH.test(name));
    for (const name of branches) owners.push(ownerOf(name, known));
    const unknown = branches.filter((name) => !ownerOf(name, known));
    await fetchBranches(repo, remote, unknown, state);
  }
  for (const prefix of ["refs/heads/", ...(remote ? [trackingRef(remote, "")] : [])]) {
    for (const ref of await refsUnder(repo, `${prefix}ace/`)) {
      const name = ref.slice(prefix.length);
      if (REVIEW_BRANCH.test(name))
        owners.push(ownerOf(name, known) ?? ownerOf(name, await playbookPathsAt(repo, ref)));
    }
  }
  return [...new Set(owners.flatMap((path) => path ?? []))];
}

/** The paths of the playbooks for which an outbox may hold what `--push` could not send. */
export async function playbooksInOutboxes(repo: Repository): Promise<string[]> {
  const refs = await refsUnder(repo, "refs/ace/outbox/");
  return (await Promise.all(refs.map((ref) => playbookPathsAt(repo, ref)))).flat();
}

async function refsUnder(repo: Repository, prefix: string): Promise<string[]> {
  const listing = await git(repo, ["for-each-ref", "--format=%(refname)", prefix]);
  return listing.split("\n").filter(Boolean);
}
