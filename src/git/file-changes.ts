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
