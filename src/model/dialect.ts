import type { Fault } from "./faults.js";

const OPTIONAL = ["reasoning_effort", "temperature", "seed"] as const;

/** What a server accepts. It is stepped down when the server refuses a request. */
export interface Dialect {
  formats: ("json_schema" | "json_object" | "none")[];
  limits: ("max_completion_tokens" | "max_tokens" | "none")[];
  optional: Partial<Record<(typeof OPTIONAL)[number], string | number>>;
  /** The limits to go back to, when only this prompt left no room for one. */
  usualLimits?: Dialect["limits"];
}

const COUNTS_THE_REPLY = /output tokens|the (?:completion|output)|max_(?:completion_|new_)?tokens/;
const UNSUPPORTED = /unsupported|not support|deprecated|unknown|unrecognized|not permitted/i;

/** The next thing to try after a refusal, or null if no other request would do better. */
export function stepDown(dialect: Dialect, fault: Fault, replyTokens: number): Dialect | null {
  const { formats, limits, optional } = dialect;
  const { kind, says } = fault;
  // vLLM counts the limit against the context. With no limit, the reply gets the room that is left.
  if (kind === "context" && limits.length > 1 && COUNTS_THE_REPLY.test(says)) {
    const neverFits = Number(/context length is (\d+)/.exec(says)?.[1]) <= replyTokens;
    return { ...dialect, limits: ["none"], usualLimits: neverFits ? undefined : limits };
  }
  if (kind !== "request") return null;
  const refused = OPTIONAL.find(
    (name) =>
      optional[name] !== undefined &&
      new RegExp(`\\b${name.replace("_", ".")}\\b`, "i").test(says) &&
      // A value of the user's that is only out of range is for the user to mend.
      (name === "reasoning_effort" || UNSUPPORTED.test(says)),
  );
  if (refused) return { ...dialect, optional: { ...optional, [refused]: undefined } };
  if (/max_(?:completion_)?tokens/.test(says))
    return limits.length > 1 ? { ...dialect, limits: limits.slice(1) } : null;
  return formats.length > 1 ? { ...dialect, formats: formats.slice(1) } : null;
}

/** What the next call starts from, once a request in this dialect has worked. */
export function lasting({ usualLimits, ...dialect }: Dialect): Dialect {
  return { ...dialect, limits: usualLimits ?? dialect.limits };
}
