import type { Bullet } from "../playbook/bullet.js";
import { isForPaths } from "../render/places.js";
import { type Filters, matching, passes } from "../render/select.js";
import { pathsFromRoot } from "./given-paths.js";
import { bulletsForAgent, type Reader } from "./render.js";

export interface Search extends Filters {
  /** Keeps the bullets that share a word with it, the most relevant first. */
  query?: string;
  /** Files or folders, from `cwd` or absolute. Bullets whose scope is elsewhere are left out. */
  path?: string | readonly string[];
  /** Such as `held` or `pinned`. */
  flag?: string;
  limit?: number;
}

/** Unlike a render, it has the bullets that are held, deprecated or harmful. */
export async function find(open: Reader, search: Search = {}): Promise<Bullet[]> {
  const { query, flag, limit } = search;
  const { bullets } = await bulletsForAgent(open);
  const passing = bullets
    .filter(passes(search))
    .filter(isForPaths(pathsFromRoot(open, search.path)))
    .filter(({ flags }) => !flag || flags.includes(flag));
  return (query?.trim() ? matching(passing, query) : passing)
    .slice(0, limit)
    .map((bullet) => structuredClone(bullet));
}
