import { append, chunks } from "../lists.js";
import { gitBytes, type Repository } from "./repository.js";

export interface LoggedCommit {
  oid: string;
  parents: string[];
  /** `Name <address> seconds zone`, as a commit holds it. */
  author: string;
  /** When it was last committed, in seconds. An amend or a squash keeps the author's date. */
  committedAt: number;
  message: string;
  /** Blob ids on each side, null where the file is absent. A merge lists no files. */
  files: { path: string; before: string | null; after: string | null }[];
}

// The user's settings must not change what is listed, or how.
const PLAIN_LOG = `log -z --raw --root --no-abbrev --no-renames --no-follow --no-show-signature
  --no-color --no-notes --no-mailmap --encoding=UTF-8 --date=raw --full-history`.split(/\s+/);

/** The commits in `range`, oldest first; if `paths` are given, those that touch one. */
export function readLog(
  repo: Repository,
  range: readonly string[],
  paths: readonly string[] = [],
): Promise<LoggedCommit[]> {
  return readUnsorted(repo, ["--topo-order", "--reverse", ...range], paths);
}

/**
 * The last commits to change `path` on the line of first parents, newest first, each with all the
 * files that differ from its first parent. Git reads no further back than the limits.
 */
export function readLatest(
  repo: Repository,
  tip: string,
  path: string,
  { count, since }: { count: number; since: number },
): Promise<LoggedCommit[]> {
  const limits = [`--max-count=${count}`, `--max-age=${Math.max(0, since)}`];
  return readUnsorted(repo, ["--first-parent", "-m", "--full-diff", ...limits, tip], [path]);
}

async function readUnsorted(
  repo: Repository,
  range: readonly string[],
  paths: readonly string[] = [],
): Promise<LoggedCommit[]> {
  const format = "--format=%H%n%P%n%an <%ae> %ad%n%ct%n%B";
  const output = await gitBytes(repo, [...PLAIN_LOG, format, ...range, "--", ...paths]);
  const fields = output.toString().split("\0");
  const commits: LoggedCommit[] = [];
  for (let at = 0; at < fields.length; at++) {
    const field = (fields[at] ?? "").trimStart();
    if (field.startsWith(":")) {
      const [, , before, after] = field.split(" ").map((oid) => (/^0+$/.test(oid) ? null : oid));
      commits
        .at(-1)
        ?.files.push({ path: fields[++at] ?? "", before: before ?? null, after: after ?? null });
    } else if (field) {
      const [oid = "", parents = "", author = "", committedAt, ...lines] = field.split("\n");
      commits.push({
        oid,
        parents: parents.split(" ").filter(Boolean),
        author,
        committedAt: Number(committedAt),
        message: lines.join("\n"),
        files: [],
      });
    }
  }
  return commits;
}

const NAMES_AT_ONCE = 200;

/** Those of these commits that exist, each with all the files that differ from its first parent. */
export async function readCommits(
  repo: Repository,
  oids: readonly string[],
): Promise<LoggedCommit[]> {
  const commits: LoggedCommit[] = [];
  const options = ["--no-walk", "--ignore-missing", "--first-parent", "-m"];
  for (const some of chunks(oids, NAMES_AT_ONCE))
    append(commits, await readUnsorted(repo, [...options, ...some]));
  return commits;
}
