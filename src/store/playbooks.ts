import { statSync } from "node:fs";
import { join, posix } from "node:path";
import { git, type Repository } from "../git/repository.js";
import { LIMITS } from "../limits.js";
import { listIfPresent, readIfPresent, realPath, unlessMissing } from "../system/files.js";
import { textIn } from "../text/encoding.js";
import { namesFor } from "./location.js";
import { attributeLines } from "./setup-files.js";

export interface FoundPlaybook {
  /** What trailers call it: `default` for playbooks/default.md, and otherwise its path. */
  name: string;
  /** From the root, with forward slashes. */
  path: string;
  /** What `openStore` and `locatePlaybook` take for it, from any folder of the repository. */
  playbook: string;
}

const FOLDER = "playbooks";
const NOT_PLAYBOOKS = /^(?:\..*|.*\.rejected|readme(?:\..*)?|AGENTS|CLAUDE|GEMINI|QWEN)\.md$/;

/**
 * The playbooks in the work tree, with `default` first: playbooks/*.md, and those at other paths
 * that ace has set up. None is parsed, so a broken one is listed too.
 */
export async function findPlaybooks(repo: Pick<Repository, "root">): Promise<FoundPlaybook[]> {
  const { root } = repo;
  const listing = await git(repo, ["ls-files", "-z", "--", ":(glob)**/.gitattributes"], {
    env: { GIT_LITERAL_PATHSPECS: "0" },
  });
  const attributes = new Map(
    listing.split("\0").flatMap((path) => {
      const text = path && plainText(join(root, path));
      return text?.includes("merge=ace") ? [[posix.dirname(path), text] as const] : [];
    }),
  );
  const paths = [...new Set([FOLDER, ...attributes.keys()])]
    .filter((folder) => unlessMissing(() => statSync(join(root, folder)))?.isDirectory())
    .flatMap((folder) => listIfPresent(join(root, folder)).map((name) => posix.join(folder, name)))
    .filter((path) => isPlaybook(path, attributes.get(posix.dirname(path))))
    .filter((path) => unlessMissing(() => statSync(join(root, path)))?.isFile());
  return playbooksNamed(root, paths);
}

function plainText(file: string): string | undefined {
  const stats = unlessMissing(() => statSync(file));
  const bytes = stats?.isFile() && stats.size <= LIMITS.playbookBytes && readIfPresent(file);
  return bytes ? textIn(bytes) : undefined;
}

/** A file with a block is merged by ace too, but only a playbook has a line for its rejected file. */
function isPlaybook(path: string, attributes = ""): boolean {
  const name = posix.basename(path);
  if (posix.dirname(path) === FOLDER && name.endsWith(".md"))
    return !NOT_PLAYBOOKS.test(name.replace(/^readme/i, "readme"));
  const lines = attributes.split("\n").map((line) => line.trim());
  return attributeLines(path).every((line) => lines.includes(line));
}

/** In order, and each once, though a link may give one a second name. */
export function playbooksNamed(root: string, paths: readonly string[]): FoundPlaybook[] {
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
