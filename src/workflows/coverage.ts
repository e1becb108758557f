import { join } from "node:path";
import { playbooksInOutboxes, playbooksInReview } from "../branches/playbooks-in-review.js";
import { orError } from "../errors.js";
import { findPlaybooks, playbooksIn } from "../store/playbooks.js";
import { openStore, type Store, type StoreOptions } from "../store/store.js";
import type { SyncOptions } from "./sync.js";

export interface PlaybookFailure {
  /** Its path. */
  playbook: string;
  error: Error;
}

/** The playbooks that one command covers. One that fails is noted, and the others go on. */
export class Coverage {
  readonly failures: PlaybookFailure[] = [];

  private constructor(
    private stores: Store[],
    /** Whether results must say which playbook they are about. */
    readonly isSeveral: boolean,
  ) {}

  /** The playbook that is named, or else those in the work tree and those at the paths in `more`. */
  static async open(
    options: StoreOptions,
    more: (store: Store, known: readonly string[]) => Promise<string[]>,
  ): Promise<Coverage> {
    const named = await openStore(options);
    if (options.playbook !== undefined) return new Coverage([named], false);
    const known = (await findPlaybooks(named.repo)).map(({ path }) => path);
    const found = playbooksIn(named.root, [...known, ...(await more(named, known))]);
    const coverage = new Coverage(found.length > 0 ? [] : [named], found.length > 1);
    for (const { path, playbook } of found) {
      const store = await coverage.attempt(path, () =>
        path === named.path ? named : openStore({ ...options, playbook, mayBeNew: true }),
      );
      if (store) coverage.stores.push(store);
    }
    return coverage;
  }

  /** The first playbook that has not failed. */
  get first(): Store | undefined {
    return this.stores[0];
  }

  /** In turn, since they share a lock and a branch. A playbook that fails is left out from then on. */
  async each<Result>(job: (store: Store) => Promise<Result>): Promise<[Store, Result][]> {
    const results: [Store, Result][] = [];
    for (const store of this.stores) {
      const done = await this.attempt(store.path, async () => ({ result: await job(store) }));
      if (done) results.push([store, done.result]);
    }
    this.stores = results.map(([store]) => store);
    return results;
  }

  /** One list for JSON. Among several playbooks, each item names its own. */
  listed<Item extends object>(
    results: readonly [Store, readonly Item[]][],
  ): (Item & { playbook?: string })[] {
    return results.flatMap(([{ path }, items]) =>
      this.isSeveral ? items.map((item) => ({ ...item, playbook: path })) : items,
    );
  }

  private async attempt<Result>(
    playbook: string,
    job: () => Result,
  ): Promise<Awaited<Result> | null> {
    if (!this.isSeveral) return await job();
    const result = await orError(job);
    if (!(result instanceof Error)) return result;
    this.failures.push({ playbook, error: result });
    return null;
  }
}

/** For `review` and `sync`. A playbook may so far be only on a review branch, or in an outbox. */
export async function coverBranches(
  options: StoreOptions,
  { pr, push, dryRun }: SyncOptions,
): Promise<{ coverage: Coverage; hasWork(store: Store): boolean }> {
  const files = new Set<string>();
  const coverage = await Coverage.open(options, async (store, known) => {
    const fetches = (pr || push) && !dryRun;
    const paths = [
      ...(await playbooksInReview(store, known, { fetches })),
      ...(push ? await playbooksInOutboxes(store.repo) : []),
    ];
    for (const path of paths) files.add(join(store.root, path));
    return paths;
  });
  return { coverage, hasWork: ({ file }) => !coverage.isSeveral || files.has(file) };
}
