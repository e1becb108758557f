import { AceError } from "../errors.js";
import { freeAbandonedLocks } from "../git/abandoned-locks.js";
import { withIndexLock } from "../git/index-file.js";
import { branchName, checkoutsOf, currentRef, moveRef, resolveCommit } from "../git/refs.js";
import { findRemote } from "../git/remote.js";
import {
  gitFailure,
  ignoringRule,
  readAttribute,
  refuseIfBusy,
  runGitIn,
} from "../git/repository.js";
import { requireIdentity } from "../git/signoff.js";
import { flushing, type ObjectWriter, openObjectWriter } from "../git/write-objects.js";
import { append } from "../lists.js";
import { readTrailers } from "../playbook/trailer.js";
import { unbroken } from "../system/safe-stop.js";
import { warnOnce } from "./block-messages.js";
import { readHistory } from "./history.js";
import { clearLeftBehind } from "./left-behind.js";
import { isLockAbandoned, withLock } from "./lock.js";
import { finishInterruptedMove, hasUnfinishedMove, moveBranch } from "./move-branch.js";
import { describeRemains, findRemains } from "./remains.js";
import { repair } from "./repair.js";
import { readSnapshot } from "./snapshot.js";
import { hasStaleCommits, undoneMoves } from "./stale-commits.js";
import type { Store } from "./store.js";
import { countCommits } from "./tally.js";
import { Transaction } from "./transaction.js";
import { refreshUncommittedBlocks } from "./work-tree-blocks.js";
import { noteWrittenDeltas } from "./written-deltas.js";

export interface Destination {
  /** A full ref name, or `HEAD` for whatever is checked out. */
  ref: string;
  dryRun?: boolean;
  /** For a review branch: the commit that it starts from. It exists only while it holds more. */
  base?: string;
  /** `build` puts back what the rejected file has lost, since a repair would copy a text to forget. */
  forgets?: boolean;
  /** Chooses another commit to build on than the branch's tip, which rewrites the branch. */
  restart?(tip: string | null): Promise<StartPoint>;
}

export interface StartPoint {
  start: string | null;
  /** Takes the place of the destination's. */
  base?: string;
}

interface Landing<Result> {
  result: Result;
  /** The bullets with a secret or personal data that went, of which `build` has told nobody. */
  untold?: string[];
}

const FAIR_ATTEMPTS = 2;
const MOST_ATTEMPTS = 50;

/**
 * The one way that commits reach a branch. `build` is given the branch's tip, under ace's lock, and
 * is called again with the new tip if someone else's commit gets there first.
 */
export async function land<Result>(
  store: Store,
  destination: Destination,
  build: (transaction: Transaction) => Promise<Result>,
): Promise<Result> {
  if (destination.dryRun) {
    return build(
      new Transaction(store, await readSnapshot(store, await tipOf(store, destination)), null),
    );
  }
  const { result, untold } = await withLock(store.repo, async () => {
    const landing = await landLocked(store, destination, build);
    if (!destination.base && !destination.restart) await refreshUncommittedBlocks(store);
    return landing;
  });
  for (const line of describeRemains(await findRemains(store, new Set(untold)))) store.warn(line);
  const gc = ["gc", "--auto", "--quiet"];
  const tidied = await runGitIn(store.root, gc);
  if (tidied.status !== 0) store.warn(gitFailure(gc, tidied).message);
  return result;
}

async function landLocked<Result>(
  store: Store,
  destination: Destination,
  build: (transaction: Transaction) => Promise<Result>,
): Promise<Landing<Result>> {
  const { repo } = store;
  await finishInterruptedMove(store);
  let opened: Promise<ObjectWriter> | undefined;
  const writer = (): Promise<ObjectWriter> => {
    opened ??= openObjectWriter(repo, store.config);
    return opened;
  };
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    refuseIfBusy(repo);
    const ref = destination.ref === "HEAD" ? await currentRef(repo) : destination.ref;
    const tryOnce = (): Promise<Landing<Result> | null> =>
      tryLanding(store, { ...destination, ref }, build, writer);
    // Someone who commits more often than ace can build would win every race, so they must wait.
    const holdsOthersOff =
      attempt >= FAIR_ATTEMPTS &&
      !destination.base &&
      !destination.restart &&
      ref === (await currentRef(repo));
    const landed = await (holdsOthersOff ? withIndexLock(repo, tryOnce) : tryOnce());
    if (landed) return landed;
  }
  throw new AceError(
    "repository-busy",
    `${branchName(destination.ref)} keeps moving. Try again when it is quieter.`,
  );
}

