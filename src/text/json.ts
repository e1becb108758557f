import type { core } from "zod";
import { LIMITS } from "../limits.js";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asObjects(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** `String`, for a field that should hold a name. That throws on an object with a `toString` key. */
export function asName(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/**
 * For text that may or may not be JSON. Undefined means that it is not, or that it is nested past
 * the limit, where whatever walked the value could run out of stack.
 */
export function parseIfJson(text: string): unknown {
  return isTooDeep(text) ? undefined : parseScanned(text);
}

/** As `parseIfJson`, for text that `scanJson` has already passed. */
export function parseScanned(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function isTooDeep(text: string): boolean {
  // To count brackets is quicker than to follow them, and most texts have too few to matter.
  const mayBe =
    text.length > LIMITS.nesting && countOf("{", text) + countOf("[", text) > LIMITS.nesting;
  return mayBe && scanJson(text, 0, 0).state === "too-deep";
}

function countOf(bracket: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(bracket); at >= 0 && count <= LIMITS.nesting; count++)
    at = text.indexOf(bracket, at + 1);
  return count;
}

export type Scan =
  | { state: "closed"; end: number }
  | { state: "open"; depth: number }
  | { state: "in-string" | "too-deep" };

/** Follows the brackets from `start`, where `open` of them are open, until none is. */
export function scanJson(
  text: string,
  start: number,
  open: number,
  deepest: number = LIMITS.nesting,
): Scan {
  let depth = open;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === '"') {
      at = closingQuote(text, at);
      if (at < 0) return { state: "in-string" };
    } else if (char === "{" || char === "[") {
      if (++depth > deepest) return { state: "too-deep" };
    } else if ((char === "}" || char === "]") && --depth === 0)
      return { state: "closed", end: at + 1 };
  }
  return { state: "open", depth };
}

export function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let slashes = 0;
    while (text[at - slashes - 1] === "\\") slashes++;
    if (slashes % 2 === 0) return at;
  }
  return -1;
}

/** Where the object that opens at `start` ends, or -1 if it is cut off. */
export function endOfObject(text: string, start: number): number {
  const scan = scanJson(text, start, 0, Number.POSITIVE_INFINITY);
  return scan.state === "closed" ? scan.end : -1;
}

/** The same text for the same value, whatever its key order and spacing were. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value) ?? "null";
  const fields = Object.keys(value)
    .filter((key) => value[key] !== undefined)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  return `{${fields.join(",")}}`;
}

/** For `safeParse`: to list every fault of a large value takes 200 times its size in memory. */
export const FIRST_ISSUE: core.ParseContextInternal<core.$ZodIssue> = { abortEarly: true };

/** The first thing that a schema found wrong, with its place. */
export function describeIssue(error: {
  issues: readonly { path: readonly PropertyKey[]; message: string }[];
}): string {
  const [issue] = error.issues;
  const place = issue?.path.map(String).join(".");
  return `${place ? `${place}: ` : ""}${issue?.message}`;
}
