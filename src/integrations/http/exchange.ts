import type { IncomingMessage } from "node:http";
import type * as z from "zod";
import { AceError, type ErrorCode } from "../../errors.js";
import { LIMITS, overNesting, overSize } from "../../limits.js";
import { describeIssue, isTooDeep, parseIfJson } from "../../text/json.js";

export interface Request {
  /** What stood for `{id}` in the route. */
  id: string;
  query: URLSearchParams;
  body: Buffer;
}

/** A handler returns this, markup, or a value to be sent as JSON with a 200. */
export class Reply {
  constructor(
    readonly status: number,
    readonly body: unknown,
    readonly headers: Record<string, string> = {},
  ) {}
}

/** By method and path, such as `GET /items/{id}`. */
export type Routes = Record<string, (request: Request) => unknown>;

export function refusal(
  status: number,
  code: string,
  message: string,
  headers?: Reply["headers"],
): Reply {
  return new Reply(status, { error: { code, message } }, headers);
}

export const STATUSES: Partial<Record<ErrorCode, number>> = {
  usage: 400,
  "bad-input": 400,
  "no-trajectory": 400,
  "unknown-format": 400,
  "not-found": 404,
  "no-playbook": 404,
  "repository-busy": 409,
  "over-limit": 413,
  "model-failed": 502,
};

export async function readBody(incoming: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  // The rest is read and dropped, or the client would meet a reset in place of the refusal.
  for await (const chunk of incoming) {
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

export function bodyAs<Value>(schema: z.ZodType<Value>, { body }: Request): Value {
  const json = body.length > 0 ? parseIfJson(body.toString()) : {};
  if (json === undefined && isTooDeep(body.toString())) throw overNesting("The body");
  if (json === undefined) throw new AceError("usage", "The body is not JSON.");
  return checked(schema, json, "The body");
}

/**
 * A name may be written `minHelpful`, `min_helpful` or `min-helpful`. One given twice is a list.
 */
export function queryAs<Value>(schema: z.ZodType<Value>, { query }: Request): Value {
  const fields = [...query.keys()].map((key) => {
    const values = query.getAll(key);
    const name =
      key === "q" ? "query" : key.replace(/[-_](\w)/g, (_, letter: string) => letter.toUpperCase());
    return [name, values.length > 1 ? values : values[0] || undefined];
  });
  return checked(schema, Object.fromEntries(fields), "The query");
}
