import type { Bullet } from "./bullet.js";
import { type BulletBlock, changedBlock, newBlock } from "./bullet-line.js";
import { Chain, type Link } from "./chain.js";
import { type Block, isBlank, type ParsedPlaybook, type Section, writePlaybook } from "./parse.js";
import { sectionKey } from "./sections.js";

interface DraftSection extends Omit<Section, "blocks"> {
  blocks: Chain<Block>;
  /** How many of its blocks are not blank. */
  filled: number;
}

interface Place {
  section: Link<DraftSection>;
  link: Link<Block>;
  block: BulletBlock;
}

const isBullet = (block: Block): block is BulletBlock => block.kind === "bullet";

/** A working copy of a playbook. Each edit changes only the lines of its own bullet. */
export class Draft {
  private readonly sections = new Chain<DraftSection>();
  private readonly places = new Map<string, Place>();
  /** The sections whose titles share a key, in order. */
  private readonly byKey = new Map<string, Set<Link<DraftSection>>>();

  constructor(private readonly original: ParsedPlaybook) {
    for (const { title, heading, blocks } of original.sections) {
      const section = this.appendSection(title, heading);
      for (const each of blocks) {
        const block = isBullet(each) ? { ...each } : each;
        const link = section.item.blocks.append(block);
        if (!isBlank(block)) section.item.filled++;
        if (isBullet(block) && !this.places.has(block.bullet.id))
          this.places.set(block.bullet.id, { section, link, block });
      }
    }
  }

  get(id: string): Bullet | undefined {
    return this.blockOf(id)?.bullet;
  }

  bullets(): Bullet[] {
    return this.sections
      .items()
      .flatMap(({ blocks }) => blocks.items().filter(isBullet))
      .map(({ bullet }) => bullet);
  }

  /** Goes after the bullet `after`, first in its section for null, and by default last. */
  insert(bullet: Bullet, after?: string | null): Bullet {
    const anchor = after ? this.places.get(after) : undefined;
    const near = anchor?.section.item.title === bullet.section ? anchor : undefined;
    const section = near?.section ?? this.sectionFor(bullet.section);
    const { title, blocks } = section.item;
    const neighbour = near?.link ?? blocks.find(isBullet, after === null ? "next" : "previous");
    const placed = { ...bullet, section: title };
    const lead = neighbour && isBullet(neighbour.item) ? neighbour.item.lead : "";
    const block = newBlock(placed, lead, this.original.eol);
    const goesFirst = neighbour && after === null;
    const above = goesFirst
      ? neighbour.previous
      : (neighbour ?? blocks.find((each) => !isBlank(each), "previous"));
    const link = blocks.insertAfter(above, block);
    blocks.insertAfter(goesFirst ? link : above, this.blank());
    section.item.filled++;
    this.places.set(bullet.id, { section, link, block });
    return placed;
  }

  replace(bullet: Bullet): Bullet {
    const place = this.places.get(bullet.id);
    if (place && sectionKey(bullet.section) === sectionKey(place.section.item.title)) {
      const placed = { ...bullet, section: place.section.item.title };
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
    const [section, { previous, next }] = [place.section.item, place.link];
    section.blocks.remove(place.link);
    if (previous && isBlank(previous.item) && (!next || isBlank(next.item)))
      section.blocks.remove(previous);
    section.filled--;
    if (section.heading && !keepHeading && section.filled === 0) this.dropSection(place.section);
  }

  toString(): string {
    const sections = this.sections
      .items()
      .map((each) => ({ ...each, blocks: each.blocks.items() }));
    return writePlaybook({ ...this.original, sections });
  }

  /** Adds it at the end, unless it is there. */
  addSection(title: string): void {
    this.sectionFor(title);
  }

  private sectionFor(title: string): Link<DraftSection> {
    const namesakes = this.namesakes(title);
    for (const section of namesakes) if (section.item.title === title) return section;
    const [first] = namesakes;
    if (first) return first;
    const last = this.sections.last?.item;
    if (last && (last.heading || last.blocks.last) && !isBlank(last.blocks.last?.item))
      last.blocks.append(this.blank());
    return this.appendSection(title, `## ${title}${this.original.eol}`);
  }

  private appendSection(title: string, heading: string): Link<DraftSection> {
    const section = this.sections.append({ title, heading, blocks: new Chain(), filled: 0 });
    this.namesakes(title).add(section);
    return section;
  }

  private namesakes(title: string): Set<Link<DraftSection>> {
    const key = sectionKey(title);
    const sections = this.byKey.get(key) ?? new Set();
    this.byKey.set(key, sections);
    return sections;
  }

  private dropSection(section: Link<DraftSection>): void {
    this.namesakes(section.item.title).delete(section);
    this.sections.remove(section);
    const above = section.previous?.item.blocks;
    if (!section.next && above?.last && isBlank(above.last.item)) above.remove(above.last);
  }

  private blank(): Block {
    return { kind: "prose", raw: this.original.eol };
  }
}
