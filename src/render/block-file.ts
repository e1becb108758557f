import { posix } from "node:path";
import { type Bullet, whyHidden } from "../playbook/bullet.js";
import { byId } from "../playbook/ops.js";
import {
  type BlockContent,
  framed,
  hasConflict,
  itemLine,
  itemsAsText,
  readContent,
  type WasRendered,
} from "./block-content.js";
import { belongsElsewhere, folderOf, type PlacedBlock } from "./block-folders.js";
import { type BlockNote, readNote, writeNote } from "./block-note.js";
import { forInstructionFile } from "./inert.js";
import { blockIn, CODEX_BYTES, type ManagedBlock } from "./managed-block.js";
import { ownRules, ruleOf } from "./own-rules.js";
import { prompt } from "./prompt.js";
import { renderBullet } from "./render.js";

const LEAST_BYTES = 2048;
const FOR_CODEX = /^AGENTS(?:\.override)?\.md$/i;
const SKILL = /^SKILL\.md$/i;

/** What a block asks of the render that fills it. */
interface BlockRoom {
  bytes?: number;
  dress(text: string): string;
  hasAlready(bullet: Bullet): boolean;
}

/** Whether a file of this name is written in a way of its own. */
export function bringsRules(name: string): boolean {
  return FOR_CODEX.test(name) || SKILL.test(name);
}

/** A file with one playbook's block, or with the place for a new one. */
export class BlockFile {
  readonly block: ManagedBlock;
  /** What the block held when the file was read. */
  readonly found: BlockContent;
  /** Null for a block from an earlier release, whose options are not known. */
  note: BlockNote | null;
  /** The file as it is by now. */
  text: string;
  /** Git ignores it, so a block that teammates read must leave nothing to it. */
  isPersonal = false;
  private rendered: string | undefined;
  private rules: Set<string> | undefined;

  /** `path` is from the root. */
  constructor(
    readonly path: string,
    readonly original: string,
    readonly playbook: string,
    wasRendered?: WasRendered,
  ) {
    this.text = original;
    this.block = blockIn(original, playbook, path);
    this.found = readContent(this.block.inside, wasRendered);
    this.note = this.found.note ? readNote(this.found.note) : null;
  }

  /** Any other block only loses bullets: what else it should hold cannot be told from the playbook. */
  get followsPlaybook(): boolean {
    return this.note !== null && !this.note.options.rev && !this.note.options.base;
  }

  get isForCodex(): boolean {
    return this.isNamed(FOR_CODEX);
  }

  get isSkill(): boolean {
    return this.isNamed(SKILL);
  }

  get folder(): string {
    return folderOf(this.path);
  }

  get content(): BlockContent {
    return this.rendered === undefined ? this.found : readContent(this.rendered);
  }

  /** Whether an agent is told anything else than it was. A merge may leave bullets in another order. */
  get saysOtherwise(): boolean {
    const said = ({ items }: BlockContent): string[] =>
      items.map((item) => `${item.heading}\n${itemLine(item)}`).sort();
    const [then, now] = [this.found, this.content].map((each) => said(each).join("\0"));
    return then !== now || hasConflict(this.block.inside);
  }

  get movesTypedText(): boolean {
    return this.text !== this.original && this.found.typed.length > 0;
  }

  /** Whether it is being given other options than it had, or its first. */
  get hasNewNote(): boolean {
    const had = this.found.note && readNote(this.found.note);
    return this.note !== null && writeNote(this.note) !== (had && writeNote(had));
  }

  placed(): PlacedBlock {
    const { note, folder } = this;
    const ids = new Set(
      folder && this.followsPlaybook && !this.isPersonal
        ? this.content.items.map(({ id }) => id)
        : [],
    );
    const name = note?.readAs ?? posix.basename(this.path);
    return { name, folder, folderOnly: Boolean(note?.folderOnly), ids };
  }

  /** `all` is every block of the playbook. */
  placement(all: readonly PlacedBlock[]): BlockRoom {
    const isElsewhere = belongsElsewhere(this.placed(), all);
    // A checkout on Windows has longer lines, and the block must come out the same in every clone.
    const taken = Buffer.byteLength(this.withText("").replace(/\r?\n/g, "\r\n")) + 2;
    const bytes = this.isForCodex ? Math.max(LEAST_BYTES, CODEX_BYTES - taken) : undefined;
    return {
      bytes,
      dress: (text) => forInstructionFile(text, this.isSkill).replaceAll("\n", "\r\n"),
      hasAlready: (bullet) => isElsewhere(bullet) || this.saysItself(bullet),
    };
  }

  /** Puts a render in the block, and what was typed there above it. */
  fill(text: string): void {
    this.rendered = text.replaceAll("\r\n", "\n");
    this.text = this.withText(this.rendered);
  }

  /** As `import` reads the file, so that a bullet that came from it does not stand there twice. */
  saysItself(bullet: Bullet): boolean {
    this.rules ??= new Set(ownRules(this.withText("")));
    return this.rules.size > 0 && this.rules.has(ruleOf(bullet));
  }

  /** Takes out what has left the prompt, and gives the rest their present words. */
  trim(bullets: readonly Bullet[], margin: number): void {
    const live = byId(bullets);
    const items = this.found.items.flatMap((item) => {
      const bullet = live.get(item.id);
      if (!bullet || whyHidden(bullet, margin)) return [];
      const [now] = readContent(forInstructionFile(renderBullet(bullet), this.isSkill)).items;
      return [{ ...item, words: now?.words ?? item.words }];
    });
    this.fill(itemsAsText(items));
    if (!this.saysOtherwise) this.text = this.original;
  }

  private withText(text: string): string {
    const note = this.note ? writeNote(this.note) : this.found.note;
    return this.block.with(framed(text, note), this.found.typed);
  }

  private isNamed(pattern: RegExp): boolean {
    return [posix.basename(this.path), this.note?.readAs ?? ""].some((name) => pattern.test(name));
  }
}

/** Brings each of a playbook's blocks in step with these bullets. */
export function refreshBlocks(
  files: readonly BlockFile[],
  bullets: readonly Bullet[],
  margin: number,
): void {
  const placed = new Map(files.map((file) => [file, file.placed()]));
  // The deepest go first, as a block leaves out what those below it hold.
  for (const file of files.toSorted((a, b) => b.folder.length - a.folder.length)) {
    if (!file.note || !file.followsPlaybook) file.trim(bullets, margin);
    else {
      const { bytes, dress, hasAlready } = file.placement([...placed.values()]);
      const { options } = file.note;
      const room = { tokens: options.budget, bytes };
      const needed = bullets.filter((bullet) => !hasAlready(bullet));
      file.fill(prompt(needed, { ...options, margin, room, dress }).text);
    }
    placed.set(file, file.placed());
  }
}
