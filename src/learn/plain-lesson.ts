import { ID_PATTERN } from "../playbook/bullet.js";
import { visible } from "../text/plain.js";
import { withoutStatedScope } from "../text/rendered.js";

const ECHOED_HEAD = new RegExp(
  String.raw`^(?:[-*] )?\[${ID_PATTERN}\] (?:helpful=\d+ harmful=\d+ :: )?`,
  "u",
);
const FENCED = /^[ \t]*```([\w+#.-]*)[ \t]*\n([\s\S]*?)\n[ \t]*```[ \t]*$/gm;

/**
 * A lesson as one paragraph, so that no line of it is a heading, a list or a marker in any
 * Markdown viewer. Only a closed code fence keeps its lines.
 */
export function plainLesson(raw: string): string {
  const text = withoutStatedScope(visible(raw).trim().replace(ECHOED_HEAD, ""));
  const parts: string[] = [];
  let at = 0;
  for (const { 0: whole, 1: language, 2: code = "", index } of text.matchAll(FENCED)) {
    if (code.includes("```")) continue;
    parts.push(
      paragraph(text.slice(at, index), parts.length > 0) || (parts.length > 0 ? "" : "Code:"),
    );
    parts.push(`\`\`\`${language}\n${code.replace(/^([^\S\n]*)(?=[<=>|]{7})/gm, "$1\\")}\n\`\`\``);
    at = index + whole.length;
  }
  return [...parts, paragraph(text.slice(at), parts.length > 0)].filter(Boolean).join("\n");
}

function paragraph(text: string, startsLine: boolean): string {
  const line = text.replace(/\s+/g, " ").trim();
  return startsLine ? line.replace(/^(?:[#>*+=<~|[-]|```)/, "\\$&") : line;
}
