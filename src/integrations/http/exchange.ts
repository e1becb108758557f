import type { HonoRequest } from "hono";
import type * as z from "zod";
import { AceError } from "../../errors.js";
import { LIMITS, overNesting, overSize } from "../../limits.js";
import { describeIssue, isTooDeep, parseIfJson } from "../../text/json.js";

export async function bytesOf({ raw }: HonoRequest): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // hono's own limit answers at once, and the client would meet a reset in place of the refusal.
  for await (const chunk of raw.body ?? []) {
    size += chunk.length;
    if (size <= LIMITS.httpBodyBytes) chunks.push(chunk);
  }
  if (size > LIMITS.httpBodyBytes) throw overSize("The request's body", LIMITS.httpBodyBytes);
  return Buffer.concat(chunks);
}

function checked<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new AceError("usage", `${what}: ${describeIssue(parsed.error)}.`);
}

export async function bodyAs<Value>(
  schema: z.ZodType<Value>,
  request: HonoRequest,
): Promise<Value> {
  const body = (await bytesOf(request)).toString();
  const json = body ? parseIfJson(body) : {};
  if (json === undefined && isTooDeep(body)) throw overNesting("The body");
  if (json === undefined) throw new AceError("usage", "The body is not JSON.");
  return checked(schema, json, "The body");
}

/**
 * A name may be written `minHelpful`, `min_helpful` or `min-helpful`. One given twice is a list.
 */
export function queryAs<Value>(schema: z.ZodType<Value>, request: HonoRequest): Value {
  const fields = Object.entries(request.queries()).map(([key, values]) => {
    const name =
      key === "q" ? "query" : key.replace(/[-_](\w)/g, (_, letter: string) => letter.toUpperCase());
    return [name, values.length > 1 ? values : values[0] || undefined];
  });
  return checked(schema, Object.fromEntries(fields), "The query");
}
