import { type Bullet, carryWords } from "./bullet.js";
import { type BulletBlock, changedBlock } from "./bullet-line.js";
import { Draft } from "./draft.js";
import { mergeLayout, type Versions } from "./merge-layout.js";
import { type ParsedPlaybook, rawOf, writePlaybook } from "./parse.js";
import { carryFlags } from "./scope.js";

interface MergeOptions {
  /**
   * `ours` is for a copy with a person's uncommitted edits: those exist nowhere else, so they win
   * every clash, even against a deletion. The default writes conflict markers.
   */
  prefer?: "ours";
  markerSize?: number;
}

interface Merged {
  text: string;
  /** The id of each bullet that got markers, and `prose` for other lines that did. */
  conflicts: string[];
}

/** A three-way merge that matches bullets by id. Whatever theirs did not change keeps our bytes. */
export function mergePlaybooks(
  versions: Versions<ParsedPlaybook>,
  options: MergeOptions = {},
): Merged {
  return new Merge(versions, options).run();
}

/** Takes their changes to headings and prose, which win a clash, and none to bullets. */
export function mergeProse(versions: Versions<ParsedPlaybook>): string {
  return writePlaybook({
    ...versions.ours,
    sections: mergeLayout(versions, (_, theirs) => theirs),
  });
}

class Merge {
  private readonly conflicts: string[] = [];
  private readonly draft: Draft;
  private readonly eol: string;
  private readonly theirHeadings: Set<string>;

  constructor(
    private readonly versions: Versions<ParsedPlaybook>,
    private readonly options: MergeOptions,
  ) {
    this.eol = versions.ours.eol;
    this.theirHeadings = new Set(versions.theirs.sections.map(({ title }) => title));
    const sections = mergeLayout(versions, (ours, theirs) => this.clash("prose", ours, theirs));
    this.draft = new Draft({ ...versions.ours, sections });
  }

  run(): Merged {
    const [base, theirs] = [blocksById(this.versions.base), blocksById(this.versions.theirs)];
    // A bullet put between old ones goes between them here too. One put last goes last, after ours.
    const lastOld = new Map(
      [...theirs]
        .filter(([id]) => base.has(id))
        .map(([, { bullet, line }]) => [bullet.section, line]),
    );
    const above = new Map<string, string>();
    for (const [id, other] of theirs) {
      const { section } = other.bullet;
      const [old, mine] = [base.get(id), this.draft.blockOf(id)];
      if (mine) this.combine(old, mine, other);
      else if (!old) {
        this.draft.insert(
          other.bullet,
          other.line > (lastOld.get(section) ?? 0) ? undefined : (above.get(section) ?? null),
        );
        this.copyLines(other);
      }
      if (this.draft.get(id)) above.set(section, id);
    }
    for (const [id, { bullet }] of base) if (!theirs.has(id)) this.delete(bullet);
    return { text: this.draft.toString(), conflicts: this.conflicts };
  }

  private combine(old: BulletBlock | undefined, mine: BulletBlock, other: BulletBlock): void {
    if (sameLines(old ?? mine, other) || (!old && this.options.prefer)) return;
    const untouched = old && sameLines(old, mine);
    const base = old?.bullet ?? {
      ...mine.bullet,
      text: "",
      helpful: 0,
      harmful: 0,
      flags: [],
      tags: [],
    };
    const clashes = new Set([base.text, mine.bullet.text, other.bullet.text]).size === 3;
    const merged = this.draft.replace(
      mergeBullet({ base, ours: mine.bullet, theirs: other.bullet }),
    );
    if (untouched) this.copyLines(other);
    if (!clashes) return;
    const block = this.draft.blockOf(merged.id) as BulletBlock;
    const theirs = changedBlock(block, { ...merged, text: other.bullet.text }, this.eol);
    const lines = this.clash(merged.id, [rawOf(block).trimEnd()], [rawOf(theirs).trimEnd()]);
    Object.assign(block, { lead: "", head: "", body: lines.join(this.eol) + this.eol });
  }

  /** Writes the bullet just as they did, so that a revert restores its very bytes. */
  private copyLines({ bullet, lead, head, body }: BulletBlock): void {
    const mine = this.draft.blockOf(bullet.id);
    if (mine?.lead === lead)
      Object.assign(mine, { head, body: body.replace(/\r\n?|\n/g, this.eol) });
  }

  private delete(old: Bullet): void {
    const mine = this.draft.get(old.id);
    if (!mine || (this.options.prefer && mine.text !== old.text)) return;
    this.draft.delete(old.id, this.theirHeadings.has(mine.section));
  }

  private clash(name: string, ours: string[], theirs: string[]): string[] {
    if (this.options.prefer) return ours;
    this.conflicts.push(name);
    const marker = (char: string): string => char.repeat(this.options.markerSize ?? 7);
    return [`${marker("<")} ours`, ...ours, marker("="), ...theirs, `${marker(">")} theirs`];
  }
}

function blocksById({ sections }: ParsedPlaybook): Map<string, BulletBlock> {
  const found = new Map<string, BulletBlock>();
  for (const block of sections.flatMap(({ blocks }) => blocks)) {
    if (block.kind === "bullet" && !found.has(block.bullet.id)) found.set(block.bullet.id, block);
  }
  return found;
}

function sameLines(a: BulletBlock, b: BulletBlock): boolean {
  return (
    a.bullet.section === b.bullet.section && a.head === b.head && a.bullet.text === b.bullet.text
  );
}

/** Counters add up, and text, section, flags and tags each merge apart. Ours wins a clash. */
function mergeBullet({ base, ours, theirs }: Versions<Bullet>): Bullet {
  return {
    id: ours.id,
    section: ours.section === base.section ? theirs.section : ours.section,
    text: ours.text === base.text ? theirs.text : ours.text,
    helpful: Math.max(0, ours.helpful + theirs.helpful - base.helpful),
    harmful: Math.max(0, ours.harmful + theirs.harmful - base.harmful),
    flags: carryFlags(ours.flags, base.flags, theirs.flags),
    tags: carryWords(ours.tags, base.tags, theirs.tags),
  };
}
