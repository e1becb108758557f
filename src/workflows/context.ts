import type { RoleModels } from "../learn/roles.js";
import { Models } from "../model/backends.js";
import type { Model } from "../model/model.js";
import type { Store } from "../store/store.js";
import { type Flags, NO_MODEL, type Role, resolveSettings, type Settings } from "./settings.js";

/** What every workflow that may call a model is given. */
export interface Invocation {
  flags: Flags;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface Context extends Invocation {
  warn(message: string): void;
  settings: Settings;
  models: Models;
  /** Null when rules play this role. */
  modelFor(role: Role): Promise<Model | null>;
}

/** Who will see the logs, in words for the user. Null stands for rules. */
export type RoleNames = Record<keyof RoleModels, string | null>;

export function contextOf(
  { config, warn }: Pick<Store, "config" | "warn">,
  { flags, cwd, env }: Invocation,
): Context {
  const settings = resolveSettings(config, flags, env);
  const named = [config.model, config.reflectorModel, config.curatorModel, config.generatorModel];
  const hasModel = env.OPENAI_API_KEY || env.OPENAI_BASE_URL || flags.model || flags.modelCommand;
  if (!hasModel && named.some((name) => name && name !== NO_MODEL))
    warn(
      "ace.config.json names a model, but neither OPENAI_API_KEY nor OPENAI_BASE_URL is set. It is not used.",
    );
  const { modelSeconds: seconds, sampling, replyTokens } = settings;
  const models = new Models({ cwd, env, seconds, sampling, replyTokens, warn });
  const modelFor = async (role: Role): Promise<Model | null> => {
    const spec = settings.models[role];
    return spec && models.open(spec);
  };
  return { flags, cwd, env, warn, settings, models, modelFor };
}

/** A server or a program learns many times in one environment. */
const warned = new WeakSet<NodeJS.ProcessEnv>();

/** Whoever has set a key may expect a model, and should know why there is none. */
export function warnOfUnusedKey({ env, settings, warn }: Context): void {
  if (!env.OPENAI_API_KEY || settings.isModelChosen || warned.has(env)) return;
  warned.add(env);
  warn(
    "OPENAI_API_KEY is set, but no model is named, so none is used. Name one with --model or ACE_MODEL.",
  );
}

export async function openRoleModels(context: Context): Promise<RoleModels> {
  const { modelFor } = context;
  warnOfUnusedKey(context);
  return { reflector: await modelFor("reflector"), curator: await modelFor("curator") };
}

export function roleNames({ reflector, curator }: RoleModels): RoleNames {
  return { reflector: reflector?.description ?? null, curator: curator?.description ?? null };
}
