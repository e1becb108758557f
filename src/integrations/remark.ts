import type { Parent, Root, RootContent } from "mdast";
import type { Processor } from "unified";
import type { Bullet } from "../playbook/bullet.js";
import { parsePlaybook, rawOf } from "../playbook/parse.js";

/** Its children are its text, parsed as Markdown. */
export interface BulletNode extends Parent, Bullet {
  type: "aceBullet";
  /** The lines as the file has them, which is what is written back. */
  raw: string;
}

declare module "mdast" {
  interface RootContentMap {
    aceBullet: BulletNode;
  }
}

/**
 * A remark plugin that gives each bullet of a playbook as an `aceBullet` node. Use it after the
 * parser.
 */
export function remarkPlaybook(this: Processor): undefined {
  const parse = this.parser as ((text: string, file: unknown) => Root) | undefined;
  if (!parse)
    throw new Error("remarkPlaybook needs a Markdown parser, such as remark-parse, before it.");
  this.parser = (text, file) => withBullets(text, (markdown) => parse(markdown, file));
  const data = this.data() as { toMarkdownExtensions?: unknown[] };
  data.toMarkdownExtensions ??= [];
  data.toMarkdownExtensions.push({ handlers: { aceBullet: ({ raw }: BulletNode) => raw } });
}

export default remarkPlaybook;

function withBullets(text: string, parse: (markdown: string) => Root): Root {
  const nodes: BulletNode[] = [];
  // The Markdown parser would join bullets into one paragraph, so it sees a rule in each one's
  // place.
  let masked = "";
  for (const { heading, blocks } of parsePlaybook(text).sections) {
    masked += heading;
    for (const block of blocks) {
      const whole = rawOf(block);
      if (block.kind === "bullet") {
        const raw = whole.trimEnd();
        const lines = raw.split(/\r\n?|\n/);
        const start = { line: block.line, column: 1, offset: masked.length };
        const end = {
          line: block.line + lines.length - 1,
          column: (lines.at(-1)?.length ?? 0) + 1,
          offset: masked.length + raw.length,
        };
        const children = parse(block.bullet.text).children.map(withoutPosition);
        nodes.push({ type: "aceBullet", ...block.bullet, raw, children, position: { start, end } });
      }
      masked += block.kind === "bullet" ? `***${whole.slice(3).replace(/[^\r\n]/g, " ")}` : whole;
    }
  }
  const tree = parse(masked);
  const starts = new Set(nodes.map(({ position }) => position?.start.line));
  const prose = tree.children.filter(
    ({ type, position }) => type !== "thematicBreak" || !starts.has(position?.start.line),
  );
  const lineOf = ({ position }: RootContent): number => position?.start.line ?? 0;
  return { ...tree, children: [...prose, ...nodes].sort((a, b) => lineOf(a) - lineOf(b)) };
}

/** Positions within a bullet's own text would point at the wrong place in the file. */
function withoutPosition<Node extends RootContent>({ position: _, ...node }: Node): Node {
  return (
    "children" in node
      ? { ...node, children: (node.children as RootContent[]).map(withoutPosition) }
      : node
  ) as Node;
}
