import { localPath } from "../git/repository.js";
import { shortHash } from "../text/hash.js";
import { appendLines, readJsonLines } from "./json-lines.js";
import type { Store } from "./store.js";

/** What history cannot hold of people's decisions on patterns, so that this clone does. */
export interface PatternNote {
  /** A lesson that is rejected in review leaves no op that says which pattern it came from. */
  proposed?: { id: string; key: string };
  /** The source id of a run that was reverted, and supports nothing from now on. */
  withdrawn?: string;
}

function pathOf({ repo, name }: Store): string {
  return localPath(repo, `patterns-${shortHash(name)}.jsonl`);
}

export function readPatternNotes(store: Store): PatternNote[] {
  return readJsonLines(pathOf(store));
}

export function withdrawnSources(store: Store): Set<string> {
  return new Set(readPatternNotes(store).flatMap(({ withdrawn }) => withdrawn ?? []));
}

export function addPatternNotes(store: Store, notes: readonly PatternNote[]): void {
  appendLines(pathOf(store), notes);
}
