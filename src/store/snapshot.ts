import { AceError } from "../errors.js";
import { readFilesAt } from "../git/read-objects.js";
import { resolveCommit } from "../git/refs.js";
import { EMPTY_PLAYBOOK, type ParsedPlaybook } from "../playbook/parse.js";
import { type Encoding, encodingOf } from "../text/encoding.js";
import { type History, readHistory } from "./history.js";
import { type LocalBullets, readLocalBullets } from "./local-bullets.js";
import { playbookFromBytes } from "./playbook-file.js";
import { EMPTY_REJECTED } from "./rejection-entry.js";
import type { Store } from "./store.js";
import { deltasWithoutTrailers } from "./written-deltas.js";

/** The playbook as one commit has it. Files that it lacks read as empty ones. */
export interface Snapshot {
  tip: string | null;
  exists: boolean;
  playbook: ParsedPlaybook;
  rejected: ParsedPlaybook;
  /** The text behind the fingerprints in `rejected`, as far as this clone has it. */
  local?: LocalBullets;
  encoding: Encoding;
  history: History;
}

export async function readSnapshot(store: Store, tip: string | null): Promise<Snapshot> {
  const [[bytes, rejectedBytes], history] = await Promise.all([
    readFilesAt(store.repo, tip, [store.path, store.rejectedPath]),
    readHistory(store, tip),
  ]);
  const playbook = playbookFromBytes(bytes ?? Buffer.from(EMPTY_PLAYBOOK), store.path);
  const conflict = playbook.problems.find(({ kind }) => kind === "conflict-marker");
  if (conflict) {
    const place = `${store.path}:${conflict.line}`;
    throw new AceError(
      "bad-playbook",
      `${place}: conflict markers were committed. Remove them, and commit.`,
    );
  }
  const rejected = playbookFromBytes(
    rejectedBytes ?? Buffer.from(EMPTY_REJECTED),
    store.rejectedPath,
  );
  return {
    tip,
    exists: Boolean(bytes),
    playbook,
    rejected,
    local: readLocalBullets(store.repo),
    encoding: bytes ? encodingOf(bytes) : "utf-8",
    history: { ...history, withoutTrailers: deltasWithoutTrailers(store, history) },
  };
}

export async function snapshotAt(store: Store, revision: string): Promise<Snapshot> {
  return readSnapshot(store, await resolveCommit(store.repo, revision));
}
