import { CONFIG_FILE } from "../config/file.js";
import { areOverSize, changesBetween, readObjects } from "../git/read-objects.js";
import { isAncestor, resolveCommit } from "../git/refs.js";
import { chunks } from "../lists.js";
import { blockMarkers } from "../render/managed-block.js";
import { readPlaybookCommits } from "../store/playbook-commits.js";
import { ownFiles } from "../store/setup-files.js";
import type { Store } from "../store/store.js";
import { textIn } from "../text/encoding.js";

const MAY_INSTRUCT = /\.(?:mdc?|cursorrules)$/i;
const FILES_AT_ONCE = 100;

/**
 * Whether the base has only gained work that has no bearing on the playbook since the review branch
 * was built on `start`. A replay would then make the same changes to the same files.
 */
export async function isUnrelatedMove(
  store: Store,
  { start, baseTip, tip }: Record<"start" | "baseTip" | "tip", string>,
): Promise<boolean> {
  const { repo } = store;
  // Git may have collected a commit that only the notes name.
  if (!(await resolveCommit(repo, start)) || !(await isAncestor(repo, start, baseTip)))
    return false;
  const [onBase, onBranch, commits] = await Promise.all([
    changesBetween(repo, start, baseTip),
    changesBetween(repo, start, tip),
    // A bullet that came and went leaves the files as they were, and is a rejection.
    readPlaybookCommits(store, [baseTip, `^${start}`], []),
  ]);
  const bearing = new Set([CONFIG_FILE, ...ownFiles(store), ...onBranch.map(({ path }) => path)]);
  if (commits.length > 0 || onBase.some(({ path }) => bearing.has(path))) return false;
  const documents = onBase.filter(({ path }) => MAY_INSTRUCT.test(path));
  return !(await anyHasBlock(
    store,
    documents.flatMap(({ before, after }) => [before, after].flatMap((side) => side?.oid ?? [])),
  ));
}

async function anyHasBlock({ repo, name }: Store, blobs: readonly string[]): Promise<boolean> {
  const [begin] = blockMarkers(name);
  for (const some of chunks(blobs, FILES_AT_ONCE)) {
    if ((await areOverSize(repo, some)).includes(true)) return true;
    const files = await readObjects(repo, some);
    if (files.some((file) => file && textIn(file.content).includes(begin))) return true;
  }
  return false;
}
