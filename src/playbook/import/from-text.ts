import { type Bullet, ID_PATTERN } from "../bullet.js";
import { storableText } from "../bullet-line.js";
import { forbids } from "../forbidding.js";
import { type ListItem, listItems } from "../list-items.js";
import { type Block, parsePlaybook, splitLines } from "../parse.js";
import type { Foreign } from "./foreign.js";

// An id alone on its line, perhaps in bold, with counters, or without brackets.
const LONE_ID = new RegExp(
  String.raw`^(?:[-*] |#{3,6} )?\*{0,9}(?:\[(${ID_PATTERN})\]|(${ID_PATTERN})(?<=\d{3}))\*{0,9}:?(?: \(?(helpful=\d{1,99}),? (harmful=\d{1,99})\)?)?(?: ::)?[ \t]{0,99}(?:\r?\n){1,99}(?=[^\s#[])`,
  "gmu",
);

/** The paper's text, ace's own files, and the list items of any Markdown file. */
export function fromText(source: string): Foreign {
  const joined = source
    .replace(/^\ufeff/, "")
    .replace(LONE_ID, (whole, bracketed, bare, helpful = "", harmful = "") => {
      // The line breaks stay, above the bullet, so that later line numbers are right.
      return `${"\n".repeat(splitLines(whole).length)}[${bracketed ?? bare}] ${helpful} ${harmful} :: `;
    });
  const playbook = parsePlaybook(joined);
  const broken = playbook.problems.filter(
    ({ kind }) => kind === "broken-line" || kind === "conflict-marker",
  );
  const brokenLines = new Set(broken.map(({ line }) => line));
  const found: { line: number; bullet: Bullet }[] = [];
  const used = new Set<number>();
  for (const { blocks } of playbook.sections) {
    blocks.forEach((block, at) => {
      if (block.kind !== "bullet") return;
      const own = splitLines(block.body).length;
      const rest = proseAfter(blocks, at, (offset) => brokenLines.has(block.line + own + offset));
      for (let offset = 0; offset < own + rest.length; offset++) used.add(block.line + offset);
      found.push({
        line: block.line,
        bullet: { ...block.bullet, text: storableText(`${block.bullet.text}\n${rest.join("")}`) },
      });
    });
  }
  const items = listItems(playbook);
  const sectionOf = sectionNamer(items);
  for (const { line, endLine, headings, leadIn, text } of items) {
    if (used.has(line)) continue;
    for (let at = line; at <= endLine; at++) used.add(at);
    // Without its lead-in, an item under "Never run:" would say the opposite.
    const bullet = {
      id: "",
      section: sectionOf(headings),
      text: leadIn ? `${leadIn} ${text}` : text,
      helpful: 0,
      harmful: 0,
      flags: [],
      tags: [],
    };
    found.push({ line, bullet });
  }
  const hasIds = playbook.bullets.length > 0;
  return {
    format: hasIds ? "text" : "markdown",
    bullets: found.sort((a, b) => a.line - b.line).map(({ bullet }) => bullet),
    sections: hasIds ? playbook.sections.flatMap(({ title }) => title || []) : [],
    problems: broken,
    otherLines: splitLines(joined).filter(
      (line, at) => line.trim() && !line.startsWith("#") && !used.has(at + 1),
    ).length,
  };
}

/** The paper's code indents nothing, so text after a blank line is still the bullet's. */
function proseAfter(
  blocks: readonly Block[],
  at: number,
  isBroken: (offset: number) => boolean,
): string[] {
  const lines: string[] = [];
  const own = blocks[at];
  const marker = own?.kind === "bullet" ? own.lead.trim() : "";
  let fences = own?.kind === "bullet" ? (own.body.match(/^```/gm)?.length ?? 0) : 0;
  for (let next = blocks[at + 1]; next?.kind === "prose"; next = blocks[at + 1 + lines.length]) {
    const ends =
      /^(?:#{1,6} |<!--|---)/.test(next.raw) ||
      (marker !== "" && next.raw.startsWith(`${marker} `));
    if ((ends && fences % 2 === 0) || isBroken(lines.length)) break;
    if (next.raw.startsWith("```")) fences++;
    lines.push(next.raw);
  }
  return lines;
}

/**
 * The nearest heading, unless "Testing" stands under both "Frontend" and "Backend". A "Don't"
 * further up is kept too.
 */
function sectionNamer(items: readonly ListItem[]): (headings: readonly string[]) => string {
  const parents = new Map<string | undefined, Set<string | undefined>>();
  for (const { headings } of items)
    parents.set(headings.at(-1), (parents.get(headings.at(-1)) ?? new Set()).add(headings.at(-2)));
  return (headings) => {
    const nearest = (parents.get(headings.at(-1))?.size ?? 0) > 1 ? -2 : -1;
    return [...headings.slice(0, nearest).filter(forbids), ...headings.slice(nearest)].join(": ");
  };
}
