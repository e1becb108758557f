import { clip } from "../text/plain.js";
import { storableText } from "./bullet-line.js";
import { type MarkdownBlock, markdownBlocks } from "./markdown-blocks.js";
import { type ParsedPlaybook, rawOf, splitLines } from "./parse.js";

/** A block of the prose, such as a list item, which has no id. */
export interface ProseBlock extends Omit<MarkdownBlock, "depth"> {
  /** The `##` heading above it. */
  section: string;
  /** Every heading that it is under, the nearest last. */
  headings: string[];
  /** A short paragraph that introduces its list, such as "Never run:". */
  leadIn: string;
  /** An item's number, in a list that has them. */
  number?: string;
}

const LONGEST_LEAD_IN = 200;
const LONGEST_HEADING = 1000;

/** Each has any lists that are nested in it. */
export function listItems(playbook: ParsedPlaybook): ProseBlock[] {
  const blocks = proseBlocks(playbook, /^\s*(?:[-*+]|\d+[.)])\s/);
  return blocks.filter(({ type, text }) => type === "listItem" && text);
}

/** Parsing is slow, so it gives none unless some line is `wanted`. */
export function proseBlocks(playbook: ParsedPlaybook, wanted = /\S/): ProseBlock[] {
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
  if (!lines.some((line) => wanted.test(line))) return [];
  // Front matter has lists too, and they are settings.
  if (lines[0] === "---") lines.fill("", 0, lines.indexOf("---", 1) + 1);
  const broken = new Set(playbook.problems.map(({ line }) => line));
  const found: ProseBlock[] = [];
  const headings: string[] = [];
  let leadIn = "";
  for (const { type, line, endLine, depth, endsList, text } of markdownBlocks(lines)) {
    if (type === "heading") {
      headings.length = depth;
      headings[depth - 1] = clip(text, LONGEST_HEADING);
    }
    if (!broken.has(line)) {
      found.push({
        type,
        endsList,
        number: /^ {0,3}(\d{1,9})[.)]/.exec(lines[line - 1] ?? "")?.[1],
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
  return found;
}

function asLeadIn(paragraph: string): string {
  if (paragraph.length > LONGEST_LEAD_IN) return "";
  const text = paragraph.replace(/\s+/g, " ");
  if (/[:：][*_]{0,2}$/.test(text)) return text;
  const isLabel = !/[.!?。][*_]{0,2}$/.test(text) || /\b(?:these|following|below)\b/i.test(text);
  return isLabel ? `${text.replace(/\.$/, "")}:` : "";
}
