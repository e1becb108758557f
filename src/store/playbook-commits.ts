import { type LoggedCommit, readCommits, readLog } from "../git/log.js";
import { git } from "../git/repository.js";
import type { Delta } from "../playbook/delta.js";
import { readTrailers } from "../playbook/trailer.js";
import { namesFor } from "./location.js";
import type { VersionName } from "./past-versions.js";
import type { Store } from "./store.js";

/** A commit that moved the playbook away from a path. */
export interface Rename {
  commit: string;
  from: string;
}

export interface VersionChange {
  before: VersionName;
  after: VersionName;
}

/** What one commit did to this playbook, under whichever name the playbook had then. */
export interface PlaybookCommit extends LoggedCommit {
  deltas: Delta[];
  /** Why each of its other trailers could not be read. */
  unread: string[];
  playbook: VersionChange | undefined;
  rejected: VersionChange | undefined;
}

/** The commits in `range` that bear on the playbook, oldest first. */
export async function readPlaybookCommits(
  store: Store,
  range: readonly string[],
  renames: readonly Rename[],
): Promise<PlaybookCommit[]> {
  const paths = [store.path, ...renames.map(({ from }) => from)];
  // A later file at a former path is another playbook.
  const since = await Promise.all(renames.map(({ commit }) => descendants(store, commit, range)));
  return (await commitsAbout(store, range, paths)).map((commit) => {
    const former = renames.filter((_, at) => !since[at]?.has(commit.oid)).map(({ from }) => from);
    const own = [store.path, ...former];
    const names = own.map(namesFor);
    const { deltas, unread } = readTrailers(commit.message);
    const rejectedPaths = names.map(({ rejectedPath }) => rejectedPath);
    return {
      ...commit,
      deltas: deltas.filter(({ playbook }) => names.some(({ name }) => name === playbook)),
      unread,
      playbook: changeTo(commit, own),
      rejected: changeTo(commit, rejectedPaths),
    };
  });
}

/** The renames among these commits that are not known yet. */
export async function findRenames(
  store: Store,
  commits: readonly PlaybookCommit[],
  known: readonly Rename[],
): Promise<Rename[]> {
  const paths = [store.path, ...known.map(({ from }) => from)];
  const found: Rename[] = [];
  for (const { oid, parents, playbook } of commits) {
    const isNew = playbook?.before === null && !known.some(({ commit }) => commit === oid);
    if (!isNew || parents.length !== 1) continue;
    // A short playbook is far from its old self after one edit, so Git's 50% is too strict.
    const options = ["-r", "-z", "-M30%", "--diff-filter=R", "--name-status", "--no-commit-id"];
    const listing = await git(store.repo, ["diff-tree", ...options, oid]);
    for (const [, from = "", to = ""] of listing.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g))
      if (paths.includes(to) && !from.endsWith(".rejected.md")) found.push({ commit: oid, from });
  }
  return found;
}

/** Those that touch its files, and those that have its trailers though a squash left it as it was. */
async function commitsAbout(
  { repo }: Store,
  range: readonly string[],
  paths: readonly string[],
): Promise<LoggedCommit[]> {
  const list = async (...options: string[]): Promise<string[]> =>
    (await git(repo, ["rev-list", ...options, ...range, "--"])).split("\n").filter(Boolean);
  const files = paths.flatMap((path) => [path, namesFor(path).rejectedPath]);
  const marks = paths.map((path) => `--grep="playbook":${JSON.stringify(namesFor(path).name)}`);
  const [touching, marked] = await Promise.all([
    readLog(repo, range, files),
    list("--no-merges", "--fixed-strings", ...marks),
  ]);
  const commits = new Map(touching.map((commit) => [commit.oid, commit]));
  const others = marked.filter((oid) => !commits.has(oid));
  if (others.length === 0) return touching;
  for (const commit of await readCommits(repo, others)) commits.set(commit.oid, commit);
  return (await list("--topo-order", "--reverse")).flatMap((oid) => commits.get(oid) ?? []);
}

async function descendants(
  { repo }: Store,
  commit: string,
  [tip = "HEAD"]: readonly string[],
): Promise<Set<string>> {
  const listing = await git(repo, ["rev-list", "--ancestry-path", tip, `^${commit}`, "--"]);
  return new Set(listing.split("\n"));
}

/** A rename is the end of one of these paths and the start of another, and so one change. */
function changeTo({ files }: LoggedCommit, paths: readonly string[]): VersionChange | undefined {
  const own = paths.flatMap((path) => files.filter((file) => file.path === path));
  if (own.length === 0) return undefined;
  return {
    before: own.find(({ before }) => before)?.before ?? null,
    after: own.find(({ after }) => after)?.after ?? null,
  };
}
