import { choice, flag, numberFrom, text, wholeNumber } from "./command.js";

export const MODEL = {
  model: text("The model, or `none` for rules (default: $ACE_MODEL)"),
  "model-command": text("A command that reads a prompt and prints the reply"),
  via: choice(["claude", "codex", "none"], "Use the coding agent that you are logged in to"),
  concurrency: wholeNumber("Model calls at once (default: 16, or 4 with --via)", 256),
  timeout: wholeNumber("Seconds to wait for one reply (default: 120, or 300 with --via)", 86_400),
  temperature: numberFrom("For sampling (default: the server's)", { least: 0, most: 2 }),
  seed: numberFrom("For sampling, so that a run can be repeated", { least: 0, whole: true }),
} as const;

export const ROLE_OPTIONS = {
  "reflector-model": text("The model that reads the logs, or `none`"),
  "curator-model": text("The model that fits lessons into the playbook, or `none`"),
  context: choice(["relevant", "full"], "How much of the playbook the Reflector sees"),
} as const;

export const CALL_LIMITS = {
  "max-calls": wholeNumber("Stop after this many model calls"),
  "max-tokens": wholeNumber("Stop once models have used this many tokens"),
} as const;

export const SAFETY = {
  "redact-command": text("A filter that each trajectory goes through, as JSON"),
  evidence: choice(["quote", "none"], "`none` keeps quotes out of commits"),
  "trusted-user": flag("Learn from the user's words, whatever kind of log it is"),
  "untrusted-user": flag("Hold lessons that rest on the user's words, in coding sessions too"),
} as const;

export const EMBEDDING_MODEL = text("A model that finds refine more candidates, by meaning");

export const BRANCH = {
  onto: text("The branch that the review branch starts from"),
  pr: flag("Push the review branch, and open or update its pull request"),
} as const;

/** For a person's own change, which is otherwise committed on the current branch. */
export const CHANGE = {
  review: flag("Commit on ace/learn/<playbook>, for a person to review"),
  ...BRANCH,
  pr: flag("As --review, and then push it and open or update its pull request"),
} as const;

/** The tags and globs that were given. Empty text gives none, and so does `--no-tag` or `--no-paths`. */
export function listsIn({ tag, paths }: { tag?: string[]; paths?: string[] }): {
  tags?: string[];
  paths?: string[];
} {
  const words = tag?.filter(Boolean).flatMap((tags) => tags.split(",").map((each) => each.trim()));
  return { tags: words?.filter(Boolean), paths: paths?.filter(Boolean) };
}

export const BUDGET = wholeNumber("Tokens that the rendered playbook should fit in");

export const WHY = { ...text("The reason, kept with the rejection"), alias: ["m", "why"] } as const;
