import { readIdentity } from "../git/identity.js";
import { type LoggedCommit, readLog } from "../git/log.js";
import { readFilesAt } from "../git/read-objects.js";
import { append } from "../lists.js";
import { applyOps } from "../playbook/apply.js";
import type { Delta, Op } from "../playbook/delta.js";
import { Draft } from "../playbook/draft.js";
import { isFingerprintText } from "../playbook/fingerprinted.js";
import { isRejection } from "../playbook/invert.js";
import { opsBetween, opsIn } from "../playbook/ops.js";
import {
  EMPTY_PLAYBOOK,
  type ParsedPlaybook,
  parsePlaybook,
  writePlaybook,
} from "../playbook/parse.js";
import { readTrailers } from "../playbook/trailer.js";
import type { Change } from "../store/history.js";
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

function keyOfEdit({ author, message }: Pick<Pending, "author" | "message">, ops: Op[]): string {
  const { name, date } = readIdentity(author);
  const subject = message.split("\n", 1)[0] ?? "";
  return keyOf({ author: name, date, subject, delta: null, ops });
}

export function deltasOf({ name }: Store, { oid, author, message }: LoggedCommit): Pending[] {
  return readTrailers(message)
    .deltas.filter(({ playbook }) => playbook === name)
    .map(({ ops, ...delta }) => ({ key: delta.id, commit: oid, author, message, delta, ops }));
}

/** Some of a delta's ops. A part has an id of its own, so that the rest can land later. */
export function partOf(pending: Pending, ops: Op[]): Pending {
  const { delta } = pending;
  if (ops.length === pending.ops.length) return { ...pending, ops };
  if (!delta) return { ...pending, key: keyOfEdit(pending, ops), ops };
  const id = hashOfList([delta.id, ...ops.map((op) => op.id)]);
  return { ...pending, key: id, delta: { ...delta, id }, ops };
}

interface CommitWithDeltas {
  commit: LoggedCommit;
  deltas: Pending[];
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
  for (const stretch of stretchesOf(store, commits))
    append(pending, await pendingIn(stretch, versions));
  return { pending, commits };
}

/** Commits with deltas that follow one another make one stretch. Any other commit stands alone. */
function stretchesOf(store: Store, commits: readonly LoggedCommit[]): CommitWithDeltas[][] {
  const stretches: CommitWithDeltas[][] = [];
  for (const commit of commits) {
    if (!commit.files.some(({ path }) => path === store.path || path === store.rejectedPath))
      continue;
    const deltas = deltasOf(store, commit);
    const open = stretches.at(-1) ?? [];
    const last = open.at(-1);
    const follows = last && last.deltas.length > 0 && last.commit.oid === commit.parents[0];
    if (follows && deltas.length > 0) open.push({ commit, deltas });
    else stretches.push([{ commit, deltas }]);
  }
  return stretches;
}

/**
 * A reviewer may have amended a commit, and what its deltas do not explain is their edit. Reading
 * every version would be slow, so a stretch is halved only if its deltas do not lead from one end
 * to the other.
 */
async function pendingIn(
  stretch: readonly CommitWithDeltas[],
  versions: FileVersions,
): Promise<Pending[]> {
  const [first, last] = [stretch[0]?.commit, stretch.at(-1)?.commit];
  if (!first || !last) return [];
  const deltas = stretch.flatMap((each) => each.deltas);
  const before = await versions.at(first.parents[0] ?? null);
  const after = await versions.at(last.oid);
  const { playbook, isExact } = withDeltas(before.playbook, deltas, after.playbook);
  const explained = { playbook, rejected: (deltas.length > 0 ? after : before).rejected };
  const changed = (file: keyof Files): boolean =>
    explained[file] !== after[file] &&
    writePlaybook(explained[file]) !== writePlaybook(after[file]);
  const isExplained = !changed("playbook") && !changed("rejected");
  if (isExplained && (isExact || first === last)) return deltas;
  if (first === last) {
    const own = deltas.length > 0 ? { ...last, message: EDITED_BY_HAND } : last;
    return [...deltas, editByHand(own, explained, after)];
  }
  const middle = Math.ceil(stretch.length / 2);
  return [
    ...(await pendingIn(stretch.slice(0, middle), versions)),
    ...(await pendingIn(stretch.slice(middle), versions)),
  ];
}

function editByHand(commit: LoggedCommit, before: Files, after: Files): Pending {
  const { oid, author, message } = commit;
  const ops = opsBetween(before.playbook.bullets, after.playbook.bullets);
  const edit = (file: keyof Files): Edit => ({ before: before[file], after: after[file] });
  return {
    key: keyOfEdit(commit, ops),
    commit: oid,
    author,
    message,
    delta: null,
    ops,
    edits: { playbook: edit("playbook"), rejected: edit("rejected") },
  };
}

/** `isExact` is false if an op met another bullet than its trailer tells of, which may hide an edit. */
function withDeltas(
  before: ParsedPlaybook,
  deltas: readonly Pending[],
  actual: ParsedPlaybook,
): { playbook: ParsedPlaybook; isExact: boolean } {
  if (deltas.length === 0) return { playbook: before, isExact: true };
  const draft = new Draft(before);
  let isExact = true;
  for (const op of opsIn(deltas)) {
    const told = op.op === "remove" ? [op.bullet] : op.op === "merge" ? op.bullets : [];
    const known = told.filter(({ text }) => !isFingerprintText(text));
    const met = known.flatMap(({ id }) => draft.get(id) ?? []);
    const { refused } = applyOps(draft, [op]);
    // A rejection may be of a bullet that the playbook never had.
    isExact &&= refused.length > 0 ? isRejection(op) : opsBetween(known, met).length === 0;
  }
  const text = draft.toString();
  return { playbook: text === writePlaybook(actual) ? actual : parsePlaybook(text), isExact };
}

type Files = Record<"playbook" | "rejected", ParsedPlaybook>;

// Enough for both ends of a stretch and of its half.
const VERSIONS_KEPT = 4;

/** Where one stretch ends the next starts, so the versions that were used last are kept. */
class FileVersions {
  private readonly kept = new Map<string | null, Files>();

  constructor(private readonly store: Store) {}

  async at(commit: string | null): Promise<Files> {
    const files = this.kept.get(commit) ?? (await this.read(commit));
    this.kept.delete(commit);
    this.kept.set(commit, files);
    for (const old of [...this.kept.keys()].slice(0, -VERSIONS_KEPT)) this.kept.delete(old);
    return files;
  }

  private async read(commit: string | null): Promise<Files> {
    const { repo, path, rejectedPath } = this.store;
    const [playbook, rejected] = await readFilesAt(repo, commit, [path, rejectedPath]);
    return {
      playbook: playbookFromBytes(playbook ?? Buffer.from(EMPTY_PLAYBOOK), path),
      rejected: playbookFromBytes(rejected ?? Buffer.from(EMPTY_REJECTED), rejectedPath),
    };
  }
}
