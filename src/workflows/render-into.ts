import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { AceError } from "../errors.js";
import type { Bullet } from "../playbook/bullet.js";
import { BlockFile, bringsRules, refreshBlocks } from "../render/block-file.js";
import { isScopedTo } from "../render/block-folders.js";
import { type BlockNote, blockFlags } from "../render/block-note.js";
import { blockIn, CODEX_BYTES } from "../render/managed-block.js";
import { describeTyped } from "../store/block-messages.js";
import { importsIn } from "../store/instruction-files.js";
import { confinedPath, type Location, locatePlaybook } from "../store/location.js";
import { openStore } from "../store/store.js";
import { noteBlock, workTreeBlocks, writeBlock } from "../store/work-tree-blocks.js";
import { readIfPresent, writeAtomically } from "../system/files.js";
import { shellWord } from "../system/own-paths.js";
import { decode, encodeLike } from "../text/encoding.js";
import { pathsFromRoot } from "./given-paths.js";
import {
  bulletsForAgent,
  playbookForAgent,
  type Reader,
  type Rendering,
  type RenderOptions,
} from "./render.js";

export interface IntoReport extends Omit<Rendering, "text"> {
  file: string;
  /** `stale` is what `written` would be, when nothing may be written. */
  status: "written" | "current" | "stale" | "imports-it";
  /** How many bullets the file's own text says already. */
  saidAlready: number;
  /** Whether the block has only the bullets that are scoped to its folder. */
  folderOnly: boolean;
  /** The other files whose blocks changed, as bullets moved between them and this one. */
  others: string[];
}

interface IntoOptions extends RenderOptions {
  dryRun?: boolean;
  /** Asks only whether an agent would be told anything else. */
  check?: boolean;
}

/** Puts a marked block in a file of instructions. Later commands keep it current. */
export async function renderInto(
  open: Reader,
  name: string,
  options: IntoOptions,
): Promise<IntoReport> {
  const location = locatePlaybook(open.cwd, open.playbook);
  const file = fileFor(location, resolve(open.cwd, name), name);
  const path = relative(location.root, file).split(sep).join("/");
  const saved = readIfPresent(file);
  const isSkill = [name, file].some((each) => basename(each).toUpperCase() === "SKILL.MD");
  const bytes = saved?.length ? saved : Buffer.from(isSkill ? frontMatter(file) : "");
  // A damaged file is an error here, where it is the one that was asked for.
  const alone = new BlockFile(path, decode(bytes, name), location.name);

  const quiet = { ...open, warn: () => undefined };
  const { bullets, margin, isOnTrial } = await bulletsForAgent(quiet, options.rev);
  const store = location.inRepository ? await openStore(open) : null;
  const blocks = store && (await workTreeBlocks(store, bullets, { path, bytes }));
  const all = blocks?.files ?? [alone];
  const target = all.find((each) => each.path === path) ?? alone;
  const earlier = target.note;
  target.note = noteFor(target, name, bullets, {
    ...options,
    path: pathsFromRoot(quiet, options.path),
  });
  const others = isOnTrial || options.rev ? [] : all.filter((each) => sharesBullets(each, target));
  if (others.length > 0) refreshBlocks([target, ...others], bullets, margin);

  const placement = target.placement(all.map((each) => each.placed()));
  const { text, ...rendering } = await playbookForAgent(open, options, placement);
  const report = {
    file: name,
    ...rendering,
    saidAlready: bullets.filter((bullet) => target.saysItself(bullet)).length,
    folderOnly: Boolean(target.note.folderOnly),
    others: [],
  };
  if (!target.block.exists && importsBlock(target.original, file, location.name))
    return { ...report, status: "imports-it" };
  target.fill(text);
  for (const line of warningsFor(target, { name, file, earlier, ...rendering })) open.warn(line);

  const isCurrent = options.check ? saysTheSame(target) : target.text === target.original;
  if (options.dryRun || options.check)
    return { ...report, status: isCurrent ? "current" : "stale" };
  if (store && isCurrent) noteBlock(store, target);
  else if (store) writeBlock(store, target, encodeLike(target.text, bytes));
  else if (!isCurrent) writeAlone(open, file, target, saved);
  const moved = others.flatMap((other) => {
    const content = other.saysOtherwise && blocks?.bytesOf(other);
    if (store && content) writeBlock(store, other, content);
    return content ? [other.path] : [];
  });
  return { ...report, others: moved, status: isCurrent ? "current" : "written" };
}

