import type { Config } from "../config/schema.js";
import type { RoleModels } from "../learn/roles.js";
import { Models } from "../model/backends.js";
import type { Model } from "../model/model.js";
import type { Store } from "../store/store.js";
import type { CallLimit } from "./call-limit.js";
import { type Flags, NO_MODEL, type Role, resolveSettings, type Settings } from "./settings.js";

/** What every workflow that may call a model is given. */
export interface Invocation {
  flags: Flags;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Every call of a model that `modelFor` gives goes through it. */
  callLimit?: CallLimit;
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
  invocation: Invocation,
): Context {
  const { flags, cwd, env, callLimit } = invocation;
  const settings = resolveSettings(config, flags, env);
  warnOfUnusedConfig(config, invocation, warn);
  const { modelSeconds: seconds, concurrency, sampling, replyTokens } = settings;
  const givenUp = callLimit?.givenUp ?? new Map();
  const models = new Models({
    cwd,
    env,
    seconds,
    concurrency,
    sampling,
    replyTokens,
    givenUp,
    warn,
  });
  const modelFor = async (role: Role): Promise<Model | null> => {
    const spec = settings.models[role];
    const model = spec && (await models.open(spec));
    return model && callLimit
      ? callLimit.guard(model, role, settings.models.curator !== null)
      : model;
  };
  return { flags, cwd, env, callLimit, warn, settings, models, modelFor };
}

/** A server or a program learns many times in one environment. */
const warned = new WeakSet<NodeJS.ProcessEnv>();

function warnOfUnusedConfig(
  config: Config,
  { flags, env }: Invocation,
  warn: Context["warn"],
): void {
  const named = [config.model, config.reflectorModel, config.curatorModel, config.generatorModel];
  const isOverridden = flags.model || flags.modelCommand || (flags.via && flags.via !== NO_MODEL);
  if (isOverridden || !named.some((name) => name && name !== NO_MODEL)) return;
  if (flags.sessions) {
    if (env.ACE_MODEL || (flags.reflectorModel && flags.curatorModel) || warned.has(env)) return;
    warned.add(env);
    warn(
      "ace.config.json names a model, but it comes with a clone, so --sessions does not use it. Name one with --via, --model or ACE_MODEL.",
    );
  } else if (!env.OPENAI_API_KEY && !env.OPENAI_BASE_URL)
    warn(
      "ace.config.json names a model, but neither OPENAI_API_KEY nor OPENAI_BASE_URL is set. It is not used.",
    );
}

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
