import { posix } from "node:path";
import { objectIds, readObjects } from "./read-objects.js";
import { gitBytes, type Repository } from "./repository.js";

export interface PathChange {
  commit: string;
  path: string;
  /** Where the file went, if it was renamed. */
  to?: string;
  /** Blob ids on each side, null where the file is absent. */
  before: string | null;
  after: string | null;
}

// The user's settings must not change what is listed, or how.
const LOG = `log -z --raw --no-abbrev --no-follow --no-show-signature --no-color --no-notes
  --full-history --topo-order --reverse --format=%H`.split(/\s+/);

const WANTED = {
  deletions: ["--no-renames", "--diff-filter=D"],
  /** Deletions too. It compares files' contents, so it is the slow one. */
  renames: ["--find-renames", "-l5000", "--diff-filter=DR"],
  manifests: ["--no-renames", "--diff-filter=DM", "--", ":(glob)**/package.json"],
};

/** What the commits in `range` did to files, oldest first, from one run of git. */
export async function readFileChanges(
  repo: Repository,
  range: readonly string[],
  wanted: keyof typeof WANTED,
): Promise<PathChange[]> {
  const env = { GIT_LITERAL_PATHSPECS: "0" };
  const output = await gitBytes(repo, [...LOG, ...range, ...WANTED[wanted]], { env });
  const fields = output.toString().split("\0");
  const changes: PathChange[] = [];
  const blob = (oid = "0"): string | null => (/^0+$/.test(oid) ? null : oid);
  for (let at = 0, commit = ""; at < fields.length; at++) {
    const field = (fields[at] ?? "").trim();
    if (!field.startsWith(":")) {
      commit = field;
      continue;
    }
    const [, , before, after, status] = field.split(" ");
    const path = fields[++at] ?? "";
    const to = status?.startsWith("R") ? fields[++at] : undefined;
    changes.push({ commit, path, to, before: blob(before), after: blob(after) });
  }
  return changes;
}

export async function listFiles(repo: Repository, commit: string): Promise<string[]> {
  const listing = await gitBytes(repo, ["ls-tree", "-r", "-z", "--name-only", commit]);
  return listing.toString().split("\0").filter(Boolean);
}

/**
 * Whether each commit has its path. Asked for `commit:path`, git would unpack a large folder again
 * for every file in it, so each version of a folder is read once.
 */
export async function havePaths(
  repo: Repository,
  places: readonly { commit: string; path: string }[],
): Promise<boolean[]> {
  if (places.length === 0) return [];
  const folders = await objectIds(
    repo,
    places.map(({ commit, path }) => `${commit}:${path.replace(/\/?[^/]*$/, "")}`),
  );
  const entries = new Map<string | null | undefined, Set<string>>();
  for (const tree of await readObjects(repo, [...new Set(folders.flatMap((oid) => oid ?? []))])) {
    if (tree?.type !== "tree") continue;
    const { oid, content } = tree;
    const names = new Set<string>();
    // Each entry is a mode, a space, a name, a zero byte and a binary id.
    for (let at = 0; at < content.length; ) {
      const end = content.indexOf(0, at);
      if (end < 0) break;
      names.add(content.toString("utf8", content.indexOf(" ", at) + 1, end));
      at = end + 1 + oid.length / 2;
    }
    entries.set(oid, names);
  }
  return places.map(({ path }, at) => entries.get(folders[at])?.has(posix.basename(path)) ?? false);
}
