import { readObjects } from "../git/read-objects.js";
import { git, gitBytes, readAttribute } from "../git/repository.js";
import { writablePath } from "../store/location.js";
import { readPlaybookFile } from "../store/playbook-file.js";
import type { Store } from "../store/store.js";
import { writeAtomically } from "../system/files.js";
import { mergeBytes } from "./merge-files.js";

export interface Resolved {
  path: string;
  /** `by-hand` is a file whose markers someone has already taken out, which is left as it is. */
  status: "resolved" | "conflict" | "by-hand" | "deleted-on-one-side";
  /** The bullets that still have markers, and `prose` if other lines do. */
  conflicts: string[];
}

/**
 * Does the merge driver's job for the playbooks that Git stopped at, and stages those that come
 * clean.
 */
export async function resolve(store: Store, { dryRun }: { dryRun?: boolean }): Promise<Resolved[]> {
  const listing = await git(store.repo, ["ls-files", "--unmerged", "-z"]);
  const results: Resolved[] = [];
  for (const path of new Set(listing.match(/(?<=(?:^|\0)100\d+ \w+ \d\t)[^\0]+/g))) {
    const driver = await readAttribute(store.repo, "merge", path);
    if (driver === "ace" || path === store.path || path === store.rejectedPath)
      results.push({ path, ...(await resolveFile(store, path, dryRun)) });
  }
  return results;
}

async function resolveFile(
  { repo }: Store,
  path: string,
  dryRun = false,
): Promise<Omit<Resolved, "path">> {
  const [base, ours, theirs] = (
    await readObjects(
      repo,
      [1, 2, 3].map((stage) => `:${stage}:${path}`),
    )
  ).map((blob) => blob?.content ?? null);
  const file = writablePath(repo.root, path);
  if (!(ours && theirs)) {
    // Reverting the first rejection deletes the rejected file, and later ones must stay in it.
    if (!path.endsWith(".rejected.md")) return { status: "deleted-on-one-side", conflicts: [] };
  } else if (
    !readPlaybookFile(file, path)?.problems.some(({ kind }) => kind === "conflict-marker")
  ) {
    return { status: "by-hand", conflicts: [] };
  }
  const { bytes, conflicts } = mergeBytes(
    { base: base ?? null, ours: ours ?? null, theirs: theirs ?? null },
    path,
  );
  if (!dryRun) {
    // Through Git's own conversion, so that the file gets the line endings of this checkout.
    const blob = await git(repo, ["hash-object", "-w", "--stdin"], { input: bytes });
    writeAtomically(file, await gitBytes(repo, ["cat-file", "--filters", `--path=${path}`, blob]));
    if (conflicts.length === 0) await git(repo, ["add", "--", path]);
  }
  return { status: conflicts.length > 0 ? "conflict" : "resolved", conflicts };
}
