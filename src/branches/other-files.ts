import { AceError } from "../errors.js";
import type { LoggedCommit } from "../git/log.js";
import { readObjects } from "../git/read-objects.js";
import { addOp, opsIn } from "../playbook/ops.js";
import { readTrailers } from "../playbook/trailer.js";
import { blockNames } from "../render/managed-block.js";
import { type BlockSources, Blocks } from "../store/blocks.js";
import { ATTRIBUTES } from "../store/committed-blocks.js";
import { ownFiles } from "../store/setup-files.js";
import { readSnapshot } from "../store/snapshot.js";
import type { Store } from "../store/store.js";
import { textIn } from "../text/encoding.js";

type FileSpan = LoggedCommit["files"][number];

/**
 * A replay carries only what it understands, so it must not be run over anything else. It writes
 * blocks afresh, and it need not carry what the base has taken in.
 */
export async function refuseForeign(
  store: Store,
  { name, baseTip }: { name: string; baseTip: string },
  commits: readonly LoggedCommit[],
): Promise<void> {
  const refusal = (oid: string, what: string): AceError =>
    new AceError(
      "repository-busy",
      `Commit ${oid.slice(0, 7)} on ${name} ${what}, so ace leaves the branch alone. Merge it, or move that commit off it.`,
    );
  const own = ownFiles(store);
  const spans = new Map<string, FileSpan>();
  const blamed = new Map<string, string>();
  for (const { oid, files, message } of commits) {
    const { deltas, unread } = readTrailers(message);
    if (unread[0]) throw refusal(oid, `has ${unread[0]}`);
    for (const file of files.filter(({ path }) => !own.includes(path))) {
      spans.set(file.path, { ...(spans.get(file.path) ?? file), after: file.after });
      if (deltas.length === 0 || !blamed.has(file.path)) blamed.set(file.path, oid);
    }
  }
  const earlierOps = async () => {
    const { playbook, history } = await readSnapshot(store, commits.at(-1)?.oid ?? null);
    return [...opsIn(history.changes), ...playbook.bullets.map((bullet) => addOp(bullet))];
  };
  for (const span of spans.values())
    if (await wouldBeLost(store, span, baseTip, { bullets: [], earlierOps }))
      throw refusal(blamed.get(span.path) ?? "", `changes ${span.path}`);
}

async function wouldBeLost(
  store: Store,
  { path, before, after }: FileSpan,
  baseTip: string,
  sources: BlockSources,
): Promise<boolean> {
  const names = [before, after, `${baseTip}:${path}`].map((each) => each ?? `${baseTip}:\t`);
  const [old, now, base] = await readObjects(store.repo, names);
  if (before === after || (after ?? undefined) === base?.oid) return false;
  const hasBlock = now && blockNames(textIn(now.content)).length > 0;
  if (!hasBlock && path !== ATTRIBUTES) return true;
  const linesOf = (object: typeof old): Promise<Set<string>> =>
    peoplesLines(store, path, object?.content ?? Buffer.alloc(0), sources);
  const [had, has, merged] = [await linesOf(old), await linesOf(now), await linesOf(base)];
  return (
    [...has].some((line) => !had.has(line) && !merged.has(line)) ||
    [...had].some((line) => !has.has(line) && merged.has(line))
  );
}

/** The lines that a replay would not write again. A block's options are among them. */
async function peoplesLines(
  store: Store,
  path: string,
  bytes: Buffer,
  sources: BlockSources,
): Promise<Set<string>> {
  const [file] = (await Blocks.from(store, new Map([[path, bytes]]), sources)).files;
  file?.fill("");
  const lines = (file?.text ?? textIn(bytes)).split("\n").map((line) => line.trimEnd());
  return new Set(
    lines.filter((line) => line && !(path === ATTRIBUTES && / merge=ace$/.test(line))),
  );
}
