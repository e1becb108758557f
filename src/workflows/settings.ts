import { DEFAULTS } from "../config/defaults.js";
import type { Config } from "../config/schema.js";
import { AceError } from "../errors.js";
import type { ModelSpec } from "../model/backends.js";
import type { ModelFunction } from "../model/function.js";
import type { Sampling } from "../model/model.js";
import { DEFAULT_MARGIN } from "../playbook/bullet.js";

export const NO_MODEL = "none";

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
  ...["modelCommand", "modelFunction", "timeout", "concurrency", "temperature", "seed"],
  ...["rounds", "context", "evidence", "untrustedUser", "margin", "budget"],
  ...["again", "review", "onto", "pr", "push"],
];

/** The flags that are set among a command's arguments, and nothing else. */
export function flagsIn(args: Flags & { trustedUser?: boolean }): Flags {
  if (args.trustedUser && args.untrustedUser)
    throw new AceError("usage", "Give --trusted-user or --untrusted-user, not both.");
  const untrustedUser = args.trustedUser ? false : args.untrustedUser;
  const review = args.pr || args.onto ? true : args.review || undefined;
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
  // A config comes with a clone, so it alone must never cause logs to be sent anywhere.
  const configured = env.OPENAI_API_KEY || env.OPENAI_BASE_URL ? config : {};
  const choices = [
    ...[flags.model, flags.reflectorModel, flags.curatorModel, env.ACE_MODEL],
    ...[flags.modelCommand, flags.modelFunction],
    ...[configured.model, configured.reflectorModel, configured.curatorModel],
  ];
  const modelFor = (role: Role): ModelSpec | null => {
    const own = flags[`${role}Model`];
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
    modelSeconds: flags.timeout ?? DEFAULTS.modelSeconds,
    programSeconds: flags.timeout ?? DEFAULTS.programSeconds,
    concurrency: flags.concurrency ?? config.concurrency ?? DEFAULTS.concurrency,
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
    margin: flags.margin ?? config.margin ?? DEFAULT_MARGIN,
    /** The tokens that refine prunes to. With none, it prunes nothing for size. */
    budget,
    /** The tokens past which a playbook is too large. */
    sizeLimit: budget ?? DEFAULTS.sizeLimit,
  };
}

/** As a flag would name it. Undefined for a command or a function, which has a flag of its own. */
export function modelName(spec: ModelSpec | null): string | undefined {
  if (!spec) return NO_MODEL;
  return spec.backend === "chat" ? spec.which : undefined;
}
