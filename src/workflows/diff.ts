import { changesBetween } from "../branches/changes-between.js";
import { commitNamed, resolveCommit } from "../git/refs.js";
import { askGit } from "../git/repository.js";
import type { Op } from "../playbook/delta.js";
import type { Store } from "../store/store.js";

/** Takes revisions as `git diff` does: none, `A`, `A B`, `A..B` or `A...B`. */
export async function diff(store: Store, a?: string, b?: string): Promise<Op[]> {
  const [, left = a, dots, right = b] =
    (b === undefined && /^(.*?)(\.{2,3})(.*)$/.exec(a ?? "")) || [];
  const from =
    left === undefined
      ? await resolveCommit(store.repo, "HEAD")
      : await commitNamed(store.repo, left || "HEAD");
  const to = right === undefined ? null : await commitNamed(store.repo, right || "HEAD");
  const start =
    dots === "..." && from && to ? await askGit(store.repo, ["merge-base", from, to]) : from;
  return changesBetween(store, start, to);
}
