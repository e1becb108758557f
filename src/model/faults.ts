import { AceError } from "../errors.js";
import { readErrorBody } from "./error-body.js";

export interface Fault {
  kind:
    | "key"
    | "quota"
    | "rate-limit"
    | "context"
    | "request"
    | "server"
    | "connection"
    | "time-out"
    | "garbled"
    | "blank"
    | "incomplete";
  /** What the server or agent did and what to do about it, to follow its name in a sentence. */
  says: string;
  /** The same request may work in a moment. */
  passing?: boolean;
  /** Every other request would meet it too. */
  general?: boolean;
  waitMs?: number;
}

export class ModelFault extends AceError {
  constructor(
    who: string,
    readonly fault: Fault,
  ) {
    super("model-failed", `${who} ${fault.says}`, { kind: fault.kind });
  }
}

export class ServerFault extends ModelFault {
  constructor(host: string, fault: Fault) {
    super(`The model server at ${host}`, fault);
  }
}

const OUT_OF_QUOTA =
  /insufficient_quota|credit_balance_exhausted|usage_limit_exceeded|spend_limit_|PerDayPer/;
// Anthropic sends these with a 400 and no code of their own.
const NO_CREDIT = /credit balance is too low|reached your specified [\w ]{0,20}usage limits/i;
// Gemini sends these with a 400 or a 403.
const WRONG_KEY =
  /API_KEY_INVALID|(?:valid|incorrect)[ _]API[ _]key|API key (?:not valid|expired|was reported)|invalid Authorization header/i;
export const TOO_LONG =
  /context[ _](?:length|size|window|limit)|exceed_context|prompt is too long|too many tokens|input token count .{0,20}exceeds/i;

/** Makes sense of an error status, and the body that came with it. */
export function classify(status: number, body: unknown, headers?: Headers): Fault {
  const { text, codes, waitMs } = readErrorBody(body);
  const all = `${codes} ${text}`;
  const said = `(${status}${text ? `: ${text}` : ""})`;
  if (status === 402 || OUT_OF_QUOTA.test(all) || NO_CREDIT.test(text)) {
    return {
      kind: "quota",
      general: true,
      says: `says that the quota is used up ${said}. Add credit, or use another key.`,
    };
  }
  const isWrongKey = status === 401 || ([400, 403].includes(status) && WRONG_KEY.test(all));
  if (isWrongKey || status === 403) {
    return {
      kind: "key",
      general: isWrongKey,
      says: `refused the key ${said}. Check OPENAI_API_KEY.`,
    };
  }
  if (status === 429) {
    return {
      kind: "rate-limit",
      passing: true,
      waitMs: askedWait(headers, waitMs),
      says: `is limiting the rate ${said}. Lower --concurrency, or wait.`,
    };
  }
  if (status === 413 || TOO_LONG.test(all)) {
    const remedy = "Lower trajectoryChars in ace.config.json, or give the model a larger context.";
    return {
      kind: "context",
      says: `says that the prompt is too long for the context ${said}. ${remedy}`,
    };
  }
  if (status === 400 || status === 422 || /response_format|json_schema/.test(text)) {
    return { kind: "request", says: `refused the request ${said}.` };
  }
  if (status >= 500 || status === 408 || status === 409) {
    return { kind: "server", passing: true, waitMs: askedWait(headers), says: `failed ${said}.` };
  }
  return { kind: "server", says: `answered ${said}. Check the model's name and OPENAI_BASE_URL.` };
}

function askedWait(headers: Headers | undefined, inBody = Number.NaN): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const waits = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    after === "" ? Number.NaN : Number(after) * 1000,
    Date.parse(after) - Date.now(),
    inBody,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** Whether every other call would fail in the same way, so that a long run should stop. */
export function isGeneralFault(error: unknown): error is ModelFault {
  return error instanceof ModelFault && error.fault.general === true;
}
