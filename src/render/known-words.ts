import type { Bullet } from "../playbook/bullet.js";
import type { Op } from "../playbook/delta.js";
import { shortHash } from "../text/hash.js";
import type { WasRendered } from "./block-content.js";
import { renderBullet } from "./render.js";

type Version = Pick<Bullet, "id"> & Partial<Pick<Bullet, "text" | "section" | "flags">>;

/** Without the characters that are changed to make a line inert, or that an editor may trim. */
function plain(words: string): string {
  return words.replace(/&lt;|[\s`'~\\<]/g, "");
}

export function lineKey(id: string, words: string): string {
  return shortHash(id, plain(words));
}

/** All that a playbook's bullets have said. What else a block holds, a person has typed there. */
export class KnownWords {
  private readonly versions = new Map<string, Version[]>();
  private readonly headings = new Set<string>();

  /** `written` has the `lineKey` of each line that this clone last put in a block. */
  constructor(private readonly written: ReadonlySet<string> = new Set()) {}

  add(versions: readonly Version[]): this {
    for (const version of versions) {
      const earlier = this.versions.get(version.id);
      if (earlier) earlier.push(version);
      else this.versions.set(version.id, [version]);
      if (version.section) this.headings.add(plain(version.section));
    }
    return this;
  }

  addOps(ops: readonly Op[]): this {
    return this.add(
      ops.flatMap((op): Version[] => {
        if (op.op === "update") return [op, { id: op.id, ...op.before }];
        if (op.op === "merge") return op.bullets;
        return op.op === "remove" ? [op.bullet] : op.op === "add" ? [op] : [];
      }),
    );
  }

  readonly has: WasRendered = (id, words) => {
    const found = id
      ? this.wordsOf(id).includes(plain(words))
      : /^###? /.test(words) && this.headings.has(plain(words.replace(/^#+/, "")));
    return found || this.written.has(lineKey(id, words));
  };

  private wordsOf(id: string): string[] {
    const versions = this.versions.get(id) ?? [];
    const texts = new Set(versions.flatMap(({ text }) => text ?? []));
    const marks = new Set(["", ...versions.map(({ flags = [] }) => flags.join(" "))]);
    const rest = { id, section: "", helpful: 0, harmful: 0, tags: [] };
    return [...texts].flatMap((text) =>
      [...marks].map((flags) =>
        plain(renderBullet({ ...rest, text, flags: flags.split(" ") }).slice(id.length + 2)),
      ),
    );
  }
}
