import { findRepository } from "../git/repository.js";
import { readCache, writeCache } from "../store/cache.js";
import { locatePlaybook } from "../store/location.js";
import type { StoreOptions } from "../store/store.js";
import { shortHash } from "../text/hash.js";

/**
 * How much of this text, from its start, the last one to be measured had too. Null for the first.
 */
export async function prefixShare(
  { cwd, playbook }: StoreOptions,
  text: string,
): Promise<number | null> {
  const { root, path, inRepository } = locatePlaybook(cwd, playbook);
  const repo = inRepository ? await findRepository(root) : null;
  if (!repo) return null;
  const cache = `render-${shortHash(path)}`;
  const last = readCache<string>(repo, cache);
  writeCache(repo, cache, text);
  if (last === undefined) return null;
  let same = 0;
  while (same < text.length && text[same] === last[same]) same++;
  return text === "" ? 1 : same / text.length;
}
