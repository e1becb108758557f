import { AceError } from "../errors.js";
import type { LoggedCommit } from "../git/log.js";
import { type GitObject, readObjects } from "../git/read-objects.js";
import { addOp, opsIn } from "../playbook/ops.js";
import { readTrailers } from "../playbook/trailer.js";
import type { BlockFile } from "../render/block-file.js";
import type { BlockNote } from "../render/block-note.js";
import { blockIn } from "../render/managed-block.js";
import { type BlockSources, Blocks } from "../store/blocks.js";
import { ATTRIBUTES, type WantedBlocks } from "../store/committed-blocks.js";
import { ownFiles } from "../store/setup-files.js";
import { readSnapshot } from "../store/snapshot.js";
import type { Store } from "../store/store.js";
import { hint, hintOptions } from "../system/hint.js";
import { textIn } from "../text/encoding.js";

/** What a branch does to one file in all, and the commit to name for it. */
type FileSpan = LoggedCommit["files"][number] & { commit: string };

/** One version of a file, as a replay sees it. */
interface OtherFile {
  block?: BlockFile;
  /** The lines that a replay would not write again. */
  lines: Set<string>;
}

/**
 * A replay carries only what it understands, so it must not be run over anything else. It writes
 * blocks afresh, and need not carry what the base has taken in. Gives the blocks that it must add.
 */
export async function readOtherFiles(
  store: Store,
  { name, baseTip }: { name: string; baseTip: string },
  commits: readonly LoggedCommit[],
): Promise<WantedBlocks> {
  const refusal = (oid: string, what: string, more = ""): AceError =>
    new AceError(
      "repository-busy",
      `Commit ${oid.slice(0, 7)} on ${name} ${what}, so ace leaves the branch alone. Merge it, or move that commit off it.${more}`,
    );
  const own = ownFiles(store);
  const spans = new Map<string, FileSpan>();
  for (const { oid, files, message } of commits) {
    const { deltas, unread } = readTrailers(message);
    if (unread[0]) throw refusal(oid, `has ${unread[0]}`);
    for (const file of files.filter(({ path }) => !own.includes(path))) {
      const first = spans.get(file.path) ?? { ...file, commit: oid };
      const commit = deltas.length > 0 ? first.commit : oid;
      spans.set(file.path, { ...first, after: file.after, commit });
    }
  }
  const wanted = new Map<string, BlockNote>();
  const sources = sourcesAt(store, commits.at(-1)?.oid ?? null);
  for (const { path, before, after, commit } of spans.values()) {
    const [onBase] = await readObjects(store.repo, [`${baseTip}:${path}`]);
    if (before === after || after === (onBase?.oid ?? null)) continue;
    const version = async (oid: string | null): Promise<OtherFile> =>
      otherFile(store, path, oid ? (await readObjects(store.repo, [oid]))[0] : null, sources);
    const [had, has] = [await version(before), await version(after)];
    const base = await otherFile(store, path, onBase, sources);
    const wouldBeLost =
      [...has.lines].some((line) => !had.lines.has(line) && !base.lines.has(line)) ||
      [...had.lines].some((line) => !has.lines.has(line) && base.lines.has(line));
    const note = has.block?.found.note;
    const isNew = !had.block || note !== had.block.found.note;
    const isCarried = has.block ? !isNew || has.block.followsPlaybook : path === ATTRIBUTES;
    const edit = hint("edit ID --pr", hintOptions(store));
    const advice = has.block?.found.typed.length
      ? ` Words that are typed in the block do not change the playbook. To reword a lesson, use ${edit}.`
      : "";
    if (wouldBeLost || !isCarried) throw refusal(commit, `changes ${path}`, advice);
    if (has.block?.note && isNew && note !== base.block?.found.note)
      wanted.set(path, has.block.note);
  }
  return wanted;
}

function sourcesAt(store: Store, tip: string | null): BlockSources {
  let ops: ReturnType<BlockSources["earlierOps"]> | undefined;
  const earlierOps: BlockSources["earlierOps"] = () => {
    ops ??= readSnapshot(store, tip).then(({ playbook, history }) => [
      ...opsIn(history.changes),
      ...playbook.bullets.map((bullet) => addOp(bullet)),
    ]);
    return ops;
  };
  return { bullets: [], earlierOps };
}

async function otherFile(
  store: Store,
  path: string,
  object: GitObject | null | undefined,
  sources: BlockSources,
): Promise<OtherFile> {
  const bytes = object?.content ?? Buffer.alloc(0);
  const [block] = (await Blocks.from(store, new Map([[path, bytes]]), sources)).files;
  block?.fill("");
  const text = block ? blockIn(block.text, store.name, path).outside : textIn(bytes);
  const isAces = (line: string): boolean => path === ATTRIBUTES && line.endsWith(" merge=ace");
  const lines = text.split("\n").map((line) => line.trimEnd());
  return { block, lines: new Set(lines.filter((line) => line && !isAces(line))) };
}
