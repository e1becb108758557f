import { diff3Merge } from "node-diff3";
import { append } from "../lists.js";
import type { Bullet } from "../playbook/bullet.js";
import { formatHead, isWritableWord } from "../playbook/bullet-line.js";
import { mergePlaybooks } from "../playbook/merge.js";
import type { Versions } from "../playbook/merge-layout.js";
import { type ParsedPlaybook, parsePlaybook, splitLines } from "../playbook/parse.js";
import { withScope } from "../playbook/scope.js";
import { shortHash } from "../text/hash.js";
import { statedGlobs, withoutStatedScope } from "../text/rendered.js";
import {
  type BlockContent,
  type BlockItem,
  framed,
  itemLine,
  listed,
  readContent,
} from "./block-content.js";
import { blockIn, blockNames } from "./managed-block.js";
import { statedScope } from "./render.js";

interface BlockMergeOptions {
  /** For a copy with a person's uncommitted edits, which gets no conflict markers. */
  prefer?: "ours";
  markerSize?: number;
}

/** A file with each of its blocks emptied, and what they held. */
interface Hollowed {
  text: string;
  blocks: Map<string, BlockContent>;
}

/**
 * Merges a file that has blocks: those by bullet, and the rest by line. `conflicts` has the id of
 * each bullet that got markers, and `prose` for other lines that did.
 */
export function mergeBlockFiles(
  versions: Versions<string>,
  file: string,
  options: BlockMergeOptions = {},
): { text: string; conflicts: string[] } {
  const sides = each(versions, (text) => hollowed(text, file));
  const conflicts: string[] = [];
  let text = mergeProse(
    each(sides, (side) => side.text),
    options,
    conflicts,
  );
  for (const name of blockNames(text)) {
    const contents = each(sides, ({ blocks }) => blocks.get(name) ?? { items: [], typed: [] });
    const { base, ours, theirs } = contents;
    const note = ours.note === base.note ? theirs.note : ours.note;
    text = blockIn(text, name, file).with(framed(mergeItems(contents, options, conflicts), note));
  }
  return { text, conflicts };
}

/** The lines in a file's blocks that a merge would move above them. */
export function typedIn(text: string, file: string): string[] {
  return [...hollowed(text, file).blocks.values()].flatMap(({ typed }) => typed);
}

function each<From, To>(versions: Versions<From>, change: (version: From) => To): Versions<To> {
  const { base, ours, theirs } = versions;
  return { base: change(base), ours: change(ours), theirs: change(theirs) };
}

/** Typed lines go above their block, where they merge as any prose does. */
function hollowed(whole: string, file: string): Hollowed {
  const result: Hollowed = { text: whole, blocks: new Map() };
  for (const name of blockNames(whole)) {
    const block = blockIn(result.text, name, file);
    const content = readContent(block.inside);
    result.blocks.set(name, content);
    result.text = block.with("", content.typed);
  }
  return result;
}

function mergeProse(
  versions: Versions<string>,
  { prefer, markerSize = 7 }: BlockMergeOptions,
  conflicts: string[],
): string {
  const { base, ours, theirs } = each(versions, (text) => text.split(/\r?\n/));
  if (base.join("\n") === theirs.join("\n")) return versions.ours;
  const marker = (char: string): string => char.repeat(markerSize);
  const lines = diff3Merge(ours, base, theirs).flatMap(({ ok, conflict }) => {
    if (!conflict) return ok ?? [];
    const { a, o, b } = conflict;
    const isNew = (line: string): boolean => !o.includes(line) && !a.includes(line);
    if (prefer) return [...a, ...b.filter(isNew)];
    if (!conflicts.includes("prose")) conflicts.push("prose");
    // A block that both sides have stands once, so that its bullets can still be merged.
    const isOnce = (line: string): boolean =>
      !(line.startsWith("<!-- ace:") && ours.includes(line));
    return [`${marker("<")} ours`, ...a, marker("="), ...b.filter(isOnce), `${marker(">")} theirs`];
  });
  return lines.join(versions.ours.includes("\r\n") ? "\r\n" : "\n");
}

/** By way of the playbook's own merge, so that both files come out alike, and in one order. */
function mergeItems(
  versions: Versions<BlockContent>,
  options: BlockMergeOptions,
  conflicts: string[],
): string {
  const headings = new Map<string, string>();
  const asPlaybook = ({ items }: BlockContent): ParsedPlaybook => {
    const lines = items.flatMap((item, at) => {
      const title = item.heading && shortHash(item.heading);
      headings.set(title, item.heading);
      const opens = title && item.heading !== items[at - 1]?.heading;
      return [...(opens ? [`## ${title}`] : []), asBulletLine(item)];
    });
    return parsePlaybook(lines.map((line) => `${line}\n\n`).join(""));
  };
  const merged = mergePlaybooks(each(versions, asPlaybook), options);
  append(conflicts, merged.conflicts);
  let heading = "";
  const lines = splitLines(merged.text).flatMap((raw) => {
    const line = raw.trimEnd();
    if (line.startsWith("## ")) heading = headings.get(line.slice(3)) ?? "";
    if (line === "" || line.startsWith("## ")) return [];
    const [bullet] = parsePlaybook(line).bullets;
    return [{ heading, line: bullet ? asItemLine(bullet) : line }];
  });
  return listed(lines);
}

const COUNTED = "counted";

/** Its words are JSON, which takes one line and cannot be read as anything else. */
function asBulletLine({ id, counters, words }: BlockItem): string {
  const [helpful = 0, harmful = 0] = counters.match(/\d+/g)?.map(Number) ?? [];
  const globs = statedGlobs(words);
  const hasScope = globs.every(isWritableWord);
  const flags = withScope(counters ? [COUNTED] : [], hasScope ? globs : []);
  const text = JSON.stringify(hasScope ? withoutStatedScope(words) : words);
  return formatHead({ id, helpful, harmful, flags, tags: [] }) + text;
}

function asItemLine(bullet: Bullet): string {
  const { id, helpful, harmful, flags, text } = bullet;
  const counters = flags.includes(COUNTED) ? `helpful=${helpful} harmful=${harmful} :: ` : "";
  return itemLine({ id, heading: "", counters, words: statedScope(bullet) + JSON.parse(text) });
}
