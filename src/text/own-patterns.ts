import { type Context, createContext, Script } from "node:vm";
import { AceError } from "../errors.js";
import { matches, type SecretMatch } from "./secret-match.js";

const LEAST_MS = 1500;
const CHARS_PER_MS = 5000;
const RETRY_MS = 60_000;

/** When to try each slow pattern again. A batch fails at once, and a server recovers. */
const retryAt = new Map<string, number>();
let timer: { script: Script; context: Context } | undefined;

/** For each text, the matches of the config's `redact` patterns. A slow pattern is an error. */
export function ownMatches(texts: readonly string[], sources: readonly string[]): SecretMatch[][] {
  const chars = texts.reduce((sum, text) => sum + text.length, 0);
  const found = sources.map((source) => {
    const own = { label: "redacted", pattern: new RegExp(source, "dgm") } as const;
    if (Date.now() >= (retryAt.get(source) ?? 0)) {
      const search = () => texts.map((text) => matches(text, own));
      const each = inTime(LEAST_MS + chars / CHARS_PER_MS, search);
      if (each) return each;
      retryAt.set(source, Date.now() + RETRY_MS);
    }
    throw new AceError(
      "bad-config",
      `The \`redact\` pattern ${JSON.stringify(source)} in ace.config.json takes too long. Bound its repetitions, and put none inside another, as (a+)+ does.`,
      { pattern: source },
    );
  });
  return texts.map((_, at) => found.flatMap((each) => each[at] ?? []));
}

/** Null if the time runs out. No timer or signal can interrupt a search, but `vm` can. */
function inTime<Result>(ms: number, work: () => Result): Result | null {
  timer ??= { script: new Script("work()"), context: createContext() };
  const { script, context } = timer;
  context.work = work;
  try {
    return script.runInContext(context, { timeout: Math.ceil(ms) });
  } catch (error) {
    // The error may belong to the other context, so `instanceof` would miss it.
    if (Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return null;
    throw error;
  } finally {
    context.work = undefined;
  }
}
