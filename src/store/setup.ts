import { existsSync } from "node:fs";
import { readIndexEntries } from "../git/index-file.js";
import { readFilesAt, readObjects } from "../git/read-objects.js";
import { resolveCommit } from "../git/refs.js";
import { git } from "../git/repository.js";
import { EMPTY_PLAYBOOK } from "../playbook/parse.js";
import { type Destination, land } from "./land.js";
import { registerMergeDriver } from "./merge-driver.js";
import { playbookFromBytes } from "./playbook-file.js";
import type { Store } from "./store.js";
import { refuseUncommittedMove } from "./uncommitted-move.js";

export interface Setup {
  /** The files that were missing, or lacked a line. */
  files: string[];
  commit: string | null;
  registeredDriver: boolean;
}

/** Commits whatever the branch lacks of the playbook, and tells Git how to merge it. */
export function setUp(store: Store, destination: Destination): Promise<Setup> {
  return land(store, destination, async (transaction) => ({
    ...(await transaction.setUp(() => firstVersion(store))),
    registeredDriver: await registerMergeDriver(store.repo, destination.dryRun),
  }));
}

/** What a command that writes does first. Null if the branch has the playbook already. */
export async function setUpIfMissing(
  store: Store,
  destination: Destination,
): Promise<Setup | null> {
  const tip = await resolveCommit(store.repo, destination.ref);
  const [playbook] = await readFilesAt(store.repo, tip, [store.path]);
  return playbook ? null : setUp(store, destination);
}

/** A playbook that is there but was never committed is taken as it is. */
async function firstVersion(store: Store): Promise<Buffer> {
  const { repo, path, file } = store;
  const [staged] = await readIndexEntries(repo, [path]);
  if (!staged && !existsSync(file)) return Buffer.from(EMPTY_PLAYBOOK);
  const oid = staged?.oid ?? (await git(repo, ["hash-object", "-w", "--", path]));
  const [blob] = await readObjects(repo, [oid]);
  playbookFromBytes(blob?.content, path);
  await refuseUncommittedMove(store, oid);
  return blob?.content ?? Buffer.from(EMPTY_PLAYBOOK);
}
