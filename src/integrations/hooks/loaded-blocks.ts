import { statSync } from "node:fs";
import { dirname, join, posix, relative, resolve, sep } from "node:path";
import type { Bullet } from "../../playbook/bullet.js";
import { forInstructionFile } from "../../render/inert.js";
import { CODEX_BYTES, hasBlock, itemsIn, wordsInBlock } from "../../render/managed-block.js";
import { ownRules, ruleOf } from "../../render/own-rules.js";
import { renderBullet } from "../../render/render.js";
import { importsIn, instructionText } from "../../store/instruction-files.js";
import type { Location } from "../../store/location.js";
import { listIfPresent, realPath } from "../../system/files.js";
import { shortHash } from "../../text/hash.js";
import { asObject, asString } from "../../text/json.js";
import { type HookCall, startFolderOf } from "./event.js";

// Where it is not sure that an agent loads a file, the file is left out. A bullet that is repeated
// costs a few tokens, and one that is wrongly held back is lost.

const IMPORT_HOPS = 4;
const CLAUDE_FILES = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
/** Claude Code starts these sub-agents without its instruction files. */
const UNINSTRUCTED = ["Explore", "Plan"];

/** What blocks give this agent as it starts. Each item is a hash of a bullet's id and words. */
export async function loadedItems(call: HookCall, { root, name }: Location): Promise<string[]> {
  const texts = await loadedTexts(call, root);
  return texts.flatMap((text) => [
    ...[...wordsInBlock(text, name)].map((item) => shortHash(...item)),
    // A block leaves these out, as its file says them already.
    ...(hasBlock(text, name) ? ownRules(text) : []).map((rule) => shortHash(rule)),
  ]);
}

export function isLoaded(bullet: Bullet, items: ReadonlySet<string>): boolean {
  return items.size > 0 && (items.has(itemOf(bullet)) || items.has(shortHash(ruleOf(bullet))));
}

/** The item that a block has for this bullet, if the block is up to date. */
export function itemOf(bullet: Bullet): string {
  return shortHash(...(itemsIn(forInstructionFile(renderBullet(bullet), false))[0] ?? []));
}

async function loadedTexts(call: HookCall, root: string): Promise<string[]> {
  const folders = foldersDownTo(root, startFolderOf(call));
  const inEach = (names: readonly string[]): string[] =>
    folders.flatMap((folder) => names.map((name) => posix.join(folder, name)));
  if (call.agent === "codex") return codexTexts(root, folders);
  if (call.agent === "gemini")
    return withImports(root, inEach(await geminiNames(root, folders.at(-1) ?? ".")));
  if (UNINSTRUCTED.includes(asString(asObject(call.event).agent_type) ?? "")) return [];
  return withImports(root, [...inEach(CLAUDE_FILES), ...standingRules(root)]);
}

/** From the root down. None if the agent started outside it. */
function foldersDownTo(root: string, start: string): string[] {
  const parts = relative(root, realPath(resolve(start))).split(sep);
  if (parts[0] === "..") return [];
  return [".", ...parts.filter(Boolean).map((_, at) => parts.slice(0, at + 1).join("/"))];
}

function codexTexts(root: string, folders: readonly string[]): string[] {
  const texts = folders.map(
    (folder) =>
      instructionText(root, `${folder}/AGENTS.override.md`) ??
      instructionText(root, `${folder}/AGENTS.md`) ??
      "",
  );
  return [Buffer.from(texts.join("\n\n")).subarray(0, CODEX_BYTES).toString()];
}

/** A project may name other files for Gemini CLI, which reads settings only where it starts. */
async function geminiNames(root: string, start: string): Promise<string[]> {
  const file = posix.join(start, ".gemini/settings.json");
  const { parse } = await import("jsonc-parser");
  const { context } = asObject(parse(instructionText(root, file) ?? ""));
  const names = [asObject(context).fileName].flat().flatMap((name) => asString(name) || []);
  return names.length > 0 ? names : ["GEMINI.md"];
}

/** A rule with `paths` in its front matter is loaded only when such a file is read. */
function standingRules(root: string): string[] {
  const folder = ".claude/rules";
  if (!statSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory()) return [];
  return listIfPresent(join(root, folder))
    .map((name) => `${folder}/${name}`)
    .filter((path) => {
      const text = path.endsWith(".md") ? instructionText(root, path) : undefined;
      const frontMatter = /^\ufeff?---[\s\S]*?\n---/.exec(text ?? "")?.[0] ?? "";
      return text !== undefined && !/^paths:/m.test(frontMatter);
    });
}

/** These files, and the Markdown in the repository that they import with `@path`. */
function withImports(root: string, first: readonly string[]): string[] {
  const texts = new Map<string, string>();
  let paths = first;
  for (let hop = 0; hop <= IMPORT_HOPS; hop++)
    paths = paths.flatMap((path) => {
      if (texts.has(path)) return [];
      const text = instructionText(root, path) ?? "";
      texts.set(path, text);
      return importsIn(text)
        .map((name) => posix.join(dirname(path), name))
        .filter((each) => !each.startsWith("../"));
    });
  return [...texts.values()];
}
