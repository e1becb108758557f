import { join } from "node:path";
import { resolveCommit } from "../git/refs.js";
import { type Change, readHistory, warnIfShallow } from "../store/history.js";
import { readLocalBullets, withLocalText } from "../store/local-bullets.js";
import { readPlaybookFile } from "../store/playbook-file.js";
import type { Rejection } from "../store/rejection-entry.js";
import { rejectionsIn } from "../store/rejections.js";
import { openStore, type Store, type StoreOptions } from "../store/store.js";
import { type LoadedPlaybook, readPlaybook } from "./read.js";

interface WithPast extends LoadedPlaybook {
  /** Null outside a repository, where there is no history either. */
  store: Store | null;
  changes: readonly Change[];
  rejections: Rejection[];
}

export async function listRejected(options: StoreOptions): Promise<Rejection[]> {
  const { store, rejections } = await readWithPast(options);
  return store ? withLocalText(rejections, readLocalBullets(store.repo)) : rejections;
}

/** The work tree's playbook, with how it has changed and what was taken out of it. */
export async function readWithPast(options: StoreOptions): Promise<WithPast> {
  const opened = await readPlaybook(options);
  const { root, rejectedPath, inRepository } = opened.location;
  const rejected = readPlaybookFile(join(root, rejectedPath), rejectedPath) ?? { bullets: [] };
  const store = inRepository ? await openStore(options) : null;
  if (store) warnIfShallow(store);
  const history = store
    ? await readHistory(store, await resolveCommit(store.repo, "HEAD"))
    : { changes: [] };
  const rejections = rejectionsIn({ playbook: opened.playbook, rejected, history });
  return { ...opened, store, changes: history.changes, rejections };
}
