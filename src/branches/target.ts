import { branchName, currentRef, resolveCommit } from "../git/refs.js";
import { readHistory } from "../store/history.js";
import { checkWritable, type Destination, land, tipOf } from "../store/land.js";
import { type Setup, setUpIfMissing } from "../store/setup.js";
import { readSnapshot, type Snapshot } from "../store/snapshot.js";
import type { Store } from "../store/store.js";
import { Transaction } from "../store/transaction.js";
import { Outbox, type Pushed } from "./outbox.js";
import { type Published, publish } from "./publish.js";
import { noteWritten, prepareBranch } from "./refresh.js";
import type { BranchKind, BranchOptions } from "./review-branch.js";

export interface Publication {
  pushed: Pushed | null;
  pullRequest: Published | null;
}

/** Where deltas go. Whoever commits them need not know which kind it is. */
export interface Target {
  /** For people, such as `main` or `origin/main`. */
  name: string;
  /** The ref that holds its commits in this clone. */
  ref: string;
  /** What was committed first, because the branch had no playbook. */
  setup: Setup | null;
  read(): Promise<Snapshot>;
  /** `build` is called again if the branch moves, so it must change only its transaction. */
  land<Result>(build: (transaction: Transaction) => Promise<Result>): Promise<Result>;
  /** Comes after the last landing, and pushes if that was asked for. */
  publish(): Promise<Publication>;
}

/** A branch of this clone, by default the checked-out one. With `dryRun`, a copy in memory is used. */
type LocalBranch = Partial<Pick<Destination, "ref" | "dryRun">>;

export interface ReviewOptions extends BranchOptions {
  /** As `pr`, but it opens no request. */
  push?: boolean;
  /** Nobody is shown these deltas as they are made, so no push sends them before a review. */
  unreviewed?: boolean;
}

const UNPUBLISHED: Publication = { pushed: null, pullRequest: null };

/** The target that the flags of `learn` ask for. */
export function openTarget(
  store: Store,
  here: LocalBranch,
  flags: ReviewOptions & { review?: boolean },
): Promise<Target> {
  if (flags.review) return reviewBranch(store, here, "learn", flags);
  return flags.push ? remoteBranch(store, here) : currentBranch(store, here);
}

export async function currentBranch(store: Store, given: LocalBranch): Promise<Target> {
  const here = await writable(store, given);
  return targetAt(store, here, { setup: await setUpIfMissing(store, here) });
}

/** As `currentBranch`, for a command that has nothing to do where there is no playbook. */
export async function branchAsItIs(
  store: Store,
  given: LocalBranch & Pick<Destination, "forgets">,
): Promise<Target> {
  return targetAt(store, { ...(await writable(store, given)), forgets: given.forgets }, {});
}

export async function reviewBranch(
  store: Store,
  here: LocalBranch,
  kind: BranchKind,
  { onto, pr = false, push, fromHere, unreviewed }: ReviewOptions = {},
): Promise<Target & { base: string }> {
  const { dryRun } = await writable(store, here);
  const isPushed = (pr || push) && !dryRun;
  const options = { onto, fromHere, dryRun, pr: isPushed };
  const { branch, destination } = await prepareBranch(store, kind, options);
  const target = await targetAt(store, destination, {
    async publish() {
      await noteWritten(store, branch);
      if (!isPushed) return UNPUBLISHED;
      return {
        pushed: null,
        pullRequest: await publish(store, kind, branch.base, { request: pr }),
      };
    },
  });
  return {
    ...target,
    base: branch.base,
    land: (build) =>
      target.land((transaction) => {
        if (unreviewed) transaction.marks = { unreviewed };
        return build(transaction);
      }),
  };
}

/** The remote's branch of the same name, by way of the outbox. */
export async function remoteBranch(store: Store, given: LocalBranch): Promise<Target> {
  const here = await writable(store, given);
  const outbox = await Outbox.open(store, here.ref);
  const destination = await outbox.prepare(here.dryRun);
  const there = new Set(
    (await readHistory(store, destination.base ?? null)).changes.map(({ delta }) => delta?.id),
  );
  const { changes } = await readHistory(store, await resolveCommit(store.repo, here.ref));
  if (changes.some(({ delta }) => delta?.kind === "learn" && !there.has(delta.id)))
    store.warn(
      "Your branch has lessons from before that are not pushed. They count as learned, and only `git push` sends them.",
    );
  return targetAt(store, destination, {
    name: outbox.name,
    publish: async () => ({ pushed: await outbox.send(), pullRequest: null }),
  });
}

/** Carries each landing over to the next, as a branch does, and writes nothing. */
export function inMemory(store: Store, start: Snapshot): Target {
  let present = (): Snapshot => start;
  return {
    name: "memory",
    ref: "",
    setup: null,
    read: async () => present(),
    async land(build) {
      const transaction = new Transaction(store, present(), null);
      const result = await build(transaction);
      present = () => transaction.outcome();
      return result;
    },
    publish: async () => UNPUBLISHED,
  };
}

/** Refuses now what a landing would refuse later. */
export async function writable(store: Store, { ref, dryRun }: LocalBranch): Promise<Destination> {
  const here = { ref: ref ?? (await currentRef(store.repo)), dryRun };
  await checkWritable(store, here);
  return here;
}

async function targetAt(
  store: Store,
  destination: Destination,
  { name = branchName(destination.ref), setup = null, publish }: Partial<Target>,
): Promise<Target> {
  const read = async (): Promise<Snapshot> => readSnapshot(store, await tipOf(store, destination));
  const place = { name, ref: destination.ref, setup };
  if (destination.dryRun) return { ...inMemory(store, await read()), ...place };
  return {
    ...place,
    read,
    land: (build) => land(store, destination, build),
    publish: publish ?? (async () => UNPUBLISHED),
  };
}
