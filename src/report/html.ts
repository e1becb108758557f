import { visible } from "../text/plain.js";

/** Markup that is safe to put in a page. Only `html` makes it. */
export class Html {
  constructor(readonly markup: string) {}
}

type Part = Html | string | number | false | null | undefined | readonly Part[];

/** A template in which every value is escaped, unless it is markup from another such template. */
export function html(literals: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(literals.map((literal, at) => literal + markupOf(parts[at])).join(""));
}

function markupOf(part: Part): string {
  if (part instanceof Html) return part.markup;
  if (Array.isArray(part)) return part.map(markupOf).join("");
  if (part === false || part === null || part === undefined) return "";
  return visible(String(part)).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** A bullet's text. Code is its only markup, so it can hold no link or image. */
export function prose(text: string): Html {
  if (!text.includes("\n")) return withCodeSpans(text);
  // It stands in a paragraph, where `pre` may not.
  const blocks = splitAtFences(text).map(({ fence, lines }) =>
    fence ? html`<code class="block">${lines.join("\n")}</code>` : withCodeSpans(lines.join("\n")),
  );
  return html`<span class="lines">${blocks}</span>`;
}

/** A fence that is never closed, as in a clipped text, runs to the end. */
function splitAtFences(text: string): { fence: string; lines: string[] }[] {
  let block = { fence: "", lines: [] as string[] };
  const blocks = [block];
  for (const line of text.split("\n")) {
    const [start = "", fence = ""] = /^ *(`{3,}|~{3,})/.exec(line) ?? [];
    const rest = line.slice(start.length);
    const opens = !block.fence && fence && !rest.includes("`");
    const closes = block.fence && fence.startsWith(block.fence) && !rest.trim();
    if (opens || closes) {
      block = { fence: opens ? fence : "", lines: [] };
      blocks.push(block);
    } else block.lines.push(line);
  }
  return blocks;
}

function withCodeSpans(text: string): Html {
  const pieces = text.split(/(?<!`)`([^`\n]+)`(?!`)/);
  return html`${pieces.map((piece, at) => (at % 2 === 1 ? html`<code>${piece}</code>` : piece))}`;
}
