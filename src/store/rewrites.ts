import { git, type Repository } from "../git/repository.js";

export interface ReflogMove {
  from: string;
  to: string;
}

/** A commit that took the place of others, as this clone's reflog tells it. */
export interface Rewrite extends ReflogMove {
  kind: "amend" | "commit" | "rebase";
  /** The resets that came just before it, newest first. The reflog does not say which were hard. */
  resets: ReflogMove[];
}

const LATEST_ENTRIES = 1000;
/** What a reset left staged may go into one of the next few commits. */
const COMMITS_AFTER_RESET = 3;

/** Newest first. HEAD's reflog outlasts a deleted branch, and a branch's has a rebase as one step. */
export async function readRewrites(repo: Repository): Promise<Rewrite[]> {
  const listing = await git(repo, [
    "log",
    "--no-show-signature",
    "--walk-reflogs",
    `--max-count=${LATEST_ENTRIES}`,
    "--format=%H %gD %gs",
    "--ignore-missing",
    "HEAD",
    "--branches",
    "--",
  ]);
  const tips = new Map<string, string>();
  const pending = new Map<string, { resets: ReflogMove[]; commits: number }>();
  const found = new Map<string, Rewrite>();
  const entries = [...listing.matchAll(/^(\w+) (\S+)@\{\d+\} (.*)$/gm)];
  for (const [, to = "", ref = "", action = ""] of entries.toReversed()) {
    const from = tips.get(ref);
    tips.set(ref, to);
    if (!from || from === to) continue;
    const { resets = [], commits = 0 } = pending.get(ref) ?? {};
    pending.delete(ref);
    if (action.startsWith("reset:")) {
      pending.set(ref, { resets: [{ from, to }, ...(commits > 0 ? [] : resets)], commits: 0 });
      continue;
    }
    const kind = kindOf(action);
    if (!kind || (kind === "commit" && resets.length === 0)) continue;
    found.set(`${from} ${to}`, { kind, from, to, resets: kind === "rebase" ? [] : resets });
    if (kind !== "rebase" && commits + 1 < COMMITS_AFTER_RESET)
      pending.set(ref, { resets, commits: commits + 1 });
  }
  return [...found.values()].toReversed();
}

function kindOf(action: string): Rewrite["kind"] | undefined {
  if (action.startsWith("commit (amend):")) return "amend";
  if (action.startsWith("commit:")) return "commit";
  return /finish.*: .* onto /.test(action) ? "rebase" : undefined;
}
