import { AceError } from "../errors.js";
import { escapeRegExp } from "../text/plain.js";
import { BLOCK } from "../text/rendered.js";

/** Codex reads this much of all its instruction files together, and drops the rest without a word. */
export const CODEX_BYTES = 32 * 1024;

/** A file's text, cut at a playbook's markers. */
export interface ManagedBlock {
  exists: boolean;
  /** The line that the block starts on, counting from 1. */
  line: number;
  /** What stands between the markers, with plain line feeds. */
  inside: string;
  /** The rest of the file. */
  outside: string;
  /** The whole file, with this between the markers, and with these lines put above the block. */
  with(inside: string, above?: readonly string[]): string;
}

export function blockMarkers(playbook: string): [begin: string, end: string] {
  const name = playbook.replace(/[^\p{L}\p{M}\p{N}_./-]|-(?=-)/gu, "_");
  return [`<!-- ace:begin ${name} -->`, `<!-- ace:end ${name} -->`];
}

// An item's id, and its words with their indented lines. Counters are no part of the words.
const ITEM = /^[-*] \[([^\]\s]+)\] (?:helpful=\d+ harmful=\d+ :: )?(.*(?:\n+ .*)*)/gm;

/** The words of each bullet in a playbook's block. An agent reads them even if the markers are damaged. */
export function wordsInBlock(text: string, playbook: string): Map<string, string> {
  const [begin, end] = blockMarkers(playbook);
  const blocks = text.replaceAll("\r\n", "\n").split(begin).slice(1);
  return new Map(blocks.flatMap((rest) => itemsIn(rest.split(end, 1)[0] ?? "")));
}

export function itemsIn(content: string): [id: string, words: string][] {
  return [...content.matchAll(ITEM)].map(([, id = "", words = ""]) => [id, words]);
}

export function idsInBlock(text: string, playbook: string): string[] {
  return [...wordsInBlock(text, playbook).keys()];
}

/** The playbooks that have a block in this text. */
export function blockNames(text: string): string[] {
  const markers = text.matchAll(/^\ufeff?<!-- ace:begin (\S+) -->[ \t]*$/gm);
  return [...new Set([...markers].map(([, name = ""]) => name))];
}

export function withoutBlocks(text: string): string {
  return text.replace(BLOCK, "");
}

/** A marker in a code fence is an example in someone's docs. */
export function hasBlock(text: string, playbook: string): boolean {
  const [begin] = blockMarkers(playbook);
  if (!text.includes(begin)) return false;
  const prose = text.replace(/^(`{3,9}|~{3,9})[^`\n]*\n[\s\S]*?^\1/gm, "");
  return blockNames(prose).some((name) => blockMarkers(name)[0] === begin);
}

/** Finds a playbook's block in a file, or the place for a new one at its end. */
export function blockIn(text: string, playbook: string, file: string): ManagedBlock {
  const [begin, end] = blockMarkers(playbook);
  const eol = /\r\n|\n/.exec(text)?.[0] ?? "\n";
  const [opens = [], closes = []] = [begin, end].map((marker) =>
    [...text.matchAll(new RegExp(`(?<=^\ufeff?)${escapeRegExp(marker)}(?=[ \t]*$)`, "gm"))].map(
      ({ index }) => index,
    ),
  );
  const [from = 0, to = 0] = [opens[0], closes[0]];
  if (opens.length !== closes.length || opens.length > 1 || to < from) {
    throw new AceError(
      "bad-input",
      `${file} must have one line ${begin} and, after it, one line ${end}. Mend them, or delete both.`,
    );
  }
  const exists = opens.length > 0;
  const [before, after] = exists
    ? [text.slice(0, from), text.slice(to + end.length)]
    : [withGap(text, eol), eol];
  const between = exists ? text.slice(from, to).replaceAll("\r\n", "\n") : "";
  return {
    exists,
    line: before.split("\n").length,
    inside: between.slice(between.indexOf("\n") + 1),
    outside: before + after,
    with(inside, above = []) {
      const lead = above.length > 0 ? withGap(before, eol) + [...above, "", ""].join(eol) : before;
      return lead + `${begin}\n${inside}${end}`.replaceAll("\n", eol) + after;
    },
  };
}

function withGap(text: string, eol: string): string {
  if (text.trim() === "" || text.endsWith(eol + eol)) return text;
  return text + (text.endsWith("\n") ? eol : eol + eol);
}
