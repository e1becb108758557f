import { LIMITS } from "../../limits.js";
import { append } from "../../lists.js";
import { CITE_LINE } from "../../text/rendered.js";
import type { ProseBlock } from "../list-items.js";
import { instructs } from "./instruction.js";

/** One or more blocks of a Markdown file that make one bullet. */
export type FoundAdvice = Pick<ProseBlock, "line" | "endLine" | "headings" | "text">;

const SHORT_CODE = 300;
const ANNOUNCES = /[:：][*_]{0,2}$/;
const POINTS_BELOW = /\b(?:following|below|like (?:this|so))\b|[^.!?。]$/i;
const GOES_ON = /^(?:Instead|Otherwise|However|But|Except|Unless|Then|The (?:only )?exception)\b/;
const REFERENCE =
  /^(?:`[^`\n]{1,300}`|\[[^\]\n]{1,300}\]\(\S{1,500}\)|\S{0,200}[\w*][/.][\w*]\S{0,300})/;
const PATH = /^(?:\[[^\]\n]{1,300}\]\(\S{1,500}\)|[^\s/]{0,200}\/\S{0,300})$/;

/** Without its lead-in, an item under "Never run:" would say the opposite. */
export function itemAdvice(item: ProseBlock): FoundAdvice {
  return { ...item, text: item.leadIn ? `${item.leadIn} ${item.text}` : item.text };
}

/** The list items, and the paragraphs that instruct. In a file of rules, any sentence does. */
export function adviceIn(blocks: readonly ProseBlock[], isRules: boolean): FoundAdvice[] {
  const isRule = (text: string): boolean =>
    instructs(text) ||
    (isRules && /\S\s\S+\s\S/.test(text.slice(0, 500)) && !/^You are /.test(text));
  const found: FoundAdvice[] = [];
  let above: FoundAdvice | undefined;
  for (const { intro, below } of groupsOf(blocks)) {
    if (below[0]?.type === "listItem") {
      append(found, fromList(intro, below, isRule));
      above = undefined;
    } else if (above && intro && GOES_ON.test(intro.text)) {
      // "Instead use X" means nothing alone, and the rule above it is not whole without it.
      const { text, endLine } = fromParagraph(intro, below, () => true) ?? intro;
      Object.assign(above, { text: `${above.text}\n${text}`, endLine });
    } else {
      above = intro && fromParagraph(intro, below, isRule);
      if (above) found.push(above);
    }
  }
  return found;
}

/** A paragraph with the list, code, table or announced text right below it. Either part may be missing. */
interface BlockGroup {
  intro?: ProseBlock;
  below: ProseBlock[];
}

function groupsOf(blocks: readonly ProseBlock[]): BlockGroup[] {
  const groups: BlockGroup[] = [];
  for (const [at, block] of blocks.entries()) {
    const group = groups.at(-1);
    const isTable = block.type === "paragraph" && block.text.startsWith("|");
    const isShown = isTable || block.type === "code" || block.type === "listItem";
    const previous = group?.below.at(-1);
    const goesOn = !previous || (previous.type === "listItem" && !previous.endsList);
    const isAnnounced =
      !previous &&
      ANNOUNCES.test(group?.intro?.text ?? "") &&
      !ANNOUNCES.test(asParagraph(block)?.text ?? ":") &&
      !/^(?:listItem|code)$/.test(blocks[at + 1]?.type ?? "");
    if ((isShown || isAnnounced) && group && goesOn) group.below.push(block);
    else if (isShown) groups.push({ below: [block] });
    else groups.push({ intro: asParagraph(block), below: [] });
  }
  return groups;
}

function asParagraph(block: ProseBlock): ProseBlock | undefined {
  if (block.text.includes(CITE_LINE)) return undefined;
  if (block.type === "paragraph") return block;
  if (block.type !== "blockquote") return undefined;
  return { ...block, text: block.text.replace(/^> ?(?:\[![A-Z]{1,20}\]\n)?/gm, "") };
}

function fromList(
  intro: ProseBlock | undefined,
  list: readonly ProseBlock[],
  isRule: (text: string) => boolean,
): FoundAdvice[] {
  const items = list.filter(({ text }) => text);
  const [first] = items;
  if (!first) return [];
  const separate = items.map(itemAdvice);
  if (first.leadIn && intro) {
    Object.assign(separate[0] ?? {}, { line: intro.line });
    return separate;
  }
  const needsIntro = intro
    ? ANNOUNCES.test(intro.text) ||
      /\b(?:these|following|below|listed)\b[^.]{0,200}\.?$/i.test(intro.text.slice(-300)) ||
      items.filter(({ text }) => isFragment(text)).length > items.length / 2
    : items.length > 1 && items.every(({ text }) => PATH.test(text));
  if (needsIntro) return listUnder(intro, items);
  return intro && isRule(intro.text) ? [intro, ...separate] : separate;
}

/** A path, a command or a name, which is no advice by itself. */
function isFragment(item: string): boolean {
  const isBare = item.split(/\s+/, 4).length < 4 && !item.includes(": ");
  return (isBare || REFERENCE.test(item)) && !instructs(item);
}

/** One bullet, or several with the same opening if the list is very long. */
function listUnder(intro: ProseBlock | undefined, items: readonly ProseBlock[]): FoundAdvice[] {
  const parts: FoundAdvice[] = [];
  for (const item of items) {
    const text = `\n${item.number ? `${item.number}.` : "-"} ${item.text.replaceAll("\n", "\n  ")}`;
    const opening = intro?.text ?? `${item.headings.at(-1) ?? "See"}:`;
    const part = parts.at(-1);
    if (part && part.text.length + text.length <= opening.length + LIMITS.lessonChars)
      Object.assign(part, { text: part.text + text, endLine: item.endLine });
    else parts.push({ ...item, line: ((!part && intro) || item).line, text: opening + text });
  }
  return parts;
}

function fromParagraph(
  paragraph: ProseBlock,
  [shown]: readonly ProseBlock[],
  isRule: (text: string) => boolean,
): FoundAdvice | undefined {
  const { text } = paragraph;
  if (shown && shown.text.length <= LIMITS.lessonChars) {
    const both = `${text}\n${shown.text}`;
    const isCode = shown.type === "code";
    const belongs = POINTS_BELOW.test(text) || (isCode && shown.text.length <= SHORT_CODE);
    if (belongs && isRule(isCode || shown.text.startsWith("|") ? text : both))
      return { ...paragraph, text: both, endLine: shown.endLine };
  }
  // A sentence that announces what does not come along is left out with it.
  const lastStop = Math.max(text.lastIndexOf(". "), text.lastIndexOf(".\n"));
  const whole = ANNOUNCES.test(text) ? text.slice(0, lastStop + 1) : text;
  return whole && isRule(whole) ? { ...paragraph, text: whole } : undefined;
}
