import type { JsonObject } from "../text/json.js";

/** Every prompt opens with this, which is how a log of ace's own model call is known. */
export const PROMPT_OPENING =
  "You work for ace, which keeps a playbook of lessons for an AI agent.";

export interface ModelRequest {
  /** The name of the reply's schema. */
  name: string;
  schema: JsonObject;
  /** The same for every call of its kind, so that a provider can cache it. */
  system: string;
  user: string;
  /** Added to the seed, if there is one, so that a second trial is no copy of the first. */
  repeat?: number;
}

export interface Model {
  /** What trailers call it. */
  name: string;
  /** Who will see the prompts, in words for the user. */
  description: string;
  /** The total that its calls are added to. */
  usage: Usage;
  /** Gives the text of a whole reply, or throws. */
  complete(request: ModelRequest): Promise<string>;
}

/** A running total. A reply that could not be used counts too, as it was paid for. */
export interface Usage {
  calls: number;
  /** Replies that were cut off, refused, blank, or not the JSON that was asked for. */
  unusable: number;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** Some of the tokens were counted here, because the model did not report them. */
  estimated: boolean;
}

export function noUsage(): Usage {
  return {
    calls: 0,
    unusable: 0,
    inputTokens: 0,
    cachedTokens: 0,
    outputTokens: 0,
    estimated: false,
  };
}

export function addUsage(total: Usage, more: Usage): Usage {
  for (const count of ["calls", "unusable", "inputTokens", "cachedTokens", "outputTokens"] as const)
    total[count] += more[count];
  total.estimated ||= more.estimated;
  return total;
}

/** Neither is sent unless it is given, because some models refuse them. */
export interface Sampling {
  temperature?: number;
  seed?: number;
}

/** How a program that ace runs is told of the sampling. */
export function samplingEnv({ temperature, seed }: Sampling, repeat = 0): NodeJS.ProcessEnv {
  return {
    ACE_TEMPERATURE: temperature?.toString(),
    ACE_SEED: seed === undefined ? undefined : String(seed + repeat),
  };
}

/** Set for a model command. If that is an agent with ace's hooks, its run is not learned from. */
export const INSIDE_MODEL_CALL = "ACE_INSIDE_MODEL_CALL";
