import { LIMITS } from "../limits.js";
import { stripEscapeCodes } from "../text/plain.js";
import { ID_PATTERN } from "./bullet.js";
import { formatHead, indentedText, readBulletStart } from "./bullet-line.js";
import { forbids } from "./forbidding.js";
import { newBulletId } from "./ids.js";
import { listItems } from "./list-items.js";
import { type ParsedPlaybook, parsePlaybook, rawOf, splitLines, writePlaybook } from "./parse.js";
import { chooseSection, type SectionKind } from "./sections.js";

interface Mended {
  text: string;
  /** What was done, by the line that it was done at. */
  fixes: { line: number; message: string }[];
}

const NO_DIVIDER = new RegExp(
  String.raw`^([-*+ ]{0,99}\[${ID_PATTERN}\]) ?(helpful=\d+ harmful=\d+)(?: ?:(?!:))? +(?=\S)(?!.*::|pinned|held|deprecated|tags=)`,
  "u",
);
const NO_SPACE = new RegExp(String.raw`^([-*+ ]{0,99}\[${ID_PATTERN}\])(?=\p{L})`, "u");

/** Mends what has only one reading. Conflicts, secrets and bad counters are left to a person. */
export function mend(playbook: ParsedPlaybook, kinds: readonly SectionKind[]): Mended {
  const fixes: Mended["fixes"] = [];
  if (playbook.problems.some(({ kind }) => kind === "conflict-marker"))
    return { text: writePlaybook(playbook), fixes };
  const lines = splitLines(writePlaybook({ ...playbook, bom: "", endsWithEol: true }));
  for (const { line, kind } of playbook.problems) {
    if (kind !== "broken-line" || (lines[line - 1] ?? "").length > LIMITS.bulletChars) continue;
    const mended = stripEscapeCodes(lines[line - 1] ?? "")
      .replace(NO_DIVIDER, "$1 $2 :: ")
      .replace(NO_SPACE, "$1 ");
    if (typeof readBulletStart(mended.trimEnd()) === "string" || mended === lines[line - 1])
      continue;
    lines[line - 1] = mended;
    fixes.push({ line, message: "made the line a well-formed bullet" });
  }

  const current = parsePlaybook(lines.join(""));
  const taken = new Set(current.bullets.map(({ id }) => id));
  const freshId = (prefix: string, text: string): string => {
    const own = newBulletId(prefix, text, () => false);
    // Thousands of copies of one text would each step over the ids of all the others.
    const id = taken.has(own)
      ? newBulletId(prefix, `${text} ${taken.size}`, (each) => taken.has(each))
      : own;
    taken.add(id);
    return id;
  };
  const seen = new Map<string, string>();
  for (const block of current.sections.flatMap(({ blocks }) => blocks)) {
    if (block.kind !== "bullet") continue;
    const { line, bullet } = block;
    const first = seen.get(bullet.id);
    if (first === undefined) seen.set(bullet.id, block.head + bullet.text);
    else if (first === block.head + bullet.text) {
      lines.fill(
        "",
        lines[line - 2]?.trim() === "" ? line - 2 : line - 1,
        line - 1 + splitLines(rawOf(block)).length,
      );
      fixes.push({ line, message: `removed a second copy of [${bullet.id}]` });
    } else {
      const id = freshId(bullet.id.replace(/-\d+$/, ""), bullet.text);
      lines[line - 1] = (lines[line - 1] ?? "").replace(`[${bullet.id}]`, `[${id}]`);
      fixes.push({ line, message: `gave the second [${bullet.id}] the id [${id}]` });
    }
  }
  for (const { line, endLine, section, headings, leadIn, text: item } of listItems(current)) {
    // A prompt shows the section, but no smaller heading and no lead-in.
    const above = [
      ...headings.filter((each) => each !== section).map((each) => `${each}:`),
      leadIn,
    ];
    const text = [...above.filter(forbids), item].join(" ");
    const id = freshId(chooseSection(section, kinds).prefix, text);
    const gap = lines[endLine]?.trim() ? playbook.eol : "";
    lines.fill("", line - 1, endLine);
    lines[line - 1] =
      formatHead({ id, helpful: 0, harmful: 0, flags: [], tags: [] }) +
      indentedText(text, "", playbook.eol) +
      playbook.eol +
      gap;
    fixes.push({ line, message: `gave a list item the id [${id}]` });
  }
  const text = writePlaybook({ ...playbook, sections: parsePlaybook(lines.join("")).sections });
  return { text, fixes: fixes.sort((a, b) => a.line - b.line) };
}
