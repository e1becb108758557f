import { existsSync } from "node:fs";
import { readLog } from "../git/log.js";
import { checkoutsOf, isAncestor, type RefMove, resolveCommit } from "../git/refs.js";
import { localPath, type Repository } from "../git/repository.js";
import type { Op } from "../playbook/delta.js";
import { idsOf, opsIn } from "../playbook/ops.js";
import { readTrailers } from "../playbook/trailer.js";
import { readIfPresent } from "../system/files.js";
import { shortHash } from "../text/hash.js";
import type { Change } from "./change.js";
import { preparedIndex } from "./checkout.js";
import { appendLines, readJsonLines } from "./json-lines.js";
import { saysRevert } from "./rollbacks.js";

// A kill can leave the branch moved and the index as it was. Whoever then deletes index.lock and
// commits takes the move's deltas out again, and does not mean to.

type NotedMove = RefMove & { paths?: string[] };

interface StaleCommit {
  commit: string;
  /** The ids of the deltas that its index lacked. */
  deltas: string[];
}

export interface UndoneMove {
  commit: string;
  /** The id of the delta that puts `ops` back. */
  id: string;
  ops: Op[];
}

export function journalPath(repo: Repository): string {
  return localPath(repo, "journal.json");
}

function notesPath(repo: Repository): string {
  return localPath(repo, "stale-commits.jsonl");
}

export function hasStaleCommits(repo: Repository): boolean {
  return existsSync(notesPath(repo));
}

/** Keeps what the journal shows, for when the journal is gone. */
export async function noteStaleCommit(repo: Repository, move: NotedMove): Promise<void> {
  appendLines(notesPath(repo), await staleCommitAfter(repo, move));
}

/** The moves that a stale index has undone in this history, and that are not put back yet. */
export async function undoneMoves(
  repo: Repository,
  changes: readonly Change[],
): Promise<UndoneMove[]> {
  const journal = readIfPresent(journalPath(repo));
  const stale = [
    ...readJsonLines<StaleCommit>(notesPath(repo)),
    ...(journal ? await staleCommitAfter(repo, JSON.parse(journal.toString())) : []),
  ];
  return stale.flatMap(({ commit, deltas }) => {
    const id = shortHash("restore", ...deltas);
    if (changes.some(({ delta }) => delta?.id === id)) return [];
    const ops = opsIn(changes.filter(({ delta }) => delta && deltas.includes(delta.id)));
    const undone = opsIn(changes.filter((each) => each.commit === commit && !each.delta));
    const touched = new Set(undone.map((op) => op.id));
    // A rejection may have changed only the rejected file, and is harmless to repeat.
    const isUndone = (op: Op): boolean =>
      (op.op === "remove" && op.reason === "reject") || idsOf(op).some((each) => touched.has(each));
    return ops.length > 0 && ops.every(isUndone) ? [{ commit, id, ops }] : [];
  });
}

/** The first commit to touch the move's files, if the move's index was never installed. */
async function staleCommitAfter(
  repo: Repository,
  { ref, from, to, paths }: NotedMove,
): Promise<StaleCommit[]> {
  const tip = await resolveCommit(repo, ref);
  if (!tip || tip === to || !(await resolveCommit(repo, to))) return [];
  if (!(await isAncestor(repo, to, tip))) return [];
  if (!(await checkoutsOf(repo, ref)).some((each) => existsSync(preparedIndex(each)))) return [];
  const [next] = await readLog(repo, [tip, `^${to}`], paths);
  if (!next || saysRevert(next) || readTrailers(next.message).deltas.length > 0) return [];
  const moved = await readLog(repo, from ? [to, `^${from}`] : [to], paths);
  const deltas = moved.flatMap(({ message }) => readTrailers(message).deltas.map(({ id }) => id));
  return deltas.length > 0 ? [{ commit: next.oid, deltas }] : [];
}
