import { posix } from "node:path";
import { type LoggedCommit, readCommits, readLatest } from "../git/log.js";
import { blockPaths } from "./block-paths.js";
import { ownFiles } from "./setup-files.js";
import type { Store } from "./store.js";

// A pull request of lessons may also bring other playbooks, and the files that they are rendered into.
const ADVICE_FOLDER = /^playbooks\/.*\.md$/;
const ADVICE_NAME =
  /^(?:(?:AGENTS|CLAUDE|GEMINI|QWEN|SKILL|.*instructions)\.md|.*\.mdc|\.\w+(?:rules|hints))$/;
// A commit with its own wording is compared with this many of the playbook's changes, at most this old.
const LATEST_CHANGES = 20;
const MONTH_IN_SECONDS = 30 * 24 * 60 * 60;

export function revertedBy({ message }: LoggedCommit): string | undefined {
  return /^This reverts commit (\w+)/m.exec(message)?.[1];
}

/** A forge's squash of a revert keeps only its title. */
export function saysRevert(commit: LoggedCommit): boolean {
  return revertedBy(commit) !== undefined || /^Revert "/.test(commit.message);
}

/**
 * Which of these commits take back work that changed code. The lessons that came with that work
 * go too, but nobody has judged them.
 */
export async function findRollbacks(store: Store, oids: readonly string[]): Promise<Set<string>> {
  if (oids.length === 0) return new Set();
  const own = [...ownFiles(store), ".gitattributes", ...(await blockPaths(store))];
  const codeIn = ({ files }: LoggedCommit): LoggedCommit["files"] =>
    files.filter(
      ({ path }) =>
        !own.includes(path) && !ADVICE_FOLDER.test(path) && !ADVICE_NAME.test(posix.basename(path)),
    );
  const suspects = (await readCommits(store.repo, oids)).filter((each) => codeIn(each).length > 0);
  const named = suspects.flatMap((commit) => revertedBy(commit) ?? []);
  const reverted = await readCommits(store.repo, named);
  const found = new Set<string>();
  for (const commit of suspects) {
    const name = revertedBy(commit);
    const target = name && reverted.find(({ oid }) => oid.startsWith(name));
    const isRollback = target
      ? codeIn(target).length > 0
      : saysRevert(commit) || (await undoesEarlierWork(store, commit, codeIn(commit)));
    if (isRollback) found.add(commit.oid);
  }
  return found;
}

/** Whether it puts back, to the byte, code that came in together with a change to the playbook. */
async function undoesEarlierWork(
  { repo, path }: Store,
  { parents: [parent], committedAt }: LoggedCommit,
  code: LoggedCommit["files"],
): Promise<boolean> {
  if (!parent) return false;
  const limits = { count: LATEST_CHANGES, since: committedAt - MONTH_IN_SECONDS };
  return (await readLatest(repo, parent, path, limits)).some(({ files }) => {
    const earlier = new Map(files.map((file) => [file.path, file]));
    return code.every(({ path, before, after }) => {
      const file = earlier.get(path);
      return file?.after === before && file.before === after;
    });
  });
}
