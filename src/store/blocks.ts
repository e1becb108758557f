import { isAceError } from "../errors.js";
import type { Bullet } from "../playbook/bullet.js";
import type { Op } from "../playbook/delta.js";
import { BlockFile } from "../render/block-file.js";
import { KnownWords } from "../render/known-words.js";
import { hasBlock } from "../render/managed-block.js";
import { decode, encodeLike, textIn } from "../text/encoding.js";
import { readWritten } from "./block-paths.js";
import type { Store } from "./store.js";

/** What tells the lines that ace wrote from those that a person typed. */
export interface BlockSources {
  bullets: readonly Bullet[];
  /** Called only if a block has lines that the bullets do not explain. */
  earlierOps(): Promise<readonly Op[]>;
}

/** One playbook's blocks, as the work tree or a commit has them. */
export class Blocks {
  readonly files: BlockFile[] = [];
  /** Why a file's block cannot be read or written, by its path. */
  readonly faults = new Map<string, string>();

  private constructor(private readonly contents: ReadonlyMap<string, Buffer>) {}

  /** The `wanted` files are read even if they have no block yet. */
  static async from(
    store: Store,
    contents: ReadonlyMap<string, Buffer>,
    { bullets, earlierOps }: BlockSources,
    wanted: readonly string[] = [],
  ): Promise<Blocks> {
    const withBlock = [...contents].filter(
      ([path, bytes]) =>
        wanted.includes(path) || (path !== store.path && hasBlock(textIn(bytes), store.name)),
    );
    if (withBlock.length === 0) return new Blocks(contents);
    const known = new KnownWords(new Set(readWritten(store).lines)).add(bullets);
    const read = (): Blocks => {
      const blocks = new Blocks(contents);
      for (const [path, bytes] of withBlock)
        blocks.attempt(path, () =>
          blocks.files.push(new BlockFile(path, decode(bytes, path), store.name, known.has)),
        );
      return blocks;
    };
    const blocks = read();
    if (blocks.files.every(({ found }) => found.typed.length === 0)) return blocks;
    known.addOps(await earlierOps());
    return read();
  }

  /** Null if its encoding cannot hold the text. */
  bytesOf({ path, text }: BlockFile): Buffer | null {
    return this.attempt(path, () => encodeLike(text, this.contents.get(path)));
  }

  /** A damaged block must not keep a lesson from being learned, or taken back. */
  private attempt<Result>(path: string, work: () => Result): Result | null {
    try {
      return work();
    } catch (error) {
      if (isAceError(error, "bad-input")) this.faults.set(path, error.message);
      else if (isAceError(error, "bad-playbook"))
        this.faults.set(
          path,
          error.message.replace("The playbook", () => path),
        );
      else throw error;
      return null;
    }
  }
}