function fileFor(location: Location, given: string, name: string): string {
  const file = confinedPath(location.root, given);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (file === location.file || (stats && !stats.isFile()))
    throw new AceError(
      "usage",
      `${name} is ${stats?.isFile() ? "the playbook itself" : "not a file"}. Name one such as AGENTS.md.`,
    );
  if (/\.(?:jsonl?|ya?ml|toml)$/i.test(name))
    throw new AceError("usage", `The block is Markdown, which would break ${name}.`);
  return file;
}

function noteFor(
  { path, block, note, folder }: BlockFile,
  name: string,
  bullets: readonly Bullet[],
  options: RenderOptions,
): BlockNote {
  const link = basename(name);
  return {
    options,
    // Decided once, so that a block of the whole playbook does not shrink when a scope first appears.
    folderOnly: block.exists
      ? note?.folderOnly
      : folder !== "" && bullets.some((bullet) => isScopedTo(folder, bullet)),
    readAs: link !== basename(path) && bringsRules(link) ? link : note?.readAs,
  };
}

function sharesBullets(other: BlockFile, target: BlockFile): boolean {
  const [theirs, ours] = [other.placed(), target.placed()];
  return other.followsPlaybook && theirs.name === ours.name && theirs.folder !== ours.folder;
}

function saysTheSame({ block, found, content, saysOtherwise }: BlockFile): boolean {
  return block.exists && !saysOtherwise && found.typed.join() === content.typed.join();
}

/** With no repository there is nowhere to note what was written. */
function writeAlone(open: Reader, file: string, target: BlockFile, saved: Buffer | null): void {
  const { mode } = statSync(file, { throwIfNoEntry: false }) ?? {};
  writeAtomically(file, encodeLike(target.text, saved), { mode });
  if (target.found.typed.length > 0) open.warn(describeTyped(target));
}

function warningsFor(
  { isForCodex, isSkill, text, note }: BlockFile,
  facts: { name: string; file: string; earlier: BlockNote | null; leftOut: number },
): string[] {
  const { name, file, earlier, leftOut } = facts;
  const [was, now] = [earlier, note].map((each) => blockFlags(each?.options ?? {}, shellWord));
  const warnings = [
    isForCodex &&
      Buffer.byteLength(text) > CODEX_BYTES &&
      `${name} is over 32 KiB, and Codex will not read its end.`,
    isForCodex &&
      leftOut > 0 &&
      !note?.options.budget &&
      `The block is cut to fit ${name} in the 32 KiB that Codex reads.`,
    basename(name) === "AGENTS.md" &&
      existsSync(join(dirname(file), "AGENTS.override.md")) &&
      `Codex reads AGENTS.override.md in place of ${name}.`,
    isSkill &&
      !/^\ufeff?---/.test(text) &&
      `${name} has no front matter. A skill needs a name and a description there.`,
    was?.length &&
      !now?.length &&
      `The block in ${name} was made with ${was.join(" ")}. Give that again, or the block goes without it.`,
  ];
  return warnings.filter((each) => typeof each === "string");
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
    importsIn(text).includes("AGENTS.md") && readIfPresent(join(dirname(path), "AGENTS.md"));
  return other ? blockIn(decode(other, "AGENTS.md"), playbook, "AGENTS.md").exists : false;
}
