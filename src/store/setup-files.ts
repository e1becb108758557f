import { readFilesAt } from "../git/read-objects.js";
import { defused } from "../text/defuse.js";
import { withLines } from "./beside.js";
import { tellIfNew } from "./new-playbook.js";
import { usesPrettier } from "./prettier.js";
import { attributeLines, attributesFileOf, prettierLines } from "./protective-lines.js";
import type { Store } from "./store.js";

const PRETTIER_IGNORE = ".prettierignore";

/** Every file that ace may write for this playbook, or that an earlier release did. */
export function ownFiles({ path, rejectedPath }: Store): string[] {
  return [path, rejectedPath, attributesFileOf(path), PRETTIER_IGNORE];
}

/** What a commit lacks of the playbook and the lines that protect it. */
export async function missingFiles(
  store: Store,
  tip: string | null,
  firstVersion: () => Promise<Buffer>,
): Promise<Map<string, Buffer>> {
  const { repo, root, path } = store;
  const paths = [path, attributesFileOf(path), PRETTIER_IGNORE];
  const [playbook, attributes = null, ignored = null] = await readFilesAt(repo, tip, paths);
  const files = new Map<string, Buffer>();
  const complete = (file: string, before: Buffer | null, lines: string[]): void => {
    const content = withLines(before, lines, file);
    if (content !== before) files.set(file, content);
  };
  if (!playbook) {
    files.set(path, await firstVersion());
    await tellIfNew(store);
  }
  complete(attributesFileOf(path), attributes, attributeLines(path));
  if (ignored || (await usesPrettier(root, path)))
    complete(PRETTIER_IGNORE, ignored, prettierLines(path));
  return files;
}

/** For a commit of these files. */
export function setupMessage({ path }: Store, files: readonly string[]): string {
  const name = defused(path);
  const [merges, skips] = [attributesFileOf(path), PRETTIER_IGNORE].map((each) =>
    files.includes(each),
  );
  const subject = files.includes(path)
    ? `Set up the playbook ${name}`
    : merges
      ? `Have Git merge ${name} by bullet`
      : `Have Prettier skip ${name}`;
  const reasons = [
    merges && "Git merges it by bullet, because a merge by line would often conflict.",
    skips && "Prettier skips it, because it would rewrite the bullets' text.",
  ].filter(Boolean);
  return reasons.length > 0 ? `${subject}\n\n${reasons.join("\n")}\n` : `${subject}\n`;
}
