import { DEFAULTS } from "../config/defaults.js";
import type { Config } from "../config/schema.js";
import { AceError } from "../errors.js";
import type { ViaAgent } from "../model/agents.js";
import type { ModelSpec } from "../model/backends.js";
import type { ModelFunction } from "../model/function.js";
import type { Sampling } from "../model/model.js";
import { DEFAULT_MARGIN } from "../playbook/bullet.js";

export const NO_MODEL = "none";
// A coding agent starts slowly, thinks by default, and retries within the one call.
const VIA_SECONDS = 300;

/** What a person or a program asked for. The queue stores these, so none may be renamed. */
export interface Flags extends Sampling {
  /** For every role. `none` means rules. */
  model?: string;
  reflectorModel?: string;
  curatorModel?: string;
  generatorModel?: string;
  embeddingModel?: string;
  modelCommand?: string;
  modelFunction?: ModelFunction;
  /** The coding agent that answers. Models are then its models. `none` overrides the queue's. */
  via?: ViaAgent | typeof NO_MODEL;
  /** Seconds to wait for one reply. */
  timeout?: number;
  concurrency?: number;
  rounds?: number;
  context?: "relevant" | "full";
  evidence?: "quote" | "none";
  untrustedUser?: boolean;
  margin?: number;
  budget?: number;
  again?: boolean;
  /** The logs are the user's own sessions, which are private. */
  sessions?: boolean;
  /** Show the model digests of many runs, and not each run alone. */
  together?: boolean;
  /** Commit on the review branch, which starts from `onto` or the default branch. */
  review?: boolean;
  onto?: string;
  /** As `review`, and then push it and open a pull request. */
  pr?: boolean;
  /** Commit on the remote's branch or, with `review`, push the review branch. */
  push?: boolean;
}

const FLAG_NAMES = [
  ...["model", "reflectorModel", "curatorModel", "generatorModel", "embeddingModel"],
  ...["modelCommand", "modelFunction", "via", "timeout", "concurrency", "temperature", "seed"],
  ...["rounds", "context", "evidence", "untrustedUser", "margin", "budget"],
  ...["again", "sessions", "together", "review", "onto", "pr", "push"],
];

/** The flags that are set among a command's arguments, and nothing else. */
export function flagsIn(args: Flags & { trustedUser?: boolean }): Flags {
  if (args.trustedUser && args.untrustedUser)
    throw new AceError("usage", "Give --trusted-user or --untrusted-user, not both.");
  const untrustedUser = args.trustedUser ? false : args.untrustedUser;
  const review = args.pr || args.onto || args.sessions ? true : args.review || undefined;
  return Object.fromEntries(
    Object.entries({ ...args, review, untrustedUser }).filter(
      ([name, value]) => value !== undefined && FLAG_NAMES.includes(name),
    ),
  );
}

export type Role = "reflector" | "curator" | "generator";
export type Settings = ReturnType<typeof resolveSettings>;

/** The one place where a flag comes before the environment, the config and the default. */
export function resolveSettings(config: Config, flags: Flags = {}, env: NodeJS.ProcessEnv = {}) {
  if (flags.model && flags.modelCommand)
    throw new AceError("usage", "Give --model or --model-command, not both.");
  const via = flags.via === NO_MODEL ? undefined : flags.via;
  if (via && (flags.modelCommand || flags.modelFunction)) {
    const other = flags.modelCommand ? "--model-command" : "a model function";
    throw new AceError("usage", `Give --via or ${other}, not both.`);
  }
  // A config comes with a clone, so it alone must never cause logs to be sent anywhere.
  const hasServer = env.OPENAI_API_KEY || env.OPENAI_BASE_URL;
  const configured = hasServer && !flags.sessions && !via ? config : {};
  const choices = [
    ...[flags.model, flags.reflectorModel, flags.curatorModel, env.ACE_MODEL],
    ...[flags.modelCommand, flags.modelFunction, via],
    ...[configured.model, configured.reflectorModel, configured.curatorModel],
  ];
  const modelFor = (role: Role): ModelSpec | null => {
    const own = flags[`${role}Model`];
    if (via) {
      // ACE_MODEL names a server's model, which the agent would not know.
      const model = own || flags.model;
      return model === NO_MODEL ? null : { backend: "agent", which: { agent: via, model } };
    }
    if (!own && flags.modelFunction) return { backend: "function", which: flags.modelFunction };
    if (!own && flags.modelCommand) return { backend: "command", which: flags.modelCommand };
    // A key in the environment is there for other programs too, so it chooses no model.
    const name =
      own ||
      flags.model ||
      env.ACE_MODEL ||
      configured[`${role}Model`] ||
      configured.model ||
      NO_MODEL;
    return name === NO_MODEL ? null : { backend: "chat", which: name };
  };
  const budget = flags.budget ?? config.budget;
  const concurrency = config.concurrency ?? DEFAULTS.concurrency;
  return {
    /** Null stands for rules. */
    models: {
      reflector: modelFor("reflector"),
      curator: modelFor("curator"),
      generator: modelFor("generator"),
    },
    /** Whether anything names a model for learning, or `none`. */
    isModelChosen: choices.some(Boolean),
    embeddingModel: flags.embeddingModel ?? configured.embeddingModel,
    sampling: { temperature: flags.temperature, seed: flags.seed },
    replyTokens: config.replyTokens,
    modelSeconds: flags.timeout ?? (via ? VIA_SECONDS : DEFAULTS.modelSeconds),
    programSeconds: flags.timeout ?? DEFAULTS.programSeconds,
    concurrency:
      flags.concurrency ?? (via ? Math.min(concurrency, DEFAULTS.agentConcurrency) : concurrency),
    agentConcurrency: flags.concurrency ?? DEFAULTS.agentConcurrency,
    rounds: flags.rounds ?? config.rounds ?? DEFAULTS.rounds,
    context:
      flags.context === "full" ? flags.context : (config.contextBullets ?? DEFAULTS.contextBullets),
    trajectoryChars: config.trajectoryChars ?? DEFAULTS.trajectoryChars,
    keepEvidence: (flags.evidence ?? config.evidence) !== "none",
    /** Undefined leaves it to each log's format. */
    untrustedUser: flags.untrustedUser ?? config.untrustedUser,
    redactPatterns: config.redact ?? [],
    sections: config.sections,
    forReview: flags.review ?? false,
    together: flags.together ?? flags.sessions ?? false,
    margin: flags.margin ?? config.margin ?? DEFAULT_MARGIN,
    /** The tokens that refine prunes to. With none, it prunes nothing for size. */
    budget,
    /** The tokens past which a playbook is too large. */
    sizeLimit: budget ?? DEFAULTS.sizeLimit,
  };
}

/** As a flag would name it. Undefined for a command, a function or an agent's default model. */
export function modelName(spec: ModelSpec | null): string | undefined {
  if (!spec) return NO_MODEL;
  if (spec.backend === "agent") return spec.which.model;
  return spec.backend === "chat" ? spec.which : undefined;
}
