import { LIMITS } from "../limits.js";
import type { Bullet } from "./bullet.js";
import {
  type BulletBlock,
  type BulletStart,
  indentOf,
  readBulletStart,
  textOfBody,
} from "./bullet-line.js";

export type Block = BulletBlock | { readonly kind: "prose"; readonly raw: string };

export interface Section {
  /** Empty, like `heading`, for what stands above the first `##`. */
  title: string;
  heading: string;
  blocks: Block[];
}

interface Problem {
  line: number;
  kind: "broken-line" | "duplicate-id" | "conflict-marker" | "too-long";
  message: string;
}

/** A playbook file, with all that is needed to write it back byte for byte. */
export interface ParsedPlaybook {
  readonly bom: string;
  readonly eol: string;
  readonly endsWithEol: boolean;
  readonly sections: readonly Section[];
  readonly bullets: readonly Bullet[];
  readonly problems: readonly Problem[];
}

export const EMPTY_PLAYBOOK = "# Playbook\n";

const HEADING = /^#{1,6}(?:\s|$)/;
const SECTION_HEADING = /^##(?:\s|$)/;
const CONFLICT_MARKER = /^(?:<{7}<*|>{7}>*|\|{7}\|*)(?:\s|$)/;
const FENCE = /^(?:```+(?=[^`]*$)|~~~+)/;

// Half the lines of a playbook are this one.
const BLANK: Block = { kind: "prose", raw: "\n" };

export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+$/g) ?? [];
}

export function rawOf(block: Block): string {
  return block.kind === "prose" ? block.raw : block.lead + block.head + block.body;
}

export function isBlank(block: Block | undefined): boolean {
  return block?.kind === "prose" && block.raw.trim() === "";
}

export function parsePlaybook(source: string): ParsedPlaybook {
  const bom = source.startsWith("\ufeff") ? "\ufeff" : "";
  const text = source.slice(bom.length);
  const eol = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const endsWithEol = text === "" || /[\r\n]/.test(text.slice(-1));
  const scanner = new Scanner(splitLines(endsWithEol ? text : text + eol));
  scanner.scan();
  const { sections, bullets, problems } = scanner;
  return { bom, eol, endsWithEol, sections, bullets, problems };
}

export function writePlaybook(
  playbook: Pick<ParsedPlaybook, "bom" | "endsWithEol" | "sections">,
): string {
  const text = playbook.sections
    .map(({ heading, blocks }) => heading + blocks.map(rawOf).join(""))
    .join("");
  if (playbook.endsWithEol) return playbook.bom + text;
  return playbook.bom + text.slice(0, text.endsWith("\r\n") ? -2 : -1);
}

class Scanner {
  private section: Section = { title: "", heading: "", blocks: [] };
  readonly sections: Section[] = [this.section];
  readonly bullets: Bullet[] = [];
  readonly problems: Problem[] = [];
  private readonly firstLines = new Map<string, number>();
  /** The last line on which each fence stands alone, and so could close a block. */
  private closers: Map<string, number> | undefined;
  private at = 0;
  private inConflict = false;

  constructor(private readonly lines: readonly string[]) {}

  scan(): void {
    while (this.at < this.lines.length) {
      const line = this.line(this.at);
      const start = readBulletStart(line);
      if (SECTION_HEADING.test(line)) this.takeHeading(line);
      else if (typeof start === "string") {
        this.report("broken-line", `not read as a bullet: ${start}`);
        this.takeProse(this.at + 1);
      } else if (start) this.takeBullet(start);
      else {
        if (CONFLICT_MARKER.test(line)) {
          this.inConflict = !line.startsWith(">");
          if (line.startsWith("<"))
            this.report(
              "conflict-marker",
              "an unresolved merge conflict, which a person must settle before anything else is mended",
            );
        }
        this.takeProse(this.endOfComment(line) ?? this.endOfFence(line) ?? this.at + 1);
      }
    }
  }

