import { readFilesAt, readObjects } from "../git/read-objects.js";
import { readAttribute } from "../git/repository.js";
import { type Bullet, DEFAULT_MARGIN } from "../playbook/bullet.js";
import { byId, opsIn } from "../playbook/ops.js";
import { type BlockFile, refreshBlocks } from "../render/block-file.js";
import type { BlockNote } from "../render/block-note.js";
import { defused } from "../text/defuse.js";
import { withLines } from "./beside.js";
import {
  describeFault,
  describeOwnCopy,
  describeTyped,
  describeUnfollowed,
} from "./block-messages.js";
import { blockPaths, changedProse } from "./block-paths.js";
import { Blocks } from "./blocks.js";
import { literal } from "./protective-lines.js";
import type { Snapshot } from "./snapshot.js";
import type { Store } from "./store.js";

export const ATTRIBUTES = ".gitattributes";

/** By path, the blocks that a person has put on a review branch, or given new options there. */
export type WantedBlocks = ReadonlyMap<string, BlockNote>;

/** A commit that no delta describes. */
export interface PlainCommit {
  files: Map<string, Buffer>;
  message: string;
}

/** The blocks in the files of a branch's tip, which change in the same commits as the playbook. */
export class CommittedBlocks {
  private readonly committed: Map<string, string>;
  private readonly told = new Set<string>();
  private ownCopies: { file: BlockFile; bullet: Bullet }[] | undefined;

  private constructor(
    private readonly store: Store,
    private readonly base: Snapshot,
    private readonly blocks: Blocks,
  ) {
    this.committed = new Map(blocks.files.map(({ path, original }) => [path, original]));
  }

  static async open(store: Store, base: Snapshot, wanted: WantedBlocks): Promise<CommittedBlocks> {
    const { tip, playbook, history } = base;
    const found = tip ? await Promise.all([blockPaths(store), changedProse(store.repo, tip)]) : [];
    const sources = { bullets: playbook.bullets, earlierOps: async () => opsIn(history.changes) };
    const contents = await filesAt(store, tip, [...new Set([...found.flat(), ...wanted.keys()])]);
    for (const path of wanted.keys()) if (!contents.has(path)) contents.set(path, Buffer.alloc(0));
    const blocks = await Blocks.from(store, contents, sources, [...wanted.keys()]);
    for (const file of blocks.files) file.note = wanted.get(file.path) ?? file.note;
    return new CommittedBlocks(store, base, blocks);
  }

  get paths(): string[] {
    return [...this.committed.keys()];
  }

  /** What the user should hear, if the commits land. */
  get notices(): string[] {
    return [...this.told, ...[...this.blocks.faults.values()].map(describeFault)];
  }

  /** Has Git merge the files by ace. It is a commit of its own, so that no revert takes it away. */
  async attributes(): Promise<PlainCommit | null> {
    const { repo } = this.store;
    const wanted: string[] = [];
    for (const path of this.paths)
      if (["unspecified", "ace"].includes(await readAttribute(repo, "merge", path)))
        wanted.push(path);
    // A playbook that is being set up may have written the same file.
    if (wanted.length === 0 || !this.base.exists) return null;
    const [old = null] = await readFilesAt(repo, this.base.tip, [ATTRIBUTES]);
    const lines = wanted.map((path) => `${literal(path)} merge=ace`);
    const bytes = withLines(old, lines, ATTRIBUTES);
    const message = `Merge the block in ${named(wanted)} by bullet

A block changes with each delta. Merged by line, it would conflict when
two branches have learned, or an old lesson is reverted.
`;
    return bytes === old ? null : { files: new Map([[ATTRIBUTES, bytes]]), message };
  }

  /** Catches up with the tip's playbook, so that the next delta's commit holds only its own change. */
  mending(): PlainCommit | null {
    if (!this.base.exists) return null;
    const files = this.changes(this.base.playbook.bullets);
    for (const file of this.blocks.files.filter(({ path }) => files.has(path))) {
      if (file.saysOtherwise && !file.hasNewNote)
        this.told.add(`The block in ${file.path} was out of date. That is now put right.`);
    }
    const message = `Bring the block in ${named([...files.keys()])} up to date

It differed from ${defused(this.store.path)}, from which it is generated.
`;
    return files.size > 0 ? { files, message } : null;
  }

  /** The files that must be committed along with a playbook of these bullets. */
  following(bullets: () => readonly Bullet[]): Map<string, Buffer> {
    if (this.committed.size === 0) return new Map();
    for (const file of this.blocks.files)
      if (!file.followsPlaybook) this.told.add(describeUnfollowed(this.store, file));
    const now = bullets();
    this.tellOfOwnCopies(now);
    return this.changes(now);
  }

  /** A rule that was imported from a file stays in that file's own text, which is not ace's to change. */
  private tellOfOwnCopies(bullets: readonly Bullet[]): void {
    const { files } = this.blocks;
    this.ownCopies ??= files.flatMap((file) =>
      this.base.playbook.bullets.flatMap((bullet) =>
        file.saysItself(bullet) ? { file, bullet } : [],
      ),
    );
    const live = byId(this.ownCopies.length > 0 ? bullets : []);
    for (const { file, bullet } of this.ownCopies)
      if (live.get(bullet.id)?.text !== bullet.text)
        this.told.add(describeOwnCopy(file, bullet.id));
  }

  /** Whether a block differs from the tip's playbook in more than its order. */
  isStale(): boolean {
    if (!this.base.exists) return false;
    this.refresh(this.base.playbook.bullets);
    return this.blocks.files.some((file) => file.saysOtherwise || file.hasNewNote);
  }

  private refresh(bullets: readonly Bullet[]): void {
    refreshBlocks(this.blocks.files, bullets, this.store.config.margin ?? DEFAULT_MARGIN);
  }

  private changes(bullets: readonly Bullet[]): Map<string, Buffer> {
    this.refresh(bullets);
    const changed = new Map<string, Buffer>();
    for (const file of this.blocks.files) {
      const bytes = file.text !== this.committed.get(file.path) && this.blocks.bytesOf(file);
      if (!bytes) continue;
      changed.set(file.path, bytes);
      this.committed.set(file.path, file.text);
      if (file.found.typed.length > 0) this.told.add(describeTyped(file));
    }
    return changed;
  }
}

/** Those of these files that the commit has. */
export async function filesAt(
  { repo }: Store,
  commit: string | null,
  paths: readonly string[],
): Promise<Map<string, Buffer>> {
  const inside = commit ? paths.filter((path) => !/^(?:\.\.\/|\w:)/.test(path)) : [];
  const objects = await readObjects(
    repo,
    inside.map((path) => `${commit}:${path}`),
  );
  return new Map(
    objects.flatMap((object, at) =>
      object?.type === "blob" ? [[inside[at] as string, object.content]] : [],
    ),
  );
}

function named(paths: readonly string[]): string {
  return paths.length === 1 ? defused(paths[0] ?? "") : `${paths.length} files`;
}
