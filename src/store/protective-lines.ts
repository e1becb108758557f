import { posix } from "node:path";
import { namesFor } from "./location.js";

/** One line covers all the playbooks in playbooks/. */
export function isInSharedFolder(path: string): boolean {
  return posix.dirname(path) === "playbooks" && path.endsWith(".md");
}

/** A space cannot be escaped in .gitattributes, but `?` matches it. */
export function literal(text: string): string {
  return `/${text.replace(/[\\*?[\]!#]/g, "\\$&").replace(/\s/g, "?")}`;
}

export function attributesFileOf(path: string): string {
  return posix.join(posix.dirname(path), ".gitattributes");
}

/** What the .gitattributes beside a playbook needs. */
export function attributeLines(path: string): string[] {
  const own = [path, namesFor(path).rejectedPath].map((each) => literal(posix.basename(each)));
  return (isInSharedFolder(path) ? ["*.md"] : own).map((pattern) => `${pattern} merge=ace`);
}

/** What .prettierignore needs. */
export function prettierLines(path: string): string[] {
  return isInSharedFolder(path) ? ["playbooks/"] : [path, namesFor(path).rejectedPath].map(literal);
}
