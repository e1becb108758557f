import { statSync } from "node:fs";
import { join, posix } from "node:path";
import { readObjects } from "../git/read-objects.js";
import { git, type Repository } from "../git/repository.js";
import { trackedFiles } from "../git/tracked-files.js";
import { listIfPresent, realPath, unlessMissing } from "../system/files.js";
import { textIn } from "../text/encoding.js";
import { instructionText } from "./instruction-files.js";
import { findRoot, namesFor } from "./location.js";
import { attributeLines, attributesFileOf, isInSharedFolder } from "./protective-lines.js";

export interface FoundPlaybook {
  /** What trailers call it: `default` for playbooks/default.md, and otherwise its path. */
  name: string;
  /** From the root, with forward slashes. */
  path: string;
  /** What `openStore` and `locatePlaybook` take for it, from any folder of the repository. */
  playbook: string;
}

const FOLDER = "playbooks";
const README = /^readme\./i;
const NOT_PLAYBOOK = /^\.|\.rejected\.md$|^(?:AGENTS|CLAUDE|GEMINI|QWEN)\.md$/;

/**
 * The playbooks in the work tree, with `default` first: playbooks/*.md, and those at other paths
 * that ace has set up. None is parsed, so a broken one is listed too.
 */
export async function findPlaybooks({ root }: Pick<Repository, "root">): Promise<FoundPlaybook[]> {
  const globs = ["**/.gitattributes", `${FOLDER}/*.md`];
  const tracked = findRoot(root) === root ? await trackedFiles(root, globs) : [];
  const attributes = new Map(
    tracked
      .filter(({ path }) => isAttributesFile(path))
      .map(({ path }) => [path, instructionText(root, path) ?? ""] as const)
      .filter(([, text]) => text.includes("merge=ace")),
  );
  const folders = new Set([FOLDER, ...[...attributes.keys()].map(posix.dirname)]);
  const present = [...folders]
    .flatMap((folder) => listIfPresent(join(root, folder)).map((name) => posix.join(folder, name)))
    .filter((path) => isPlaybook(path, attributes))
    .filter((path) => unlessMissing(() => statSync(join(root, path)))?.isFile());
  const sparse = tracked.filter(({ path, isSparse }) => isSparse && isPlaybook(path, attributes));
  return playbooksIn(root, [...present, ...sparse.map(({ path }) => path)]);
}

/** The paths of the playbooks that a commit has. */
export async function playbookPathsAt(repo: Repository, commit: string): Promise<string[]> {
  const paths = (await git(repo, ["ls-tree", "-r", "-z", "--name-only", commit])).split("\0");
  const files = paths.filter((path) => isAttributesFile(path) && !path.includes("\n"));
  const blobs = await readObjects(
    repo,
    files.map((path) => `${commit}:${path}`),
  );
  const texts = blobs.map((blob) => (blob ? textIn(blob.content) : ""));
  const attributes = new Map(files.map((path, at) => [path, texts[at] ?? ""]));
  return paths.filter((path) => isPlaybook(path, attributes));
}

/** In order, and each once, though a link may give one a second name. */
export function playbooksIn(root: string, paths: readonly string[]): FoundPlaybook[] {
  const rank = (path: string): number =>
    path === `${FOLDER}/default.md` ? 0 : namesFor(path).name === path ? 2 : 1;
  const byFile = new Map<string, FoundPlaybook>();
  for (const path of paths.toSorted((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1))) {
    const [{ name }, file] = [namesFor(path), join(root, path)];
    const real = realPath(file);
    if (!byFile.has(real)) byFile.set(real, { name, path, playbook: name === path ? file : name });
  }
  return [...byFile.values()];
}

function isAttributesFile(path: string): boolean {
  return posix.basename(path) === ".gitattributes";
}

/** A file with a block is merged by ace too, but only a playbook has a line for its rejected file. */
function isPlaybook(path: string, attributes: ReadonlyMap<string, string>): boolean {
  const name = posix.basename(path);
  if (isInSharedFolder(path)) return !README.test(name) && !NOT_PLAYBOOK.test(name);
  const text = attributes.get(attributesFileOf(path));
  if (!text?.includes("merge=ace")) return false;
  const lines = text.split("\n").map((line) => line.trim());
  return attributeLines(path).every((line) => lines.includes(line));
}
