import { relative, sep } from "node:path";
import { shellWord } from "./own-paths.js";

/** The options that a suggested command must repeat. A command's own arguments fit this. */
export interface HintOptions {
  /** As `-p` takes it. */
  playbook?: string;
  review?: boolean;
  onto?: string;
  pr?: boolean;
  push?: boolean;
}

const TAKES_REVIEW = /^(add|edit|vote|import|revert|learn)\b/;
const TAKES_PR = /^(add|edit|vote|import|revert|learn|refine|review|sync)\b/;

/**
 * A command to type next, in backticks, such as `ace revert mis-1 --pr -p api`. Pasted, it acts on
 * the same playbook, and proposes what this command would have proposed.
 */
export function hint(words: string, options: HintOptions = {}): string {
  const { playbook, review, onto, pr, push } = options;
  const parts = ["ace", words];
  if (!/ --(pr|push|review)\b/.test(words)) {
    if (pr && TAKES_PR.test(words)) parts.push("--pr");
    else if ((review || onto) && TAKES_REVIEW.test(words)) parts.push("--review");
    if (push && !pr && words.startsWith("learn")) parts.push("--push");
  }
  if (playbook) parts.push("-p", shellWord(playbook.replace(/^-/, "./-")));
  return `\`${parts.join(" ")}\``;
}

/** For code that has the playbook's location, and not the words that named it. */
export function hintOptions(
  { name, file }: { name: string; file: string },
  { review, onto, pr }: HintOptions = {},
): HintOptions {
  if (name === "default") return { review, onto, pr };
  // A playbook outside playbooks/ is named by its path from the root, but -p reads one from here.
  const isPath = /[./]/.test(name) || !file.endsWith(".md");
  const path = relative(process.cwd(), file).split(sep).join("/");
  return { playbook: isPath ? (/[./]/.test(path) ? path : `./${path}`) : name, review, onto, pr };
}
