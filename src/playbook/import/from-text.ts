import { BLOCK, renderedIds, statedGlobs, withoutStatedScope } from "../../text/rendered.js";
import { type Bullet, ID_PATTERN } from "../bullet.js";
import { isWritableWord, storableText } from "../bullet-line.js";
import { forbids } from "../forbidding.js";
import { listItems, proseBlocks } from "../list-items.js";
import { type Block, parsePlaybook, splitLines } from "../parse.js";
import { withScope } from "../scope.js";
import { adviceIn, type FoundAdvice, itemAdvice } from "./advice.js";
import type { Foreign } from "./foreign.js";
import { frontMatterOf } from "./front-matter.js";

const LONGEST_TOPIC = 80;

// An id alone on its line, perhaps in bold, with counters, or without brackets.
const LONE_ID = new RegExp(
  String.raw`^(?:[-*] |#{3,6} )?\*{0,9}(?:\[(${ID_PATTERN})\]|(${ID_PATTERN})(?<=\d{3}))\*{0,9}:?(?: \(?(helpful=\d{1,99}),? (harmful=\d{1,99})\)?)?(?: ::)?[ \t]{0,99}(?:\r?\n){1,99}(?=[^\s#[])`,
  "gmu",
);

/** The paper's text, ace's own files, and the list items and rules of any Markdown file. */
export function fromText(source: string): Foreign {
  // The text below a block does not stand under the block's last heading. Lines keep their numbers.
  const parts = source.split(new RegExp(`(${BLOCK.source})`));
  if (parts.length === 1) return fromOneText(source);
  const [own, blocks] = [0, 1].map((kept) =>
    fromOneText(
      parts.map((part, at) => (at % 2 === kept ? part : part.replace(/[^\r\n]+/g, ""))).join(""),
    ),
  ) as [Foreign, Foreign];
  return {
    format: own.format === "text" ? "text" : blocks.format,
    bullets: [...own.bullets, ...blocks.bullets],
    sections: [...own.sections, ...blocks.sections],
    problems: [...own.problems, ...blocks.problems],
    otherLines: own.otherLines + blocks.otherLines,
  };
}

function fromOneText(source: string): Foreign {
  const joined = source
    .replace(/^\ufeff/, "")
    .replace(LONE_ID, (whole, bracketed, bare, helpful = "", harmful = "") => {
      // The line breaks stay, above the bullet, so that later line numbers are right.
      return `${"\n".repeat(splitLines(whole).length)}[${bracketed ?? bare}] ${helpful} ${harmful} :: `;
    });
  const playbook = parsePlaybook(joined);
  const matter = frontMatterOf(joined);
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
        bullet: withStatedScope({
          ...block.bullet,
          text: storableText(`${block.bullet.text}\n${rest.join("")}`),
        }),
      });
    });
  }
  // In a playbook, the paragraphs are about the playbook. An AGENTS.md may hold a rendered one.
  const isPlaybook = playbook.bullets.length > renderedIds(joined).length;
  const blocks = (isPlaybook ? listItems : proseBlocks)(playbook).filter(
    ({ line }) => !used.has(line),
  );
  const advice = isPlaybook ? blocks.map(itemAdvice) : adviceIn(blocks, matter.isRules);
  const sectionOf = sectionNamer(advice);
  const globs = matter.globs.map((glob) => `\`${glob}\``).join(", ");
  const topic =
    matter.isRules && matter.description.length <= LONGEST_TOPIC ? matter.description : "";
  for (const { line, endLine, headings, text } of advice) {
    for (let at = line; at <= endLine; at++) used.add(at);
    const bullet = {
      id: "",
      section: sectionOf(headings) || topic,
      text: globs ? `For ${globs}: ${text}` : text,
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
      (line, at) => at >= matter.lines && line.trim() && !line.startsWith("#") && !used.has(at + 1),
    ).length,
  };
}

/** A render states a scope in words, before the text. */
function withStatedScope(bullet: Bullet): Bullet {
  const globs = statedGlobs(bullet.text).filter(isWritableWord);
  if (globs.length === 0) return bullet;
  return {
    ...bullet,
    text: withoutStatedScope(bullet.text),
    flags: withScope(bullet.flags, globs),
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
function sectionNamer(items: readonly FoundAdvice[]): (headings: readonly string[]) => string {
  const parents = new Map<string | undefined, Set<string | undefined>>();
  for (const { headings } of items)
    parents.set(headings.at(-1), (parents.get(headings.at(-1)) ?? new Set()).add(headings.at(-2)));
  return (headings) => {
    const nearest = (parents.get(headings.at(-1))?.size ?? 0) > 1 ? -2 : -1;
    return [...headings.slice(0, nearest).filter(forbids), ...headings.slice(nearest)].join(": ");
  };
}
