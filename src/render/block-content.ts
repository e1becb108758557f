import { forbids } from "../playbook/forbidding.js";
import { CITE_LINE } from "../text/rendered.js";
import { isNote } from "./block-note.js";

/** One bullet, as a block has it. */
export interface BlockItem {
  id: string;
  /** The heading lines that stand over it. */
  heading: string;
  /** Empty, or the counters and the `::`. */
  counters: string;
  words: string;
}

export interface BlockContent {
  /** The comment line. A block from an earlier release has none. */
  note?: string;
  items: BlockItem[];
  /** The lines that ace did not write. */
  typed: string[];
}

/** Tells what ace wrote from what a person did. A line that is no item has the id "". */
export type WasRendered = (id: string, words: string) => boolean;

// Prettier would escape the text, and the block would then never be up to date.
const [IGNORE_START, IGNORE_END] = ["start", "end"].map((at) => `<!-- prettier-ignore-${at} -->`);
const PART = /^(?:[-*] \[([^\]\s]+-\d+)\] (helpful=\d+ harmful=\d+ :: )?(.*(?:\n+ .*\S.*)*)|.*)$/gm;
const CONFLICT_MARKER = /^(?:[<>|]{7,99}(?: |$)|={7,99}$)/;
/** A longer item with typed lines at its end is taken for typed as a whole. */
const MOST_LINES = 100;
const HEADING = /^###? /;
const TIER_HEADING = /^## (?:Newer lessons, |Most relevant to this task)|^### \(no section\)$/;

/** What stands between the markers. `text` is a rendered playbook, or empty. */
export function framed(text: string, note?: string): string {
  return `${note ? `${note}\n` : ""}${IGNORE_START}\n\n${text && `${text}\n`}${IGNORE_END}\n`;
}

export function hasConflict(inside: string): boolean {
  return /^<{7}/m.test(inside);
}

export function itemLine({ id, counters, words }: BlockItem): string {
  return `- [${id}] ${counters}${words}`;
}

/** Lays lines out as a render does. */
export function listed(lines: readonly { heading: string; line: string }[]): string {
  const parts = lines.map(({ heading, line }, at) =>
    heading === lines[at - 1]?.heading ? line : `\n${heading && `${heading}\n`}${line}`,
  );
  return parts.length > 0 ? `${[CITE_LINE, ...parts].join("\n")}\n` : "";
}

export function itemsAsText(items: readonly BlockItem[]): string {
  return listed(items.map((item) => ({ heading: item.heading, line: itemLine(item) })));
}

/** With no `wasRendered`, every item and each heading over one is taken for ace's. */
export function readContent(inside: string, wasRendered?: WasRendered): BlockContent {
  const content: BlockContent = { items: [], typed: [] };
  const parts = [...inside.matchAll(PART)];
  const lastItem = parts.findLastIndex(([, id]) => id);
  const keeps = wasRendered ?? ((id: string): boolean => id !== "");
  const isInConflict = hasConflict(inside);
  let headings: string[] = [];
  let isUnderHeading = false;
  let told = "";
  let gap = false;
  const type = (lines: readonly string[]): void => {
    const title = headings.at(-1)?.replace(HEADING, "") ?? "";
    if (gap && content.typed.length > 0) content.typed.push("");
    // Away from its "Don't", a line would say the opposite.
    if (title !== told && forbids(title)) content.typed.push(`${title}:`);
    for (const line of lines) content.typed.push(line);
    [told, gap] = [title, false];
  };
  for (const [at, [raw, id, counters = "", words = ""]] of parts.entries()) {
    const line = raw.trimEnd();
    const isOwnHeading = (): boolean =>
      TIER_HEADING.test(line) ||
      (wasRendered ? wasRendered("", line) : isOverItem(parts, at, lastItem));
    if (id) {
      const lines = words.split("\n");
      const endsOwn = (_: string, end: number): boolean =>
        keeps(id, lines.slice(0, end + 1).join("\n"));
      const own = keeps(id, words)
        ? lines.length
        : lines.slice(0, MOST_LINES).findLastIndex(endsOwn) + 1;
      const item = { id, heading: headings.join("\n"), counters };
      if (own > 0) content.items.push({ ...item, words: lines.slice(0, own).join("\n").trimEnd() });
      if (own === 0) type(`- ${words}`.split("\n"));
      else if (own < lines.length) type([`About the lesson ${id}:`, ...lines.slice(own)]);
      isUnderHeading = false;
    } else if (line === "") gap = true;
    else if (isInConflict && CONFLICT_MARKER.test(line)) continue;
    else if (isNote(line)) content.note ??= line;
    else if (HEADING.test(line) && isOwnHeading()) {
      headings = isUnderHeading && line.startsWith("###") ? [...headings, line] : [line];
      isUnderHeading = true;
    } else if (![CITE_LINE, IGNORE_START, IGNORE_END].includes(line) && !keeps("", line)) {
      if (HEADING.test(line)) told = headings.at(-1)?.replace(HEADING, "") ?? "";
      type([raw]);
    }
  }
  return content;
}

/** Whether an item comes before the next heading of its rank. */
function isOverItem(parts: readonly RegExpMatchArray[], at: number, lastItem: number): boolean {
  for (let next = at + 1; next <= lastItem; next++) {
    if (parts[next]?.[1]) return true;
    if (parts[next]?.[0].startsWith("## ")) return false;
  }
  return false;
}
