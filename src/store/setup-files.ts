import { posix } from "node:path";
import { readFilesAt } from "../git/read-objects.js";
import { defused } from "../text/defuse.js";
import { withLines } from "./beside.js";
import { namesFor } from "./location.js";
import type { Store } from "./store.js";

/** One line covers all the playbooks in playbooks/. */
function isInSharedFolder(path: string): boolean {
  return posix.dirname(path) === "playbooks" && path.endsWith(".md");
}

/** A space cannot be escaped in .gitattributes, but `?` matches it. */
function literal(text: string): string {
  return `/${text.replace(/[\\*?[\]!#]/g, "\\$&").replace(/\s/g, "?")}`;
}

/** What the .gitattributes beside a playbook needs. */
export function attributeLines(path: string): string[] {
  const own = [path, namesFor(path).rejectedPath].map((each) => literal(posix.basename(each)));
  return (isInSharedFolder(path) ? ["*.md"] : own).map((pattern) => `${pattern} merge=ace`);
}

/** For each file that protects the playbook, the lines that it needs. */
function protectiveLines({ path, rejectedPath }: Store): Map<string, string[]> {
  return new Map([
    [posix.join(posix.dirname(path), ".gitattributes"), attributeLines(path)],
    [
      ".prettierignore",
      isInSharedFolder(path) ? ["playbooks/"] : [path, rejectedPath].map(literal),
    ],
  ]);
}

/** Every file that ace writes for this playbook. */
export function ownFiles(store: Store): string[] {
  return [store.path, store.rejectedPath, ...protectiveLines(store).keys()];
}

/** What a commit lacks of the playbook and the lines that protect it. */
export async function missingFiles(
  store: Store,
  tip: string | null,
  firstVersion: () => Promise<Buffer>,
): Promise<Map<string, Buffer>> {
  const lines = protectiveLines(store);
  const [playbook, ...others] = await readFilesAt(store.repo, tip, [store.path, ...lines.keys()]);
  const files = new Map<string, Buffer>();
  if (!playbook) files.set(store.path, await firstVersion());
  [...lines].forEach(([path, wanted], at) => {
    const content = withLines(others[at] ?? null, wanted, path);
    if (content !== others[at]) files.set(path, content);
  });
  return files;
}

export function setupMessage({ path }: Store): string {
  return `Set up the playbook ${defused(path)}

Git merges it by bullet. Prettier skips it, because it would rewrite
the bullets' text.
`;
}
