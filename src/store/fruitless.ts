import { localPath } from "../git/repository.js";
import type { Delta } from "../playbook/delta.js";
import { shortHash } from "../text/hash.js";
import { appendLines, readJsonLines } from "./json-lines.js";
import type { Store } from "./store.js";

/** A log that taught nothing has no commit to remember it by, so this clone does. */
export type Fruitless = Pick<Delta, "source" | "reflector" | "feedback">;

function pathOf({ repo, name }: Store): string {
  return localPath(repo, "cache", `fruitless-${shortHash(name)}.jsonl`);
}

export function readFruitless(store: Store): Fruitless[] {
  return readJsonLines(pathOf(store));
}

export function rememberFruitless(store: Store, entries: readonly Fruitless[]): void {
  appendLines(pathOf(store), entries);
}
