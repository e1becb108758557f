import { changesBetween } from "../branches/changes-between.js";
import { commitNamed, resolveCommit } from "../git/refs.js";
import { askGit, type Repository } from "../git/repository.js";
import type { Op } from "../playbook/delta.js";
import { playbookPathsAt } from "../store/playbooks.js";
import type { Store, StoreOptions } from "../store/store.js";
import { Coverage } from "./coverage.js";

/** Takes revisions as `git diff` does: none, `A`, `A B`, `A..B` or `A...B`. */
export async function diff(store: Store, a?: string, b?: string): Promise<Op[]> {
  return changesBetween(store, ...(await endsOf(store.repo, a, b)));
}

/** The playbook that is named, or else all that the work tree or either side has. */
export function coverDiff(options: StoreOptions, a?: string, b?: string): Promise<Coverage> {
  return Coverage.open(options, async ({ repo }) => {
    const commits = (await endsOf(repo, a, b)).flatMap((commit) => commit ?? []);
    return (await Promise.all(commits.map((commit) => playbookPathsAt(repo, commit)))).flat();
  });
}

/** A null start is before the first commit, and a null end is the work tree. */
async function endsOf(
  repo: Repository,
  a?: string,
  b?: string,
): Promise<[start: string | null, end: string | null]> {
  const [, left = a, dots, right = b] =
    (b === undefined && /^(.*?)(\.{2,3})(.*)$/.exec(a ?? "")) || [];
  const from =
    left === undefined
      ? await resolveCommit(repo, "HEAD")
      : await commitNamed(repo, left || "HEAD");
  const to = right === undefined ? null : await commitNamed(repo, right || "HEAD");
  return [dots === "..." && from && to ? await askGit(repo, ["merge-base", from, to]) : from, to];
}
