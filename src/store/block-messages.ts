import { posix, relative, resolve, sep } from "node:path";
import type { BlockFile } from "../render/block-file.js";
import { blockFlags } from "../render/block-note.js";
import { hint, hintOptions } from "../system/hint.js";
import { shellWord } from "../system/own-paths.js";
import type { Store } from "./store.js";

/** The command that makes this block follow the playbook, with its filters. */
function renderHint(store: Store, { path, note }: BlockFile): string {
  const { rev, base, ...options } = note?.options ?? {};
  const fromHere = (each: string): string =>
    relative(process.cwd(), resolve(store.root, each)).split(sep).join("/") || ".";
  options.path = [options.path ?? []].flat().map(fromHere);
  const file = note?.readAs ? posix.join(posix.dirname(path), note.readAs) : path;
  const words = ["render --into", shellWord(fromHere(file)), ...blockFlags(options, shellWord)];
  return hint(words.join(" "), hintOptions(store));
}

export function describeTyped({ path }: { path: string }): string {
  return `Text was typed into the generated block in ${path}. It now stands just above the block.`;
}

export function describeUnfollowed(store: Store, file: BlockFile): string {
  const why = file.note ? "was made with --rev or --base" : "does not say which options made it";
  return `The block in ${file.path} ${why}, so it gains no lessons. ${renderHint(store, file)} makes it current for good.`;
}

export function describeFault(fault: string): string {
  return `${fault} Until then, its block is not updated.`;
}

const told = new WeakMap<Store["warn"], Set<string>>();

/** A command may land many times, and find the same block each time. */
export function warnOnce({ warn }: Store, message: string): void {
  const said = told.get(warn) ?? new Set();
  if (!said.has(message)) warn(message);
  told.set(warn, said.add(message));
}

export function describeOwnCopy({ path }: BlockFile, id: string): string {
  return `${path} still says what ${id} said, in its own text outside the block. Delete it there.`;
}