  private line(at: number): string {
    return (this.lines[at] ?? "").trimEnd();
  }

  private report(kind: Problem["kind"], message: string): void {
    this.problems.push({ line: this.at + 1, kind, message });
  }

  private takeProse(end: number): void {
    for (const raw of this.lines.slice(this.at, end))
      this.section.blocks.push(raw === "\n" ? BLANK : { kind: "prose", raw });
    this.at = end;
  }

  private takeHeading(line: string): void {
    const title = line.slice(2).replace(/\s#+$/, "").trim();
    this.section = { title, heading: this.lines[this.at++] ?? "", blocks: [] };
    this.sections.push(this.section);
  }

  private takeBullet({ lead, head, fields }: BulletStart): void {
    const end = this.endOfBullet(lead);
    const raw = end === this.at + 1 ? this.lines[this.at] : this.lines.slice(this.at, end).join("");
    const body = (raw ?? "").slice(lead.length + head.length);
    const { id, helpful, harmful, flags, tags } = fields;
    const text = textOfBody(body, lead);
    if (text === "") {
      this.report("broken-line", `not read as a bullet: [${id}] has no text`);
      this.takeProse(end);
      return;
    }
    if (text.length > LIMITS.bulletChars) {
      this.report("too-long", `[${id}] is over the limit of ${LIMITS.bulletChars} characters`);
    }
    const first = this.firstLines.get(id);
    if (!first) this.firstLines.set(id, this.at + 1);
    else if (!this.inConflict) this.report("duplicate-id", `[${id}] is also on line ${first}`);
    const bullet = { id, section: this.section.title, text, helpful, harmful, flags, tags };
    this.bullets.push(bullet);
    this.section.blocks.push({ kind: "bullet", bullet, lead, head, body, line: this.at + 1 });
    this.at = end;
  }

  private endOfBullet(lead: string): number {
    const [marker, indent] = [lead.trim(), indentOf(lead)];
    let end = this.at + 1;
    for (let at = end; at < this.lines.length; at++) {
      const line = this.line(at);
      if (line === "") continue;
      const isSibling = marker !== "" && line.trimStart().startsWith(`${marker} `);
      if (indentOf(line) <= indent && (at > end || isSibling || this.interrupts(line))) break;
      end = at + 1;
    }
    return end;
  }

  private interrupts(line: string): boolean {
    return (
      readBulletStart(line) !== null ||
      HEADING.test(line) ||
      CONFLICT_MARKER.test(line) ||
      (this.inConflict && line.startsWith("=======")) ||
      line.startsWith("<!--")
    );
  }

  /** A commented-out bullet is prose. No bullet's own text can close the comment. */
  private endOfComment(opening: string): number | undefined {
    if (!opening.startsWith("<!--") || opening.includes("-->")) return undefined;
    for (let at = this.at + 1; at < this.lines.length; at++) {
      const line = this.line(at);
      if (line.includes("<!--")) break;
      if (!line.includes("-->")) continue;
      return indentOf(line) === 0 && !readBulletStart(line) ? at + 1 : undefined;
    }
    return undefined;
  }

  /** So is an example in a fence, unless that "fence" closes one that a bullet left open. */
  private endOfFence(opening: string): number | undefined {
    const fence = FENCE.exec(opening)?.[0];
    if (!fence) return undefined;
    this.closers ??= new Map(
      this.lines.flatMap((line, at) => (FENCE.test(line) ? [[line.trimEnd(), at]] : [])),
    );
    if ((this.closers.get(fence) ?? 0) <= this.at) return undefined;
    const above = this.bullets.at(-1)?.text.slice(0, LIMITS.bulletChars) ?? "";
    if (opening === fence && above.split(fence).length % 2 === 0) return undefined;
    let end = this.at + 1;
    while (this.line(end) !== fence) end++;
    return end + 1;
  }
}
