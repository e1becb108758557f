import { existsSync } from "node:fs";
import { join } from "node:path";
import { readObjects } from "../git/read-objects.js";
import { resolveCommit } from "../git/refs.js";
import { askGit, git } from "../git/repository.js";
import { chunks } from "../lists.js";
import { blockMarkers, wordsInBlock } from "../render/managed-block.js";
import { textIn } from "../text/encoding.js";
import { instructionFilesIn } from "./instruction-files.js";
import type { Store } from "./store.js";

/** What one file's block held, from a commit on. */
export interface BlockVersion {
  /** In milliseconds since 1970. */
  time: number;
  /** By id. */
  words: ReadonlyMap<string, string>;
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
    const [commit, authored, committed] = opening.split(" ");
    // A rebase moves the second date, long after its author's agents first read the block.
    const time = 1000 * Math.min(Number(authored), Number(committed));
    return files.filter(Boolean).map((path) => ({ path, time, name: `${commit}:${path}` }));
  });
  const versions = new Map<string, BlockVersion[]>(paths.map((path) => [path, []]));
  for (const some of chunks(changes, VERSIONS_AT_ONCE)) {
    const objects = await readObjects(
      repo,
      some.map((each) => each.name),
    );
    for (const [at, { path, time }] of some.entries()) {
      const text = textIn(objects[at]?.content ?? Buffer.alloc(0));
      versions.get(path)?.push({ time, words: wordsInBlock(text, name) });
    }
  }
  return [...versions.values()].filter((each) => each.some(({ words }) => words.size > 0));
}