/** Null if the branch moved first. */
async function tryLanding<Result>(
  store: Store,
  destination: Destination,
  build: (transaction: Transaction) => Promise<Result>,
  writer: () => Promise<ObjectWriter>,
): Promise<Landing<Result> | null> {
  const [{ repo }, { ref, forgets }] = [store, destination];
  const from = await resolveCommit(repo, ref);
  const { start, base } = await startPointOf(destination, from);
  const messages: string[] = [];
  const begin = async (tip: string | null): Promise<Transaction> =>
    new Transaction(store, await readSnapshot(store, tip), keepingMessages(writer, messages));
  let transaction = await begin(start);
  const isProposal = base !== undefined;
  // A replay must carry over what the branch held, and nothing more.
  const repairs = destination.restart
    ? []
    : await repair(store, transaction, { isProposal, forgets });
  const [repairedPaths, notices] = [[...transaction.paths], transaction.notices];
  const repairedIds = transaction.rejected.takeSensitiveIds();
  if (transaction.commits > 0) {
    await (await writer()).flush();
    transaction = await begin(transaction.tip);
  }
  const result = await build(transaction);
  // A review branch holds only what was proposed.
  if (!isProposal && !destination.restart) {
    append(repairs, await clearLeftBehind(store, transaction));
    // A commit that nobody asked for would part a protected branch from its remote.
    if (messages.length > 0 || !(await findRemote(repo))) await transaction.mendBlocks();
  }
  const [to, commits] = [transaction.tip, messages.length];
  const paths = new Set([...repairedPaths, ...transaction.paths]);
  if (commits > 0) await (await writer()).flush();
  const isEmpty = to === base;
  if (to === null || (isEmpty ? from === null : to === from)) return { result };
  // A replay writes nothing that is not noted already.
  if (!destination.restart)
    noteWrittenDeltas(
      repo,
      messages.flatMap((message) => readTrailers(message).deltas),
      { isProposal },
    );
  return unbroken(async () => {
    // A rewritten branch may differ in any file. An empty one is deleted, unless it is checked out.
    const move = { ref, from, to, paths: start === from && !isEmpty ? [...paths] : undefined };
    const moved =
      isEmpty && (await checkoutsOf(repo, ref)).length === 0
        ? await moveRef(repo, { ref, from, to: null })
        : await moveBranch(store, move, flushing(await writer()));
    if (!moved) return null;
    countCommits({ ref, commits, tip: to });
    for (const line of repairs) store.warn(line);
    const place = isProposal && ref.startsWith("refs/heads/") ? `On ${branchName(ref)}: ` : "";
    for (const line of [...notices, ...transaction.notices]) warnOnce(store, place + line);
    return { result, untold: [...repairedIds, ...transaction.rejected.takeSensitiveIds()] };
  });
}

function keepingMessages(
  open: () => Promise<ObjectWriter>,
  messages: string[],
): () => Promise<ObjectWriter> {
  return async () => {
    const writer = await open();
    return {
      ...writer,
      commit(commit) {
        messages.push(commit.message);
        return writer.commit(commit);
      },
    };
  };
}

async function startPointOf(
  { restart, base }: Destination,
  tip: string | null,
): Promise<StartPoint> {
  return restart ? restart(tip) : { start: tip ?? base ?? null, base };
}

/** The commit that the next delta for this destination would stand on. */
export async function tipOf(store: Store, destination: Destination): Promise<string | null> {
  return (await startPointOf(destination, await resolveCommit(store.repo, destination.ref))).start;
}

/** Refuses now what `land` would refuse later, so that no model call is paid for in vain. */
export async function checkWritable(store: Store, { ref, dryRun }: Destination): Promise<void> {
  if (dryRun) return;
  const { repo, path } = store;
  await recover(store);
  if (store.config.signoff) await requireIdentity(repo);
  for (const checkout of [repo, ...(await checkoutsOf(repo, ref))]) refuseIfBusy(checkout);
  // ace writes blobs itself, so a filter such as git-crypt's would be passed by.
  const filter = await readAttribute(repo, "filter", path);
  if (filter !== "unspecified" && filter !== "unset") {
    throw new AceError(
      "unsafe-path",
      `${path} goes through the Git filter "${filter}", which ace cannot apply. Give it \`-filter\` in .gitattributes.`,
    );
  }
  const rule = await ignoringRule(repo, path);
  if (rule) {
    throw new AceError(
      "unsafe-path",
      `${path} is ignored by Git (${rule}), so ace will not commit it. Take that rule out, or choose another playbook with -p. To commit this one all the same, create it and run \`git add -f ${path}\`.`,
    );
  }
  await restoreUndone(store, ref);
}

/** The logs that a killed ace had learned count as learned, so no landing may come to restore them. */
async function restoreUndone(store: Store, ref: string): Promise<void> {
  if (!hasStaleCommits(store.repo)) return;
  const { changes } = await readHistory(store, await resolveCommit(store.repo, ref));
  if ((await undoneMoves(store.repo, changes)).length > 0)
    await land(store, { ref }, async () => {});
}

/** Finishes what a killed ace left half done, and frees its locks. */
export async function recover(store: Store): Promise<void> {
  const { repo } = store;
  if (hasUnfinishedMove(repo) || isLockAbandoned(repo))
    await withLock(repo, async () => {
      await finishInterruptedMove(store);
      await refreshUncommittedBlocks(store);
    });
  await freeAbandonedLocks(repo);
}
