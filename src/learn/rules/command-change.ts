import { doSameJob, WRAPPER } from "./safe-words.js";
import { isFlag, programOf, type ShellCommand } from "./shell.js";

export interface CommandChange {
  before: ShellCommand;
  after: ShellCommand;
  added: string[];
  removed: string[];
}

export function changeOf(before: ShellCommand, after: ShellCommand): CommandChange {
  const [old, now] = [before, after].map(({ env, words }) => [...env, ...words]) as [
    string[],
    string[],
  ];
  const without = (words: string[], others: Set<string>): string[] =>
    words.filter((word) => !others.has(word));
  return { before, after, added: without(now, new Set(old)), removed: without(old, new Set(now)) };
}

/** The agent asked the program what it offers, which is no attempt at the job. */
export function isEnquiry({ added, removed }: CommandChange): boolean {
  if (added.length === 0) return !removed.some(isFlag);
  return added.every((word) => /^(?:--help|-h|help|--list|--version)$/.test(word));
}

/** The words that start the same program in another way. Undefined if `after` is another job. */
export function launcherOf(before: ShellCommand, after: ShellCommand): string[] | undefined {
  const [old, now] = [programOf(before), programOf(after)];
  const [first = ""] = after.words;
  if (before.words[0] === first) return [];
  // The same program in another folder is a guessed path, unless it was first looked for on PATH.
  if (old === now)
    return before.words[0]?.includes("/") || /^\/(?:tmp|dev)/.test(first) ? undefined : [first];
  const at = after.words.slice(0, 5).findIndex((word) => word === before.words[0] || word === old);
  const wrapper = after.words.slice(0, Math.max(0, at));
  if (WRAPPER.test(wrapper.join(" "))) return wrapper;
  if (old === `${now}-${after.words[1]}`) return after.words.slice(0, 2);
  return doSameJob(old, now) ? [first] : undefined;
}
