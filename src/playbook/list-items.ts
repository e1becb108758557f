import { clip } from "../text/plain.js";
import { storableText } from "./bullet-line.js";
import { markdownBlocks } from "./markdown-blocks.js";
import { type ParsedPlaybook, rawOf, splitLines } from "./parse.js";

/** A list item in the prose, which has no id. */
export interface ListItem {
  line: number;
  endLine: number;
  /** The `##` heading above it. */
  section: string;
  /** Every heading that it is under, the nearest last. */
  headings: string[];
  /** A short paragraph that introduces its list, such as "Never run:". */
  leadIn: string;
  /** With any lists nested in it. */
  text: string;
}

const LONGEST_LEAD_IN = 200;
const LONGEST_HEADING = 1000;

export function listItems(playbook: ParsedPlaybook): ListItem[] {
  const sectionAt: string[] = [];
  // Bullets are hidden from remark, because an unbalanced fence in one would swallow the rest.
  const lines = playbook.sections.flatMap(({ title, heading, blocks }) => {
    const hidden = blocks.flatMap((block) =>
      block.kind === "prose" ? [block.raw] : splitLines(rawOf(block)).map(() => "<!---->"),
    );
    const own = [...splitLines(heading), ...hidden];
    for (const _ of own) sectionAt.push(title);
    return own.map((line) => line.trimEnd());
  });
  if (!lines.some((line) => /^\s*(?:[-*+]|\d+[.)])\s/.test(line))) return [];
  // Front matter has lists too, and they are settings.
  if (lines[0] === "---") lines.fill("", 0, lines.indexOf("---", 1) + 1);
  const broken = new Set(playbook.problems.map(({ line }) => line));
  const items: ListItem[] = [];
  const headings: string[] = [];
  let leadIn = "";
  for (const { type, line, endLine, depth, endsList, text } of markdownBlocks(lines)) {
    if (type === "heading") {
      headings.length = depth;
      headings[depth - 1] = clip(text, LONGEST_HEADING);
    } else if (type === "listItem" && text && !broken.has(line)) {
      items.push({
        line,
        endLine,
        section: sectionAt[line - 1] ?? "",
        headings: headings.filter(Boolean),
        leadIn,
        text: storableText(text),
      });
    }
    if (type !== "listItem" || endsList) leadIn = type === "paragraph" ? asLeadIn(text) : "";
  }
  return items;
}

function asLeadIn(paragraph: string): string {
  if (paragraph.length > LONGEST_LEAD_IN) return "";
  const text = paragraph.replace(/\s+/g, " ");
  if (/[:：][*_]{0,2}$/.test(text)) return text;
  const isLabel = !/[.!?。][*_]{0,2}$/.test(text) || /\b(?:these|following|below)\b/i.test(text);
  return isLabel ? `${text.replace(/\.$/, "")}:` : "";
}
