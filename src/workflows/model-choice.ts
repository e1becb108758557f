import { delimiter, dirname } from "node:path";
import { AceError } from "../errors.js";
import { localPath } from "../git/repository.js";
import { findAgent } from "../model/agent.js";
import { DEFAULT_BASE_URL } from "../model/backends.js";
import type { Store } from "../store/store.js";
import { readIfPresent, writeAtomically } from "../system/files.js";
import { hint, hintOptions } from "../system/hint.js";
import { shortHash } from "../text/hash.js";
import { isObject, parseIfJson } from "../text/json.js";
import { contextOf, type Invocation } from "./context.js";
import { type Flags, NO_MODEL } from "./settings.js";

export type ModelFlags = Pick<Flags, "model" | "modelCommand" | "via" | "timeout">;

/** Who may read one person's sessions. It never travels with a clone. */
export interface ModelChoice extends ModelFlags {
  /** Where the program for `via` was, in case the hooks run with a shorter PATH. */
  viaFolder?: string;
  baseUrl?: string;
  redactCommand?: string;
}

export interface DescribedChoice {
  chosen: ModelChoice;
  /** Who will see the logs. Null stands for rules. */
  description: string | null;
}

export function namesModel(flags: Flags): boolean {
  const { model, modelCommand, via, reflectorModel, curatorModel } = flags;
  return [model, modelCommand, via, reflectorModel, curatorModel].some(Boolean);
}

/** Only a model that was named here. The config arrives with a clone, so it chooses none. */
export async function chooseModel(
  store: Pick<Store, "root" | "config" | "warn">,
  options: ModelFlags & Pick<Invocation, "env">,
): Promise<DescribedChoice> {
  const { modelCommand, via, timeout, env } = options;
  const describe = async (flags: ModelFlags): Promise<string | null> => {
    const { modelFor } = contextOf(store, { flags, cwd: store.root, env });
    return (await modelFor("reflector"))?.description ?? null;
  };
  if (via && via !== NO_MODEL && options.model !== NO_MODEL) {
    const flags = { via, model: options.model, modelCommand, timeout };
    const description = await describe(flags);
    return { chosen: { ...flags, viaFolder: dirname(findAgent(via, env)) }, description };
  }
  const model = options.model ?? (modelCommand ? undefined : env.ACE_MODEL || NO_MODEL);
  if (model === NO_MODEL && !modelCommand) return { chosen: { model }, description: null };
  const baseUrl = env.OPENAI_BASE_URL || (env.OPENAI_API_KEY && DEFAULT_BASE_URL);
  const chosen = { model, modelCommand, timeout, baseUrl: (model && baseUrl) || undefined };
  if (model && !env.OPENAI_API_KEY && !env.OPENAI_BASE_URL)
    return {
      chosen,
      description: `${model}, with the OPENAI_API_KEY and OPENAI_BASE_URL that the agent runs with`,
    };
  return { chosen, description: await describe(chosen) };
}

/** What reaches the model that was chosen, and no other host. `again` is the command that chose it. */
export function invocationFor(
  { model, modelCommand, via, timeout, baseUrl, viaFolder }: ModelChoice,
  env: NodeJS.ProcessEnv,
  again: string,
): Pick<Invocation, "flags" | "env"> {
  if (baseUrl && env.OPENAI_BASE_URL && env.OPENAI_BASE_URL !== baseUrl)
    throw new AceError(
      "usage",
      `OPENAI_BASE_URL has changed. Run ${again} again, to say where logs may go.`,
    );
  const server = baseUrl && baseUrl !== DEFAULT_BASE_URL ? baseUrl : env.OPENAI_BASE_URL;
  const PATH = [env.PATH, viaFolder].filter(Boolean).join(delimiter) || undefined;
  return {
    flags: { model, modelCommand, via, timeout },
    env: { ...env, PATH, OPENAI_BASE_URL: server },
  };
}

interface StoredChoice extends ModelChoice {
  /** ACE_MODEL as it was when the person chose. They chose against it, unless they have changed it. */
  aceModel?: string;
}

function choicePath({ repo, path }: Store): string {
  return localPath(repo, "setup", `model-${shortHash(path)}.json`);
}

export function storeChoice(store: Store, choice: ModelChoice, env: NodeJS.ProcessEnv): void {
  const stored: StoredChoice = { ...choice, aceModel: env.ACE_MODEL };
  writeAtomically(choicePath(store), JSON.stringify(stored), { mode: 0o600 });
}

/** What `ace setup` stored in this clone, if anything. */
export function storedChoice(store: Store): StoredChoice | undefined {
  const bytes = readIfPresent(choicePath(store));
  const stored = bytes ? parseIfJson(bytes.toString()) : undefined;
  if (isObject(stored)) return stored as StoredChoice;
  if (bytes)
    store.warn(
      `${choicePath(store)} is damaged. Run ${hint("setup", hintOptions(store))} to choose a model.`,
    );
  return undefined;
}

/** For the user's own sessions: the stored choice fills in what the command does not name. */
export function withStoredChoice<Request extends Invocation & { redactCommand?: string }>(
  store: Store,
  request: Request,
): Request {
  const stored = storedChoice(store);
  if (!stored) return request;
  const { flags, env, redactCommand = stored.redactCommand } = request;
  const isOverridden = namesModel(flags) || (env.ACE_MODEL && env.ACE_MODEL !== stored.aceModel);
  if (isOverridden) return { ...request, redactCommand };
  const chosen = invocationFor(stored, env, hint("setup", hintOptions(store)));
  return { ...request, redactCommand, env: chosen.env, flags: { ...chosen.flags, ...flags } };
}
