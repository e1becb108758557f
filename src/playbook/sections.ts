import { clip, oneLine } from "../text/plain.js";
import type { ParsedPlaybook } from "./parse.js";

export interface SectionKind {
  name: string;
  prefix: string;
}

const DEFAULT_SECTIONS: readonly SectionKind[] = [
  { name: "Strategies", prefix: "str" },
  { name: "Common mistakes", prefix: "mis" },
  { name: "Tool use", prefix: "tool" },
  { name: "Code", prefix: "code" },
  { name: "Calculations", prefix: "cal" },
  { name: "Domain knowledge", prefix: "dom" },
  { name: "Workflow", prefix: "flow" },
];

/** Equal for titles that differ only in case and in what separates their words. */
export function sectionKey(title: string): string {
  return title
    .toLowerCase()
    .replace(/[\s_:-]+/g, " ")
    .trim();
}

/** A title that is safe on a heading's line. */
export function sectionTitle(text: string): string {
  return clip(oneLine(text).replace(/^[# ]+/, ""), 200).replace(/( #+)+$/, "");
}

const indexes = new WeakMap<readonly SectionKind[], Map<string, SectionKind>>();

/** By its name or else its prefix. Of several that fit, the first. */
export function findSection(kinds: readonly SectionKind[], name: string): SectionKind | undefined {
  let index = indexes.get(kinds);
  if (!index) {
    index = new Map();
    for (const kind of kinds.toReversed()) index.set(kind.prefix, kind);
    for (const kind of kinds.toReversed()) index.set(sectionKey(kind.name), kind);
    indexes.set(kinds, index);
  }
  return index.get(sectionKey(name));
}

export function inventSection(name: string): SectionKind {
  const letters = name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^a-z]/g, "");
  return { name: sectionTitle(name), prefix: letters.slice(0, 3) || "note" };
}

/** The configured sections, then the others that the playbook has, with the prefix used there. */
export function sectionsOf(playbook: ParsedPlaybook, configured = DEFAULT_SECTIONS): SectionKind[] {
  const kinds = [...configured];
  const keys = new Set(kinds.map(({ name }) => sectionKey(name)));
  for (const { title, blocks } of playbook.sections) {
    if (!title || keys.has(sectionKey(title))) continue;
    keys.add(sectionKey(title));
    const last = blocks.findLast((block) => block.kind === "bullet")?.bullet.id;
    kinds.push(last ? { name: title, prefix: last.replace(/-\d+$/, "") } : inventSection(title));
  }
  return kinds;
}

/** A model cannot make up a heading: a section that is not known becomes the first one. */
export function chooseSection(name: string, kinds: readonly SectionKind[]): SectionKind {
  return findSection(kinds, name) ?? kinds[0] ?? inventSection("Notes");
}
