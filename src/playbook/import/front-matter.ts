import { splitLines } from "../parse.js";

/** What the front matter of a file of rules says, as Cursor, Claude Code and Copilot write it. */
export interface FrontMatter {
  /** How many lines it takes up. */
  lines: number;
  description: string;
  /** The files that the rules are for. None means all. */
  globs: string[];
  /** Whether the file declares itself to be rules. */
  isRules: boolean;
}

const KEY = /^([A-Za-z][\w-]{0,60}):(.*)$/;
const GLOB_KEYS = ["globs", "paths", "applyTo"];
const GLOB = /(?:\{[^{}]{0,500}\}|[^,\n"'])+/g;
const EVERY_FILE = /^(?:\*{1,2}|\*\*\/\*|\*\*\/\*\.\*|\*\.\*)$/;

/** Cursor writes `globs: *.ts`, which is not YAML, so a YAML library would refuse it. */
export function frontMatterOf(source: string): FrontMatter {
  const start = splitLines(source.slice(0, 20_000)).map((line) => line.trimEnd());
  const end = start[0] === "---" && KEY.test(start[1] ?? "") ? start.indexOf("---", 1) : -1;
  const values = new Map<string, string>();
  let key = "";
  for (const line of start.slice(1, Math.max(end, 0))) {
    const [, name, value = line] = KEY.exec(line) ?? [];
    key = name ?? key;
    const text = value
      .replace(/(?:^|\s)#.*$/, "")
      .trim()
      .replace(/^- |^[>|][+-]?$|^null$/, "");
    values.set(key, `${values.get(key) ?? ""}\n${text}`.trim());
  }
  const listed = GLOB_KEYS.map((name) => values.get(name)).find(Boolean) ?? "";
  const globs = (listed.replace(/^\[([\s\S]*)\]$/, "$1").match(GLOB) ?? []).flatMap(
    (glob) => glob.trim() || [],
  );
  const isForAll =
    values.get("alwaysApply") === "true" || globs.some((glob) => EVERY_FILE.test(glob));
  return {
    lines: end + 1,
    description: (values.get("description") ?? "").replace(/\s+/g, " ").replace(/^["']|["']$/g, ""),
    globs: isForAll ? [] : globs,
    isRules: ["alwaysApply", ...GLOB_KEYS].some((name) => values.has(name)),
  };
}
