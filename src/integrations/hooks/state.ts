import { localPath, type Repository } from "../../git/repository.js";
import { Queue } from "../../store/queue.js";
import { readIfPresent, writeAtomically } from "../../system/files.js";
import { shortHash } from "../../text/hash.js";
import { parseIfJson } from "../../text/json.js";
import type { Flags } from "../../workflows/settings.js";

/** A log that an agent has finished. Only its path is kept, as there is no time to redact it. */
export interface Arrival {
  transcript: string;
  /** From the repository's root. */
  playbook: string;
  agent: string;
  /** Tells this arrival from a later one of the same log. */
  at: string;
  tries: number;
}

export function inboxOf(repo: Repository): Queue<Arrival> {
  return new Queue(repo, "inbox");
}

/** The model that one person chose for one agent's hooks. It never travels with a clone. */
export interface HookModel extends Pick<Flags, "model" | "modelCommand" | "timeout"> {
  baseUrl?: string;
}

interface Notes {
  [model: `model-${string}`]: HookModel;
  "last-error": { at: string; message: string };
  "last-run": { at: string; summary: string };
}

export function modelNote(agent: string, playbookPath: string): `model-${string}` {
  return `model-${shortHash(agent, playbookPath)}`;
}

/** What `install` said stands. Only where it was never run can the environment name a model. */
export function hookModel(
  repo: Repository,
  agent: string,
  playbookPath: string,
  env: NodeJS.ProcessEnv,
): HookModel {
  return readNote(repo, modelNote(agent, playbookPath)) ?? { model: env.ACE_MODEL || "none" };
}

export function readNote<Name extends keyof Notes>(
  repo: Repository,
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

export function noteError(repo: Repository, message: string): void {
  writeNote(repo, "last-error", { at: new Date().toISOString(), message });
}
