import { diff3Merge } from "node-diff3";
import { mergePlaybooks } from "../playbook/merge.js";
import type { Versions } from "../playbook/merge-layout.js";
import { type ParsedPlaybook, parsePlaybook, splitLines } from "../playbook/parse.js";
import { shortHash } from "../text/hash.js";
import { type BlockContent, framed, itemLine, listed, readContent } from "./block-content.js";
import { blockIn, blockNames } from "./managed-block.js";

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

/** By way of the playbook's own merge, so that both files come out in one order. */
function mergeItems(
  versions: Versions<BlockContent>,
  options: BlockMergeOptions,
  conflicts: string[],
): string {
  const headings = new Map<string, string>();
  const asPlaybook = ({ items }: BlockContent): ParsedPlaybook => {
    const lines = items.flatMap(({ id, heading, counters, words }, at) => {
      const title = heading && shortHash(heading);
      headings.set(title, heading);
      const line = `[${id}] ${counters || "helpful=0 harmful=0 :: "}${JSON.stringify([counters !== "", words])}`;
      return title && heading !== items[at - 1]?.heading ? [`## ${title}`, line] : [line];
    });
    return parsePlaybook(lines.map((line) => `${line}\n\n`).join(""));
  };
  const merged = mergePlaybooks(each(versions, asPlaybook), options);
  for (const name of merged.conflicts) conflicts.push(name);
  let heading = "";
  const lines = splitLines(merged.text).flatMap((raw) => {
    const line = raw.trimEnd();
    if (line.startsWith("## ")) heading = headings.get(line.slice(3)) ?? "";
    if (line === "" || line.startsWith("## ")) return [];
    const [, id, counters = "", said = ""] = /^\[(\S+)\] (.*? :: )(.*)$/s.exec(line) ?? [];
    if (!id) return [{ heading, line }];
    const [isCounted, words] = JSON.parse(said) as [boolean, string];
    return [
      { heading, line: itemLine({ id, heading, counters: isCounted ? counters : "", words }) },
    ];
  });
  return listed(lines);
}
