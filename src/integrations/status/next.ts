import { join, relative, sep } from "node:path";
import { type HintOptions, hint, hintOptions } from "../../system/hint.js";
import { shellWord } from "../../system/own-paths.js";
import type { BlockState } from "./blocks.js";
import type { PlaybookStatus } from "./playbook.js";
import type { CloneStatus, RepositoryStatus } from "./status.js";

export interface NextCommand {
  /** As it is typed. */
  command: string;
  /** What it does, to follow the command in a sentence. */
  does: string;
}

interface Suggestion extends Pick<HintOptions, "pr"> {
  /** What follows `ace`. */
  words: string;
  does: string;
  /** Whether it is for the whole clone, and needs no -p. */
  forClone?: true;
}

type Rule = (
  playbook: PlaybookStatus,
  clone: CloneStatus,
) => Suggestion | NextCommand | false | null | undefined;

const has = ({ findings }: PlaybookStatus, kind: string): boolean =>
  findings.some((finding) => finding.kind === kind);

function commitBlocks(change: BlockState["uncommitted"]): Rule {
  return ({ blocks, isEdited, path }, { busy, root }) => {
    if (busy || !blocks.some(({ uncommitted }) => uncommitted === change)) return null;
    const files = blocks.flatMap(({ file, uncommitted }) => (uncommitted ? file : []));
    const typed = [...(isEdited ? [path] : []), ...files]
      .map((file) => relative(process.cwd(), join(root, file)).split(sep).join("/"))
      .map((file) => shellWord(file.replace(/^-/, "./-")))
      .join(" ");
    return {
      command: `git add ${typed} && git commit ${typed}`,
      does: isEdited ? "commits the playbook with its block" : "commits the block",
    };
  };
}

/** What blocks other work comes first, then what could be lost, then what waits, then upkeep. */
const RULES: Rule[] = [
  ({ unmerged }) => {
    const paths = unmerged.flatMap(({ status, path }) => (status === "resolved" ? path : []));
    return (
      paths.length > 0 && { words: "resolve", does: `ends the conflict in ${paths.join(", ")}` }
    );
  },
  // Git has merged by line, so most of the markers need no person.
  ({ unmerged }, { mergeDriver }) =>
    !mergeDriver &&
    unmerged.some(({ status }) => status === "conflict") && {
      words: "resolve",
      does: "merges what it can, and names what you must settle by hand",
    },
  (playbook) =>
    has(playbook, "conflict-marker") && {
      words: "check",
      does: "lists the conflict markers. Keep one side at each, by hand",
    },
  ({ exists, problems, findings, blocks }) =>
    exists &&
    (problems.length > 0 ||
      blocks.some(({ state }) => state === "damaged") ||
      findings.some(({ level, kind }) => level === "error" && kind !== "block")) && {
      words: "check",
      does: "says what to mend",
    },
  ({ exists }, { mergeDriver }) =>
    exists && !mergeDriver && { words: "init", does: "registers the merge driver in this clone" },
  ({ unsent }) => unsent !== null && { words: "sync --push", does: "sends what was not pushed" },
  ({ blocks }) =>
    blocks.some(({ state }) => state === "outdated" || state === "conflicted") && {
      words: "check --fix",
      does: "updates the block",
    },
  commitBlocks("changed"),
  ({ branches }) => {
    // A review takes in a base that has moved, so only a pull request must follow it beforehand.
    const due = branches.filter(
      ({ needsSync, unpushed, onRemote, landed, pending }) =>
        unpushed || (needsSync && (onRemote || landed > 0 || pending === 0)),
    );
    // Without --pr, what a reviewer left out of a merged request is committed on the base.
    const pr = due.some(({ wasPushed }) => wasPushed);
    return due.length > 0 && { words: "sync", pr, does: "brings the review branch up to date" };
  },
  ({ review, branches }) =>
    review.lessons + review.votes > 0 && {
      words: "review",
      pr: branches.some(({ wasPushed }) => wasPushed),
      does: "steps through what waits",
    },
  (_, { queue }) =>
    queue.trajectories > 0 && {
      words: "learn --queued",
      does: "learns from what is in the queue",
      forClone: true,
    },
  (_, { queue }) =>
    queue.logs > 0 && {
      words: "hook drain",
      does: "learns from the logs that the hooks noted",
      forClone: true,
    },
  (playbook) =>
    has(playbook, "typed-in-block") && {
      words: "check --fix",
      does: "moves what was typed into the block out of it",
    },
  commitBlocks("new"),
  ({ exists }) => !exists && { words: "setup", does: "makes the playbook, and fills it" },
  // `hook install` would replace the model, the filter and the holdout that were chosen.
  ({ hooks }) => {
    const lacking = hooks.find(({ learns, missing }) => !learns || missing.length > 0);
    const does = lacking?.learns ? "adds the missing hooks" : "lets the hooks learn in this clone";
    return lacking && { words: "setup", does };
  },
  (playbook) =>
    has(playbook, "stale") && { words: "refine", does: "proposes what to do with stale bullets" },
  (playbook) =>
    (has(playbook, "block") || has(playbook, "said-outside-block")) && {
      words: "check",
      does: "says what is amiss with the block",
    },
];

/** The one command that is most worth typing now. Null if nothing needs doing. */
export function nextCommand({ playbooks, clone }: RepositoryStatus): NextCommand | null {
  const [first] = playbooks;
  if (!first) return null;
  if (!clone)
    return first.exists
      ? commandFor(first, { words: "init", does: "makes a Git repository for the playbook" })
      : commandFor(first, { words: "setup", does: "makes a Git repository and a playbook here" });
  for (const rule of RULES)
    for (const playbook of playbooks) {
      const suggestion = rule(playbook, clone);
      if (suggestion)
        return "command" in suggestion ? suggestion : commandFor(playbook, suggestion);
    }
  const isInUse = playbooks.some(({ hooks, blocks }) => hooks.length + blocks.length > 0);
  return isInUse
    ? null
    : commandFor(first, { words: "setup", does: "gives the playbook to your coding agents" });
}

function commandFor(
  playbook: PlaybookStatus,
  { words, does, pr, forClone }: Suggestion,
): NextCommand {
  const quoted = hint(words, forClone ? {} : hintOptions(playbook, { pr }));
  return { command: quoted.slice(1, -1), does };
}
