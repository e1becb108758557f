import { mkdirSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isExpected, withRemedy } from "../errors.js";
import { resolveCommit } from "../git/refs.js";
import { ignoringRule, localPath } from "../git/repository.js";
import { LIMITS } from "../limits.js";
import { type Bullet, DEFAULT_MARGIN } from "../playbook/bullet.js";
import { opsIn } from "../playbook/ops.js";
import { type BlockFile, refreshBlocks } from "../render/block-file.js";
import { lineKey } from "../render/known-words.js";
import { hasBlock } from "../render/managed-block.js";
import {
  moveIntoPlace,
  readIfPresent,
  realPath,
  unlessMissing,
  writeAtomically,
} from "../system/files.js";
import { textIn } from "../text/encoding.js";
import { describeFault, describeTyped, describeUnfollowed, warnOnce } from "./block-messages.js";
import { blockPaths, noteWrittenBlock } from "./block-paths.js";
import { Blocks } from "./blocks.js";
import { filesAt } from "./committed-blocks.js";
import { readHistory } from "./history.js";
import { readPlaybookFile } from "./playbook-file.js";
import type { Store } from "./store.js";

/** A link is passed over: what it leads to is found by its own name, or is not ace's to write. */
async function filesWithBlocks(store: Store): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  for (const path of await blockPaths(store)) {
    const file = resolve(store.root, path);
    const stats = unlessMissing(() => statSync(file));
    const isPlain =
      stats?.isFile() && stats.size <= LIMITS.playbookBytes && realPath(file) === file;
    const bytes = isPlain && readIfPresent(file);
    if (bytes && hasBlock(textIn(bytes), store.name)) contents.set(path, bytes);
  }
  return contents;
}

/** `wanted` is a file that is about to be given a block. */
export async function workTreeBlocks(
  store: Store,
  bullets: readonly Bullet[],
  wanted?: { path: string; bytes: Buffer },
): Promise<Blocks> {
  const contents = await filesWithBlocks(store);
  if (wanted) contents.set(wanted.path, wanted.bytes);
  return blocksIn(store, contents, bullets, wanted && [wanted.path]);
}

async function blocksIn(
  store: Store,
  contents: ReadonlyMap<string, Buffer>,
  bullets: readonly Bullet[],
  wanted?: readonly string[],
): Promise<Blocks> {
  const earlierOps = async () =>
    opsIn((await readHistory(store, await resolveCommit(store.repo, "HEAD"))).changes);
  const blocks = await Blocks.from(store, contents, { bullets, earlierOps }, wanted);
  for (const file of blocks.files.filter(({ folder }) => folder))
    file.isPersonal = (await ignoringRule(store.repo, file.path)) !== null;
  return blocks;
}

/** Writes the file, and leaves the commit to the user. */
export function writeBlock(store: Store, file: BlockFile, bytes: Buffer): void {
  noteBlock(store, file);
  const path = resolve(store.root, file.path);
  // Written apart from the work tree, where a kill would leave a stray file.
  const prepared = localPath(store.repo, "blocks", `${process.pid}.new`);
  writeAtomically(prepared, bytes, { mode: statSync(path, { throwIfNoEntry: false })?.mode });
  mkdirSync(dirname(path), { recursive: true });
  moveIntoPlace(prepared, path);
  if (file.found.typed.length > 0) store.warn(describeTyped(file));
}

/** The block may come from edits that are never committed, and then only this note explains it. */
export function noteBlock(store: Store, { path, content }: BlockFile): void {
  const { items, typed } = content;
  const others = new Set([...typed, ...items.flatMap(({ heading }) => heading.split("\n"))]);
  noteWrittenBlock(store, path, [
    ...items.map(({ id, words }) => lineKey(id, words)),
    ...[...others].map((line) => lineKey("", line)),
  ]);
}

/**
 * Refreshes the blocks that no commit carries: those in files that Git does not track, or that have
 * uncommitted changes. The branch has moved by now, so a fault here is told and stops nothing.
 */
export async function refreshUncommittedBlocks(store: Store): Promise<void> {
  try {
    const contents = await filesWithBlocks(store);
    if (contents.size === 0) return;
    const head = await resolveCommit(store.repo, "HEAD");
    const committed = await filesAt(store, head, [...contents.keys()]);
    const lines = (bytes?: Buffer): string | undefined =>
      bytes && textIn(bytes).replaceAll("\r\n", "\n");
    const isUncommitted = (path: string): boolean =>
      lines(contents.get(path)) !== lines(committed.get(path));
    const playbook =
      [...contents.keys()].some(isUncommitted) && readPlaybookFile(store.file, store.path);
    if (!playbook || playbook.problems.some(({ kind }) => kind === "conflict-marker")) return;
    const blocks = await blocksIn(store, contents, playbook.bullets);
    refreshBlocks(blocks.files, playbook.bullets, store.config.margin ?? DEFAULT_MARGIN);
    for (const file of blocks.files.filter(({ path }) => isUncommitted(path))) {
      const bytes = (file.saysOtherwise || file.movesTypedText) && blocks.bytesOf(file);
      if (bytes) writeBlock(store, file, bytes);
      if (!file.followsPlaybook) warnOnce(store, describeUnfollowed(store, file));
    }
    for (const [path, fault] of blocks.faults)
      if (isUncommitted(path)) warnOnce(store, describeFault(fault));
  } catch (error) {
    if (!isExpected(error)) throw error;
    store.warn(`An uncommitted block was not updated. ${withRemedy(error)}`);
  }
}
