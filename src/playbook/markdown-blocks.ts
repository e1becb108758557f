import type { RootContent } from "mdast";
import { remark } from "remark";
import { clipMiddle } from "../text/plain.js";

/** A block at the top level of a Markdown file. Each item of a list is one. */
export interface MarkdownBlock {
  type: RootContent["type"];
  /** Counting from 1. */
  line: number;
  endLine: number;
  /** A heading's level. */
  depth: number;
  /** For an item, whether it is the last of its list. */
  endsList: boolean;
  /** Its source, without a heading's or an item's marks. */
  text: string;
}

// remark's time grows with the square of a list, a paragraph or a line, so it is given pieces.
const PIECE_LINES = 200;
const LINE_CHARS = 1000;
const INLINE = `attention autolink characterEscape characterReference codeText hardBreakEscape
  htmlText labelEnd labelStartImage labelStartLink`.split(/\s+/);

const parser = remark().data("micromarkExtensions", [{ disable: { null: INLINE } }]);

export function* markdownBlocks(lines: readonly string[]): Generator<MarkdownBlock> {
  let piece: number[] = [];
  for (let next = 0; next < lines.length; ) {
    for (const end = Math.min(next + PIECE_LINES, lines.length); next < end; ) piece.push(next++);
    const source = piece.map((at) => clipMiddle(lines[at] ?? "", LINE_CHARS)).join("\n");
    const nodes = parser.parse(source).children;
    const lastItems = new Set(nodes.map((node) => node.type === "list" && node.children.at(-1)));
    const blocks = nodes.flatMap<RootContent>((node) =>
      node.type === "list" ? node.children : [node],
    );
    // The last block may go on, so it opens the next piece, without its middle if it is long.
    const open = next < lines.length ? blocks.pop()?.position : undefined;
    for (const node of blocks) {
      const endsList = node.type === "listItem" && lastItems.has(node);
      yield { ...blockOf(node, piece, lines), endsList };
    }
    piece = open ? piece.slice(open.start.line - 1) : [];
    piece.splice(1, piece.length - PIECE_LINES);
  }
}

/** `piece` gives the place in `lines` of each line that the node was parsed from. */
function blockOf(
  node: RootContent,
  piece: readonly number[],
  lines: readonly string[],
): Omit<MarkdownBlock, "endsList"> {
  const lineOf = (point?: { line: number }): number => piece[(point?.line ?? 1) - 1] ?? 0;
  const inner = node.type === "heading" || node.type === "listItem" ? node.children : [node];
  const start = inner[0]?.position?.start;
  const end = (node.type === "heading" ? inner.at(-1) : node)?.position?.end;
  const own = start && end ? lines.slice(lineOf(start), lineOf(end) + 1) : [];
  const margin = (start?.column ?? 1) - 1;
  const text = own.map((line, at) => {
    const isCut = at === own.length - 1 && line.length <= LINE_CHARS;
    const from = at === 0 ? margin : Math.min(margin, line.search(/[^ ]|$/));
    return line.slice(from, isCut && end ? end.column - 1 : undefined);
  });
  return {
    type: node.type,
    line: lineOf(node.position?.start) + 1,
    endLine: lineOf(node.position?.end) + 1,
    depth: node.type === "heading" ? node.depth : 0,
    text: text.join("\n"),
  };
}
