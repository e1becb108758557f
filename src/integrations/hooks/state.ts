import { rmSync } from "node:fs";
import type { GitFolders } from "../../git/folders.js";
import { localPath, type Repository } from "../../git/repository.js";
import { Queue } from "../../store/queue.js";
import { readIfPresent, writeAtomically } from "../../system/files.js";
import { shortHash } from "../../text/hash.js";
import { parseIfJson } from "../../text/json.js";
import type { ModelChoice } from "../../workflows/model-choice.js";

/** A log that an agent has finished. Only its path is kept, as there is no time to redact it. */
export interface Arrival {
  transcript: string;
  /** From the repository's root. */
  playbook: string;
  agent: string;
  /** The agent's id for the session. */
  session?: string;
  /** While the session may go on: the time before which a background run leaves the log alone. */
  notBefore?: string;
  /** Tells this arrival from a later one of the same log. */
  at: string;
  tries: number;
}

export function inboxOf(repo: Repository): Queue<Arrival> {
  return new Queue(repo, "inbox");
}

export function isDue({ notBefore }: Arrival): boolean {
  return !notBefore || Date.parse(notBefore) <= Date.now();
}

/**
 * What one person chose for one agent's hooks, and by its presence that they may learn at all. It
 * never travels with a clone.
 */
export interface HookModel extends ModelChoice {
  /** The share of sessions from which each bullet is withheld. */
  holdout?: number;
}

interface Notes {
  [model: `model-${string}`]: HookModel;
  /** A session that began with `/clear`, and has not been given the playbook. */
  [session: `cleared-${string}`]: { at: string };
  "subfolder-settings": string[];
  "last-error": { at: string; message: string };
  "last-run": { at: string; summary: string };
}

export function modelNote(agent: string, playbookPath: string): `model-${string}` {
  return `model-${shortHash(agent, playbookPath)}`;
}

/** Null stands for rules. */
export function modelName({ model, modelCommand, via }: HookModel): string | null {
  if (via) return model ? `${via} (${model})` : via;
  return modelCommand ? "a command" : model && model !== "none" ? model : null;
}

/** Undefined in a clone whose owner has not run `install`, where the hooks learn nothing. */
export function hookModel(
  repo: GitFolders,
  agent: string,
  playbookPath: string,
): HookModel | undefined {
  return readNote(repo, modelNote(agent, playbookPath));
}

export function readNote<Name extends keyof Notes>(
  repo: GitFolders,
  name: Name,
): Notes[Name] | undefined {
  const bytes = readIfPresent(localPath(repo, "hooks", `${name}.json`));
  return bytes ? (parseIfJson(bytes.toString()) as Notes[Name] | undefined) : undefined;
}

export function writeNote<Name extends keyof Notes>(
  repo: Repository,
  name: Name,
  note: Notes[Name],
): void {
  writeAtomically(localPath(repo, "hooks", `${name}.json`), JSON.stringify(note), { mode: 0o600 });
}

export function removeNote(repo: Repository, name: keyof Notes): void {
  rmSync(localPath(repo, "hooks", `${name}.json`), { force: true });
}

export function noteError(repo: Repository, message: string): void {
  writeNote(repo, "last-error", { at: new Date().toISOString(), message });
}
