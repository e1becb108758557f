import { git } from "./repository.js";

export interface TrackedFile {
  path: string;
  /** A sparse checkout leaves it out of the work tree. */
  isSparse: boolean;
}

/** The files in the index whose paths from the root match one of these globs. */
export async function trackedFiles(root: string, globs: readonly string[]): Promise<TrackedFile[]> {
  const args = ["ls-files", "-t", "-z", "--", ...globs.map((glob) => `:(glob)${glob}`)];
  const listing = await git({ root }, args, { env: { GIT_LITERAL_PATHSPECS: "0" } });
  return listing
    .split("\0")
    .filter(Boolean)
    .map((line) => ({ path: line.slice(2), isSparse: line.startsWith("S") }));
}
