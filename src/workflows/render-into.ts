import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { AceError } from "../errors.js";
import { forInstructionFile } from "../render/inert.js";
import { blockIn } from "../render/managed-block.js";
import { confinedPath, locatePlaybook } from "../store/location.js";
import { readIfPresent, writeAtomically } from "../system/files.js";
import { decode, encodeLike } from "../text/encoding.js";
import { playbookForAgent, type Reader, type Rendering, type RenderOptions } from "./render.js";

export interface IntoReport extends Omit<Rendering, "text"> {
  file: string;
  /** `stale` is what `written` would be, when nothing may be written. */
  status: "written" | "current" | "stale" | "imports-it";
}

// Codex reads this much of AGENTS.md, and drops the rest without a word.
const CODEX_BYTES = 32 * 1024;
const LEAST_BYTES = 2048;

/** Keeps a marked block up to date in a file of instructions, and changes no byte outside it. */
export async function renderInto(
  open: Reader,
  file: string,
  options: RenderOptions & { dryRun?: boolean },
): Promise<IntoReport> {
  const location = locatePlaybook(open.cwd, open.playbook);
  const path = confinedPath(location.root, resolve(open.cwd, file));
  const stats = statSync(path, { throwIfNoEntry: false });
  if (path === location.file || (stats && !stats.isFile()))
    throw new AceError(
      "usage",
      `${file} is ${stats?.isFile() ? "the playbook itself" : "not a file"}. Name one such as AGENTS.md.`,
    );
  const names = [file, path].map((each) => basename(each).toUpperCase());
  if (/\.(?:jsonl?|ya?ml|toml)$/i.test(file))
    throw new AceError("usage", `The block is Markdown, which would break ${file}.`);
  const isSkill = names.includes("SKILL.MD");
  const bytes = readIfPresent(path);
  const old = bytes ? decode(bytes, file) : "";
  const block = blockIn(old || (isSkill ? frontMatter(path) : ""), location.name, file);
  const outside = Buffer.byteLength(block.with(""));
  const isForCodex = names.some((name) => /^AGENTS(?:\.OVERRIDE)?\.MD$/.test(name));
  const { text, ...rendering } = await playbookForAgent(open, options, {
    bytes: isForCodex ? Math.max(LEAST_BYTES, CODEX_BYTES - outside) : undefined,
    dress: (rendered) =>
      forInstructionFile(rendered, isSkill).replaceAll("\n", old.includes("\r\n") ? "\r\n" : "\n"),
  });
  if (!block.exists && importsBlock(old, path, location.name))
    return { file, ...rendering, status: "imports-it" };
  const next = block.with(text.replaceAll("\r\n", "\n"));
  for (const [isSo, message] of [
    [
      isForCodex && Buffer.byteLength(next) > CODEX_BYTES,
      `${file} is over 32 KiB, and Codex will not read its end.`,
    ],
    [
      isForCodex && rendering.leftOut > 0 && !options.budget,
      `The block is cut to fit ${file} in the 32 KiB that Codex reads.`,
    ],
    [
      basename(file) === "AGENTS.md" && existsSync(join(dirname(path), "AGENTS.override.md")),
      `Codex reads AGENTS.override.md in place of ${file}.`,
    ],
    [
      isSkill && !/^\ufeff?---/.test(next),
      `${file} has no front matter. A skill needs a name and a description there.`,
    ],
  ] as const)
    if (isSo) open.warn(message);
  if (next === old) return { file, ...rendering, status: "current" };
  if (!options.dryRun) writeAtomically(path, encodeLike(next, bytes), { mode: stats?.mode });
  return { file, ...rendering, status: options.dryRun ? "stale" : "written" };
}

function frontMatter(path: string): string {
  const name = basename(dirname(path))
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 64);
  const description =
    "Lessons from earlier runs in this project. Read them before you start a task here.";
  return `---\nname: ${name || "playbook"}\ndescription: ${description}\n---\n`;
}

/** A CLAUDE.md that says `@AGENTS.md` has the block already, if that file does. */
function importsBlock(text: string, path: string, playbook: string): boolean {
  const other =
    /(?:^|\s)@(?:\.\/)?AGENTS\.md\b/.test(text) && readIfPresent(join(dirname(path), "AGENTS.md"));
  return other ? blockIn(decode(other, "AGENTS.md"), playbook, "AGENTS.md").exists : false;
}
