import { existsSync } from "node:fs";
import { join } from "node:path";
import { readObjects } from "../git/read-objects.js";
import { resolveCommit } from "../git/refs.js";
import { askGit, git } from "../git/repository.js";
import { chunks, indexBy } from "../lists.js";
import { blockMarkers, wordsInBlock } from "../render/managed-block.js";
import { textIn } from "../text/encoding.js";
import { shortHash } from "../text/hash.js";
import { readCache, writeCache } from "./cache.js";
import { instructionFilesIn } from "./instruction-files.js";
import type { Store } from "./store.js";

/** What one file's block held, from a commit on. */
export interface BlockVersion {
  /** In milliseconds since 1970. */
  time: number;
  /** By id. */
  words: {
    get(id: string): string | undefined;
    has(id: string): boolean;
    keys(): Iterable<string>;
  };
}

const VERSIONS_AT_ONCE = 500;

/** What each file's block held when a run began. */
export function blocksAt(files: readonly (readonly BlockVersion[])[], time = ""): BlockVersion[] {
  const began = Date.parse(time);
  return files.flatMap((versions) => versions.findLast((each) => each.time <= began) ?? []);
}

/** For each tracked file that has had this playbook's block, its versions on this branch, oldest first. */
export async function readBlockHistory({ repo, name }: Store): Promise<BlockVersion[][]> {
  const [begin] = blockMarkers(name);
  const search = ["--no-literal-pathspecs", "grep", "-lzF", "-e", begin, "--", "*.md", "*.mdc"];
  const others = ((await askGit(repo, search)) ?? "").split("\0").filter(Boolean);
  // The usual files may have had a block once. No name with a line feed can be asked for in a batch.
  const usual = instructionFilesIn(repo.root).filter((path) => existsSync(join(repo.root, path)));
  const paths = [...new Set([...usual, ...others])].filter((path) => !path.includes("\n"));
  const head = paths.length > 0 && (await resolveCommit(repo, "HEAD"));
  if (!head) return [];
  const listing = await git(repo, [
    ...["log", "--first-parent", "--reverse", "--no-renames", "-m", "-z"],
    ...["--name-only", "--no-show-signature", "--format=%x01%H %at %ct", head, "--", ...paths],
  ]);
  const changes = listing.split("\x01").flatMap((entry) => {
    const [opening = "", ...files] = entry.split("\0").map((part) => part.replace(/^\n/, ""));
    const [commit = "", authored, committed] = opening.split(" ");
    // A rebase moves the second date, long after its author's agents first read the block.
    const time = 1000 * Math.min(Number(authored), Number(committed));
    return files.filter(Boolean).map((path) => ({ path, time, commit }));
  });
  const byPath = indexBy(changes, ({ path }) => [path]);
  const files: BlockVersion[][] = [];
  for (const [path, versions] of byPath) {
    const commits = versions.map(({ commit }) => commit);
    const wordings = await readWordings({ repo, name }, path, commits);
    if (wordings.size > 0)
      files.push(versions.map(({ time }, at) => ({ time, words: wordsAt(wordings, at) })));
  }
  return files;
}

/** A version from which a bullet had other words, or none. */
type WordsFrom = [from: number, words: string | null];
/** By id. */
type Wordings = Map<string, WordsFrom[]>;

function wordsAt(wordings: Wordings, version: number): BlockVersion["words"] {
  const get = (id: string): string | undefined =>
    wordings.get(id)?.findLast(([from]) => from <= version)?.[1] ?? undefined;
  const has = (id: string): boolean => get(id) !== undefined;
  return { get, has, keys: () => [...wordings.keys()].filter(has) };
}

/** A block has a version for nearly every delta, so only what changed is kept, and each is read once. */
async function readWordings(
  { repo, name }: Pick<Store, "repo" | "name">,
  path: string,
  commits: readonly string[],
): Promise<Wordings> {
  const key = `block-${shortHash(name, path)}`;
  const cached = readCache<{ commits: string[]; wordings: [string, WordsFrom[]][] }>(repo, key);
  const differing = commits.findIndex((commit, at) => commit !== cached?.commits[at]);
  let at = differing < 0 ? commits.length : differing;
  const wordings: Wordings = new Map(
    cached?.wordings.flatMap(([id, all]) => {
      const kept = all.filter(([from]) => from < at);
      return kept.length > 0 ? [[id, kept]] : [];
    }),
  );
  if (differing < 0) return wordings;
  const note = (id: string, words: string | null): void => {
    const all = wordings.get(id) ?? [];
    // A copy, since a slice keeps the whole file in memory.
    if (all.at(-1)?.[1] !== words) wordings.set(id, [...all, [at, structuredClone(words)]]);
  };
  let before = wordsAt(wordings, at).keys();
  for (const some of chunks(commits.slice(at), VERSIONS_AT_ONCE)) {
    const names = some.map((commit) => `${commit}:${path}`);
    for (const object of await readObjects(repo, names)) {
      const now = wordsInBlock(textIn(object?.content ?? Buffer.alloc(0)), name);
      for (const id of before) if (!now.has(id)) note(id, null);
      for (const [id, words] of now) note(id, words);
      before = [...now.keys()];
      at++;
    }
  }
  writeCache(repo, key, { commits, wordings: [...wordings] });
  return wordings;
}
