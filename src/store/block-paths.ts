import { relative } from "node:path";
import { changesBetween } from "../git/read-objects.js";
import { resolveCommit } from "../git/refs.js";
import { askGit, localPath, type Repository } from "../git/repository.js";
import { blockMarkers } from "../render/managed-block.js";
import { readIfPresent, writeAtomically } from "../system/files.js";
import { shortHash } from "../text/hash.js";
import { asObject, parseIfJson } from "../text/json.js";
import { instructionFilesIn, PERSONAL_FILES } from "./instruction-files.js";
import type { Store } from "./store.js";

type Owner = Pick<Store, "repo" | "name">;

const PROSE = ["*.md", "*.mdc", "*.mdx", "*.markdown", "*.*rules", "*.*hints", "*prompt*.txt"];
const MOST_LINES = 20_000;

/**
 * The files that may have this playbook's block, from the root. Git searches the tracked ones that
 * are named like prose. Any other is known to the clone that wrote it, and then by its attribute.
 */
export async function blockPaths(owner: Owner): Promise<string[]> {
  const { repo, name } = owner;
  const [begin] = blockMarkers(name);
  const search = ["--no-literal-pathspecs", "grep", "-lzF", "--no-color", "-e", begin, "--"];
  const found = await askGit(repo, [...search, ...PROSE, ":(attr:merge=ace)"]);
  const usual = [...instructionFilesIn(repo.root), ...PERSONAL_FILES];
  return askable([...(found ?? "").split("\0"), ...usual, ...readWritten(owner).paths]);
}

/** For a commit that is not checked out, which may have a block that the work tree lacks. */
export async function changedProse(repo: Repository, commit: string): Promise<string[]> {
  const head = await resolveCommit(repo, "HEAD");
  if (!head || head === commit) return [];
  const changes = await changesBetween(repo, head, commit);
  return askable(changes.flatMap(({ path, after }) => (after && /\.mdc?$/.test(path) ? path : [])));
}

/** No name with a line feed can be asked of git in a batch. */
function askable(paths: readonly string[]): string[] {
  return [...new Set(paths)].filter((path) => path !== "" && !path.includes("\n"));
}

/** What ace has written in this work tree and not committed, of which Git can say nothing. */
interface WrittenBlocks {
  paths: string[];
  /** The `lineKey` of each line. */
  lines: string[];
}

function notesPath({ repo, name }: Owner): string {
  return localPath(
    repo,
    "blocks",
    `${shortHash(relative(repo.commonDir, repo.gitDir), name)}.json`,
  );
}

export function readWritten(owner: Owner): WrittenBlocks {
  const saved = asObject(parseIfJson(readIfPresent(notesPath(owner))?.toString() ?? "{}"));
  return { paths: [], lines: [], ...saved };
}

export function noteWrittenBlock(owner: Owner, path: string, lines: readonly string[]): void {
  const old = readWritten(owner);
  const next: WrittenBlocks = {
    paths: [...new Set([...old.paths, path])],
    lines: [...new Set([...lines, ...old.lines])].slice(0, Math.max(MOST_LINES, lines.length)),
  };
  const text = JSON.stringify(next);
  if (text !== JSON.stringify(old)) writeAtomically(notesPath(owner), text);
}
