import type { Bullet } from "./bullet.js";
import { type BulletBlock, changedBlock, newBlock } from "./bullet-line.js";
import { type Block, isBlank, type Playbook, type Section, writePlaybook } from "./parse.js";
import { sectionKey } from "./sections.js";

interface Place {
  section: Section;
  block: BulletBlock;
}

/** A working copy of a playbook. Each edit changes only the lines of its own bullet. */
export class Draft {
  readonly sections: Section[];
  private readonly places = new Map<string, Place>();
  /** The sections whose titles share a key, in order. */
  private readonly byKey = new Map<string, Section[]>();

  constructor(private readonly original: Playbook) {
    this.sections = original.sections.map((section) => ({
      ...section,
      blocks: section.blocks.map((block) => (block.kind === "bullet" ? { ...block } : block)),
    }));
    for (const section of this.sections) {
      this.namesakes(section.title).push(section);
      for (const block of section.blocks) {
        if (block.kind === "bullet" && !this.places.has(block.bullet.id)) {
          this.places.set(block.bullet.id, { section, block });
        }
      }
    }
  }

  get(id: string): Bullet | undefined {
    return this.places.get(id)?.block.bullet;
  }

  bullets(): Bullet[] {
    return this.sections.flatMap(({ blocks }) =>
      blocks.flatMap((block) => (block.kind === "bullet" ? [block.bullet] : [])),
    );
  }

  /** Goes after the bullet `after`, first in its section for null, and by default last. */
  insert(bullet: Bullet, after?: string | null): Bullet {
    const anchor = after ? this.places.get(after) : undefined;
    const near = anchor?.section.title === bullet.section ? anchor : undefined;
    const section = near?.section ?? this.addSection(bullet.section);
    const { blocks } = section;
    const isBullet = (block: Block): block is BulletBlock => block.kind === "bullet";
    const neighbour =
      near?.block ?? (after === null ? blocks.find(isBullet) : blocks.findLast(isBullet));
    const placed = { ...bullet, section: section.title };
    const block = newBlock(placed, neighbour?.lead ?? "", this.original.eol);
    if (neighbour && after === null) {
      blocks.splice(blocks.indexOf(neighbour), 0, block, this.blank());
    } else {
      const above = neighbour
        ? blocks.lastIndexOf(neighbour)
        : blocks.findLastIndex((each) => !isBlank(each));
      blocks.splice(above + 1, 0, this.blank(), block);
    }
    this.places.set(bullet.id, { section, block });
    return placed;
  }

  replace(bullet: Bullet): Bullet {
    const place = this.places.get(bullet.id);
    if (place && sectionKey(bullet.section) === sectionKey(place.section.title)) {
      const placed = { ...bullet, section: place.section.title };
      Object.assign(place.block, changedBlock(place.block, placed, this.original.eol));
      return placed;
    }
    this.delete(bullet.id);
    return this.insert(bullet);
  }

  /** The bullet's own lines, which a merge may copy from another version or wrap in markers. */
  blockOf(id: string): BulletBlock | undefined {
    return this.places.get(id)?.block;
  }

  /** Takes its blank line with it and, by default, its heading if nothing else stands there. */
  delete(id: string, keepHeading = false): void {
    const place = this.places.get(id);
    if (!place) return;
    this.places.delete(id);
    const { blocks, heading } = place.section;
    const at = blocks.indexOf(place.block);
    const spaced = isBlank(blocks[at - 1]) && (at === blocks.length - 1 || isBlank(blocks[at + 1]));
    if (spaced) blocks.splice(at - 1, 2);
    else blocks.splice(at, 1);
    if (heading && !keepHeading && blocks.every(isBlank)) this.dropSection(place.section);
  }

  toString(): string {
    return writePlaybook({ ...this.original, sections: this.sections });
  }

  /** Gives the section with this title, which is added at the end if there is none. */
  addSection(title: string): Section {
    const namesakes = this.namesakes(title);
    const found = namesakes.find((section) => section.title === title) ?? namesakes[0];
    if (found) return found;
    const last = this.sections.at(-1);
    if (last && (last.heading || last.blocks.length > 0) && !isBlank(last.blocks.at(-1))) {
      last.blocks.push(this.blank());
    }
    const section = { title, heading: `## ${title}${this.original.eol}`, blocks: [] };
    this.sections.push(section);
    namesakes.push(section);
    return section;
  }

  private namesakes(title: string): Section[] {
    const key = sectionKey(title);
    const sections = this.byKey.get(key) ?? [];
    this.byKey.set(key, sections);
    return sections;
  }

  private dropSection(section: Section): void {
    const namesakes = this.namesakes(section.title);
    namesakes.splice(namesakes.indexOf(section), 1);
    const at = this.sections.indexOf(section);
    this.sections.splice(at, 1);
    const above = this.sections[at - 1]?.blocks;
    if (at === this.sections.length && isBlank(above?.at(-1))) above?.pop();
  }

  private blank(): Block {
    return { kind: "prose", raw: this.original.eol };
  }
}
