import { visible } from "../text/plain.js";
import { type Bullet, FLAGS, ID_PATTERN, sameWords } from "./bullet.js";

/** A bullet with the exact text that it was read from: `lead + head + body`. */
export interface BulletBlock {
  kind: "bullet";
  bullet: Bullet;
  /** Indentation and list marker. */
  lead: string;
  /** The id, and the counters, flags and `::` if it has them. */
  head: string;
  /** The text, over all its lines, with their endings. */
  body: string;
  /** Where it was read, counting from 1, or 0 if it was added since. */
  line: number;
}

type Head = Omit<Bullet, "section" | "text">;
export interface BulletStart {
  lead: string;
  head: string;
  fields: Head;
}

// A pattern with Unicode classes takes longer to compile than a playbook does to read. So one for
// the usual ids is tried first, and the others only on a line that could match.
const ASCII_START = /^([ \t]*(?:[-*+][ \t]+)?)\[([a-zA-Z][\w-]{0,80}-\d{1,9999})\](?:\s+|$)/;
const MAY_START = /^[ \t]*(?:[-*+][ \t]+|\d+[.)] )?\[|(?:helpful|harmful)=/;
const START = String.raw`^([ \t]*(?:[-*+][ \t]+)?)\[(${ID_PATTERN})\](?:\s+|$)`;
const NEAR_MISS = String.raw`^(?:[-*+] |\d+[.)] )?(?:\[[^\]]{0,99}\] ?::|\S{0,99} ?(?:helpful|harmful)=.*::|\[[^\]]{0,99}\] ?(?:helpful|harmful)=|\[${ID_PATTERN}\]\p{L})`;
const COUNTER = /^(helpful|harmful)=(\d{1,15})$/;
const COUNTER_LIKE = /^(?:helpful|harmful)\s*=/i;
const INDENT = "  ";
// Millions of one character would overflow the stack of the patterns above.
const FRONT_CHARS = 100_000;

/** Reads a bullet's first line. A string says why a line that looks like one is not. */
export function readBulletStart(line: string): BulletStart | string | null {
  const front = line.slice(0, FRONT_CHARS);
  const usual = ASCII_START.exec(front);
  if (!usual && !MAY_START.test(front) && !front.includes("\x1b")) return null;
  const match = usual ?? unicode(START).exec(front);
  if (!match) {
    if (front.includes("\x1b") && unicode(START).test(visible(front)))
      return "it has a terminal's colour codes in it";
    return unicode(NEAR_MISS).test(front)
      ? "a bullet starts with an id like [mis-123], then a space"
      : null;
  }
  const [opening, lead = "", id = ""] = match;
  const rest = line.slice(opening.length);
  const fields: Head = { id, helpful: 0, harmful: 0, flags: [], tags: [] };
  const divider = rest.indexOf("::");
  const words = divider < 0 ? [] : (rest.slice(0, divider).match(/\S+/g) ?? []);
  if (divider < 0 || !(words.some((word) => COUNTER_LIKE.test(word)) || words.every(isMark))) {
    if (COUNTER_LIKE.test(rest)) return "expected `helpful=N harmful=N ::` before the text";
    return { lead, head: opening.slice(lead.length), fields };
  }
  for (const word of words) {
    const counter = COUNTER.exec(word);
    if (counter) fields[counter[1] as "helpful" | "harmful"] = Number(counter[2]);
    else if (COUNTER_LIKE.test(word)) return `\`${word}\` is not a counter like helpful=3`;
    else if (word.startsWith("tags="))
      for (const [tag] of word.slice(5).matchAll(/[^,]+/g)) fields.tags.push(tag);
    else fields.flags.push(word);
  }
  const end = opening.length + divider + 2;
  return { lead, head: line.slice(lead.length, line[end] === " " ? end + 1 : end), fields };
}

const compiled = new Map<string, RegExp>();

function unicode(source: string): RegExp {
  const pattern = compiled.get(source) ?? new RegExp(source, "u");
  compiled.set(source, pattern);
  return pattern;
}

function isMark(word: string): boolean {
  return /^(?:tags|paths)=/.test(word) || FLAGS.some((flag) => flag === word);
}

/** Whether a flag or tag can stand before the `::` and be read back as itself. */
export function isWritableWord(word: string): boolean {
  return word !== "" && !/[\s\p{C}]|::|^(helpful|harmful|tags)=/iu.test(word);
}

export function indentOf(line: string): number {
  return line.search(/[^ \t]|$/);
}

export function textOfBody(body: string, lead: string): string {
  const text = body.trim();
  if (!/[\r\n]/.test(text)) return text;
  const indent = new RegExp(`^[ \t]{0,${indentOf(lead)}}(?:\t| {1,${INDENT.length}})?`);
  return text
    .split(/\r\n?|\n/)
    .map((line) => line.replace(indent, "").trimEnd())
    .join("\n");
}

/** Text as it will be read back once it is written. */
export function storableText(text: string): string {
  return visible(text)
    .trim()
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n");
}

/** Indents the later lines, which is what keeps them from being read as anything but text. */
export function indentedText(text: string, lead = "", eol = "\n"): string {
  if (!text.includes("\n")) return text;
  const indent = lead.slice(0, indentOf(lead)) + INDENT;
  return text
    .split("\n")
    .map((line, at) => (at > 0 && line ? indent + line : line))
    .join(eol);
}

export function formatHead({ id, helpful, harmful, flags, tags }: Head): string {
  const marks = [...flags, ...(tags.length > 0 ? [`tags=${tags.join(",")}`] : [])];
  return [`[${id}]`, `helpful=${helpful}`, `harmful=${harmful}`, ...marks, ":: "].join(" ");
}

export function newBlock(bullet: Bullet, lead: string, eol: string): BulletBlock {
  const body = indentedText(bullet.text, lead, eol) + eol;
  return { kind: "bullet", bullet, lead, head: formatHead(bullet), body, line: 0 };
}

/** Rewrites only the part of the block that differs in `bullet`. */
export function changedBlock(block: BulletBlock, bullet: Bullet, eol: string): BulletBlock {
  const { body } = bullet.text === block.bullet.text ? block : newBlock(bullet, block.lead, eol);
  return { ...block, bullet, head: changedHead(block, bullet), body };
}

function changedHead({ head, bullet: old }: BulletBlock, bullet: Bullet): string {
  if (!sameWords(old.flags, bullet.flags) || !sameWords(old.tags, bullet.tags)) {
    return formatHead(bullet);
  }
  if (old.helpful === bullet.helpful && old.harmful === bullet.harmful) return head;
  if (!/\shelpful=/.test(head) || !/\sharmful=/.test(head)) return formatHead(bullet);
  return head.replace(
    /(?<=\s)(helpful|harmful)=\d+/g,
    (_, name: "helpful" | "harmful") => `${name}=${bullet[name]}`,
  );
}
