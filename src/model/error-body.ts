import { asObject, asObjects, asString, parseIfJson } from "../text/json.js";
import { clip, oneLine } from "../text/plain.js";

/** What the body of an error says, whichever server wrote it. */
export interface ErrorBody {
  text: string;
  /** Its type, code and the like, with spaces between. */
  codes: string;
  waitMs?: number;
}

const TEXT_CHARS = 300;

/**
 * OpenAI and Anthropic put the error under `error`, and Gemini puts that in an array. Others give
 * the bare error, a string, or FastAPI's `detail`.
 */
export function readErrorBody(body: unknown): ErrorBody {
  const outer = Array.isArray(body) ? body[0] : body;
  const error = asObject(outer).error ?? asObject(outer).detail ?? outer;
  const fields = asObject(Array.isArray(error) ? error[0] : error);
  const { message, msg, type, code, status, metadata } = fields;
  // OpenRouter passes on the provider's own body, under a message that says nothing.
  const raw = asString(asObject(metadata).raw);
  if (raw) return readErrorBody(parseIfJson(raw) ?? raw);
  const details = asObjects(fields.details);
  const quotas = details.flatMap(({ violations }) => asObjects(violations));
  const delay = details.map(({ retryDelay }) => asString(retryDelay)).find(Boolean);
  const text = [message, msg, asObject(outer).message, error].map(asString).find(Boolean);
  return {
    text: clip(oneLine(text ?? ""), TEXT_CHARS),
    codes: [
      type,
      code,
      status,
      ...details.map(({ reason }) => reason),
      ...quotas.map(({ quotaId }) => quotaId),
    ].join(" "),
    waitMs: delay ? Number.parseFloat(delay) * 1000 : undefined,
  };
}
