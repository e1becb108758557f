import { LIMITS, overSize } from "../limits.js";
import { git, gitBytes, type Repository } from "./repository.js";

export interface GitObject {
  oid: string;
  type: string;
  content: Buffer;
}

/** Reads many objects, named as `oid` or `commit:path`, in one process. Null for a missing one. */
export async function readObjects(
  repo: Repository,
  names: readonly string[],
): Promise<(GitObject | null)[]> {
  if (names.length === 0) return [];
  const output = await gitBytes(repo, ["cat-file", "--batch"], { input: `${names.join("\n")}\n` });
  let at = 0;
  return names.map(() => {
    const end = output.indexOf("\n", at);
    const [, oid, type, size] =
      /^([0-9a-f]+) (\w+) (\d+)$/.exec(output.toString("utf8", at, end)) ?? [];
    at = end + 1;
    if (!oid || !type) return null;
    const content = output.subarray(at, at + Number(size));
    at += content.length + 1;
    return { oid, type, content };
  });
}

/** Whether each is too large to be a playbook, which is found without reading it. */
export async function areOverSize(repo: Repository, names: readonly string[]): Promise<boolean[]> {
  const input = names.map((name) => `${name}\n`).join("");
  const sizes = await git(repo, ["cat-file", "--batch-check=%(objectsize)"], { input });
  return sizes.split("\n").map((size) => Number(size) > LIMITS.playbookBytes);
}

/** The id of each object, found without reading it. Null for a missing one. */
export async function objectIds(
  repo: Repository,
  names: readonly string[],
): Promise<(string | null)[]> {
  const input = names.map((name) => `${name}\n`).join("");
  const lines = await git(repo, ["cat-file", "--batch-check=%(objectname)"], { input });
  return lines.split("\n").map((line) => (/^[0-9a-f]+$/.test(line) ? line : null));
}

/** The content of these files in a commit. A null commit is the empty one before the first. */
export async function readFilesAt(
  repo: Repository,
  commit: string | null,
  paths: readonly string[],
): Promise<(Buffer | null)[]> {
  if (commit === null) return paths.map(() => null);
  const names = paths.map((path) => `${commit}:${path}`);
  const huge = paths[(await areOverSize(repo, names)).indexOf(true)];
  if (huge) throw overSize(huge, LIMITS.playbookBytes);
  const objects = await readObjects(repo, names);
  return objects.map((object) => (object?.type === "blob" ? object.content : null));
}

export interface TreeEntry {
  mode: string;
  oid: string;
}

export interface TreeChange {
  path: string;
  /** The path with one character for each byte, since it need not be UTF-8. */
  bytes: string;
  before: TreeEntry | null;
  after: TreeEntry | null;
}

export async function changesBetween(
  repo: Repository,
  from: string,
  to: string,
): Promise<TreeChange[]> {
  const listing = await gitBytes(repo, ["diff-tree", "-r", "-z", "--no-renames", from, to]);
  const entry = (mode = "", oid = ""): TreeEntry | null => (Number(mode) ? { mode, oid } : null);
  return [...listing.toString("latin1").matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, oldMode, mode, oldOid, oid, bytes = ""]) => ({
      path: Buffer.from(bytes, "latin1").toString(),
      bytes,
      before: entry(oldMode, oldOid),
      after: entry(mode, oid),
    }),
  );
}

/** What a branch holds before its first commit. Git knows this tree without storing it. */
export function emptyTree(repo: Repository): Promise<string> {
  return git(repo, ["hash-object", "-t", "tree", "--stdin"], { input: "" });
}
