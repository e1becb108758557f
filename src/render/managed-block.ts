import { AceError } from "../errors.js";
import { escapeRegExp } from "../text/plain.js";

export interface ManagedBlock {
  exists: boolean;
  /** The whole file, with this inside the block. */
  with(content: string): string;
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
  const gap =
    text.trim() === "" || text.endsWith(eol + eol) ? "" : text.endsWith("\n") ? eol : eol + eol;
  const [before, after] = exists
    ? [text.slice(0, from), text.slice(to + end.length)]
    : [text + gap, eol];
  return {
    exists,
    with(content) {
      // Prettier would escape the text, and the block would then never be up to date.
      const lines = [
        begin,
        "<!-- prettier-ignore-start -->",
        "",
        ...(content ? content.split("\n") : []),
        "<!-- prettier-ignore-end -->",
        end,
      ];
      return before + lines.join(eol) + after;
    },
  };
}
