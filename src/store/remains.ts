import { branchName, resolveCommit } from "../git/refs.js";
import { git } from "../git/repository.js";
import { bulletTexts } from "../playbook/bullet-texts.js";
import { oneLine } from "../text/plain.js";
import { readHistory } from "./history.js";
import type { Store } from "./store.js";

/** Where history still has the text of a bullet that is recorded by its fingerprint. */
export interface Remains {
  id: string;
  /** The commits that wrote or quoted it, on this branch and on the review branches. */
  commits: string[];
  /** The branches and tags that hold one of them, a remote's as they were last fetched. */
  refs: string[];
}

export async function findRemains(store: Store, ids: ReadonlySet<string>): Promise<Remains[]> {
  if (ids.size === 0) return [];
  const quoting = new Map([...ids].map((id) => [id, new Set<string>()]));
  const reviewed = await refsWith(store, ["refs/heads/ace/*/*", "refs/remotes/*/ace/*/*"]);
  for (const ref of ["HEAD", ...reviewed]) {
    const { changes } = await readHistory(store, await resolveCommit(store.repo, ref));
    for (const { commit, ops } of changes)
      for (const { id } of ops.flatMap(bulletTexts)) quoting.get(id)?.add(commit);
  }
  const found: Remains[] = [];
  for (const [id, [...commits]] of quoting) {
    const holding = commits.map((commit) => `--contains=${commit}`);
    const refs =
      commits.length > 0
        ? await refsWith(store, [...holding, "refs/heads", "refs/remotes", "refs/tags"])
        : [];
    found.push({ id, commits, refs: refs.map(branchName) });
  }
  return found;
}

export function describeRemains(remains: readonly Remains[]): string[] {
  const places = remains.map(({ id, commits, refs }) =>
    commits.length > 0
      ? `The text of ${id} is still in history, in ${commits.map((commit) => commit.slice(0, 7)).join(", ")}${refs.length > 0 ? `, on ${refs.join(", ")}` : ""}.`
      : `No commit on this branch has the text of ${id}.`,
  );
  if (remains.some(({ commits }) => commits.length > 0))
    places.push(
      "Only rewriting history takes it out. If it holds a credential, change that credential.",
    );
  return places.map(oneLine);
}

async function refsWith({ repo }: Store, filters: readonly string[]): Promise<string[]> {
  const listing = await git(repo, ["for-each-ref", "--format=%(refname)", ...filters]);
  return listing.split("\n").filter((ref) => ref && !ref.endsWith("/HEAD"));
}
