import { type LoggedCommit, readLog } from "../git/log.js";
import { readFilesAt } from "../git/read-objects.js";
import { append } from "../lists.js";
import { applyOps } from "../playbook/apply.js";
import type { Delta, Op } from "../playbook/delta.js";
import { Draft } from "../playbook/draft.js";
import { opsBetween } from "../playbook/ops.js";
import {
  EMPTY_PLAYBOOK,
  type ParsedPlaybook,
  parsePlaybook,
  writePlaybook,
} from "../playbook/parse.js";
import { readTrailers } from "../playbook/trailer.js";
import { type Change, factsOf } from "../store/history.js";
import { playbookFromBytes } from "../store/playbook-file.js";
import { EMPTY_REJECTED } from "../store/rejection-entry.js";
import type { Store } from "../store/store.js";
import { hashOfList } from "../text/hash.js";

export interface Edit {
  before: ParsedPlaybook;
  after: ParsedPlaybook;
}

/** One delta on a review branch, or one edit that a reviewer made there by hand. */
export interface Pending {
  /** The same after a replay or a rebase. */
  key: string;
  commit: string;
  author: string;
  message: string;
  delta: Omit<Delta, "ops"> | null;
  ops: Op[];
  /** For an edit by hand: the files on each side of it, since no op describes prose. */
  edits?: { playbook: Edit; rejected: Edit };
}

export const EDITED_BY_HAND = "Edit the playbook by hand\n";

export function keyOf({ delta, ops, author, date, subject }: Omit<Change, "commit">): string {
  return delta?.id ?? hashOfList([author, date, subject, ...ops.map(({ op, id }) => op + id)]);
}

export function deltasOf({ name }: Store, { oid, author, message }: LoggedCommit): Pending[] {
  return readTrailers(message)
    .deltas.filter(({ playbook }) => playbook === name)
    .map(({ ops, ...delta }) => ({ key: delta.id, commit: oid, author, message, delta, ops }));
}

/** Some of a delta's ops. A part has an id of its own, so that the rest can land later. */
export function partOf(pending: Pending, ops: Op[]): Pending {
  const { delta } = pending;
  if (!delta || ops.length === pending.ops.length) return { ...pending, ops };
  const id = hashOfList([delta.id, ...ops.map((op) => op.id)]);
  return { ...pending, key: id, delta: { ...delta, id }, ops };
}

/** What `tip` holds beyond the commits in `excluded`, oldest first. */
export async function readPending(
  store: Store,
  tip: string,
  excluded: readonly string[],
): Promise<{ pending: Pending[]; commits: LoggedCommit[] }> {
  const commits = await readLog(store.repo, [tip, ...excluded.map((oid) => `^${oid}`)]);
  const pending: Pending[] = [];
  const versions = new FileVersions(store);
  for (const commit of commits) {
    if (!commit.files.some(({ path }) => path === store.path || path === store.rejectedPath))
      continue;
    const { oid, author, parents } = commit;
    const deltas = deltasOf(store, commit);
    append(pending, deltas);
    const [before, after] = [await versions.at(parents[0] ?? null), await versions.at(oid)];
    // A reviewer may have amended the commit. What its deltas do not explain is their edit.
    const explained =
      deltas.length > 0
        ? {
            playbook: withDeltas(before.playbook, deltas, after.playbook),
            rejected: after.rejected,
          }
        : before;
    const changed = (file: keyof Files): boolean =>
      explained[file] !== after[file] &&
      writePlaybook(explained[file]) !== writePlaybook(after[file]);
    if (!changed("playbook") && !changed("rejected")) continue;
    const ops = opsBetween(explained.playbook.bullets, after.playbook.bullets);
    const own = deltas.length > 0 ? { ...commit, message: EDITED_BY_HAND } : commit;
    const edit = (file: keyof Files): Edit => ({ before: explained[file], after: after[file] });
    const key = keyOf({ ...factsOf(own), delta: null, ops });
    pending.push({
      key,
      commit: oid,
      author,
      message: own.message,
      delta: null,
      ops,
      edits: { playbook: edit("playbook"), rejected: edit("rejected") },
    });
  }
  return { pending, commits };
}

function withDeltas(
  before: ParsedPlaybook,
  deltas: readonly Pending[],
  actual: ParsedPlaybook,
): ParsedPlaybook {
  const draft = new Draft(before);
  for (const { ops } of deltas) applyOps(draft, ops);
  const text = draft.toString();
  return text === writePlaybook(actual) ? actual : parsePlaybook(text);
}

type Files = Record<"playbook" | "rejected", ParsedPlaybook>;

/** Each commit's files are the next one's starting point, so the last ones read are kept. */
class FileVersions {
  private last: { commit: string | null; files: Files } | undefined;

  constructor(private readonly store: Store) {}

  async at(commit: string | null): Promise<Files> {
    if (this.last?.commit === commit) return this.last.files;
    const { repo, path, rejectedPath } = this.store;
    const [playbook, rejected] = await readFilesAt(repo, commit, [path, rejectedPath]);
    const files = {
      playbook: playbookFromBytes(playbook ?? Buffer.from(EMPTY_PLAYBOOK), path),
      rejected: playbookFromBytes(rejected ?? Buffer.from(EMPTY_REJECTED), rejectedPath),
    };
    this.last = { commit, files };
    return files;
  }
}
