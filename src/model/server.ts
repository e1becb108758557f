import { setTimeout as sleep } from "node:timers/promises";
import OpenAI, { APIError } from "openai";
import { AceError } from "../errors.js";
import { LIMITS, overSize } from "../limits.js";
import { asObject, isObject, type JsonObject, parseIfJson } from "../text/json.js";
import { classify, type Fault, ServerFault } from "./faults.js";
import { proxyFor } from "./proxy.js";
import { Throttle } from "./throttle.js";
import { fetchFor } from "./transport.js";

export interface ServerOptions {
  baseUrl: string;
  apiKey: string | undefined;
  /** The deadline for one attempt, to the last byte of the reply. */
  seconds: number;
  /** It may name a proxy. */
  env: NodeJS.ProcessEnv;
}

type Try<Result> = { value: Result } | { error: ServerFault; wasCrowded?: boolean };

const MOST_ATTEMPTS = 4;
const MOST_SENT = 12;
const MOST_TIME_OUTS = 2;
// Each costs two whole deadlines, so a large input must not wait through a server that hangs.
const MOST_UNANSWERED = 8;
const FIRST_WAIT_MS = 400;
const LONGEST_WAIT_MS = 60_000;
// After a fault that every call would meet, the rest of a large input fails at once.
const GIVE_UP_MS = 30_000;

const CHECK_PROXY = "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.";

const log = (...parts: unknown[]): void => void process.emitWarning(parts.map(String).join(" "));

/** The SDK keeps only the `error` field of a failure's body, which some servers do not have. */
class WholeErrorClient extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return super.makeStatusError(status, { error: body ?? text }, text, headers);
  }
}

/** An OpenAI-compatible server. The SDK's own retries and time-out miss cases, so they are off. */
export class Server {
  readonly host: string;
  /** The host and any proxy, in words for the user. */
  readonly route: string;
  private readonly proxy: URL | undefined;
  private readonly client: OpenAI;
  private readonly throttle = new Throttle();
  private unansweredInARow = 0;
  private hopeless: { fault: ServerFault; until: number } | undefined;

  constructor(private readonly options: ServerOptions) {
    const url = new URL(options.baseUrl);
    this.host = url.host;
    this.proxy = proxyFor(url, options.env);
    this.route = this.proxy ? `${url.host} (through the proxy ${this.proxy.host})` : url.host;
    this.client = new WholeErrorClient({
      baseURL: options.baseUrl,
      // Local servers need no key, and the client insists on one.
      apiKey: options.apiKey ?? "none",
      maxRetries: 0,
      timeout: options.seconds * 2000,
      // A redirect would send the logs to a host that the user was not told of.
      fetchOptions: { redirect: "manual" },
      fetch: fetchFor(this.proxy, options.seconds),
      logger: { error: log, warn: log, info: log, debug: log },
    });
  }

  /** Posts a request, again after a passing fault. `read` may throw a fault of its own. */
  async post<Result>(
    path: string,
    body: object,
    read: (reply: JsonObject) => Result,
  ): Promise<Result> {
    for (let [sent, attempt] = [1, 1]; ; sent++) {
      const result = await this.throttle.run((refused) => this.tryOnce(path, body, read, refused));
      if ("value" in result) {
        this.unansweredInARow = 0;
        return result.value;
      }
      const { error, wasCrowded } = result;
      const backOff = FIRST_WAIT_MS * 2 ** (attempt - 1) * (1 + Math.random() / 4);
      const { passing, general, waitMs: wait = backOff, kind } = error.fault;
      const most = kind === "time-out" || kind === "blank" ? MOST_TIME_OUTS : MOST_ATTEMPTS;
      // A refusal that ace's own haste caused is not held against the call.
      if (!wasCrowded) attempt++;
      if (!passing || attempt > most || sent >= MOST_SENT || wait > LONGEST_WAIT_MS) {
        const hangs = kind === "time-out" && ++this.unansweredInARow >= MOST_UNANSWERED;
        if (general || hangs) this.giveUp(error, GIVE_UP_MS);
        throw error;
      }
      await sleep(wait);
    }
  }

  private async tryOnce<Result>(
    path: string,
    body: object,
    read: (reply: JsonObject) => Result,
    refused: (waitMs: number) => boolean,
  ): Promise<Try<Result>> {
    if (this.hopeless && Date.now() < this.hopeless.until) throw this.hopeless.fault;
    try {
      return { value: read(await this.attempt(path, body)) };
    } catch (error) {
      if (!(error instanceof ServerFault)) throw error;
      const { kind, waitMs = 0 } = error.fault;
      if (kind !== "rate-limit") return { error };
      if (waitMs <= LONGEST_WAIT_MS && !this.throttle.isShut)
        return { error, wasCrowded: refused(waitMs) };
      throw this.giveUp(error, Math.max(GIVE_UP_MS, waitMs));
    }
  }

  private giveUp(fault: ServerFault, forMs: number): ServerFault {
    this.hopeless = { fault, until: Date.now() + forMs };
    return fault;
  }

  fault(fault: Fault): ServerFault {
    const { apiKey } = this.options;
    const says =
      apiKey && apiKey.length > 7 ? fault.says.replaceAll(apiKey, "[secret]") : fault.says;
    return new ServerFault(this.route, { ...fault, says });
  }

  private async attempt(path: string, body: object): Promise<JsonObject> {
    const signal = AbortSignal.timeout(this.options.seconds * 1000);
    let text: string;
    try {
      text = await readBody(await this.client.post(path, { body, signal }).asResponse());
    } catch (error) {
      if (error instanceof AceError || !(error instanceof Error)) throw error;
      throw this.fault(this.faultOf(error, signal));
    }
    const reply = parseIfJson(text);
    // A gateway may report an error inside a 200.
    const { error } = asObject(Array.isArray(reply) ? reply[0] : reply);
    if (error) throw this.fault(classify(Number(asObject(error).code) || 500, reply));
    if (!isObject(reply)) {
      throw this.fault({
        kind: "garbled",
        passing: true,
        says: "sent a reply that is not JSON. Check OPENAI_BASE_URL.",
      });
    }
    return reply;
  }

  private faultOf(error: Error, signal: AbortSignal): Fault {
    if (signal.aborted) {
      const says = `gave no answer in ${this.options.seconds} s. Raise --timeout, or lower --concurrency.`;
      return { kind: "time-out", passing: true, says };
    }
    if (error instanceof APIError && error.status)
      return classify(error.status, error.error, error.headers);
    let cause = error;
    while (cause.cause instanceof Error) cause = cause.cause;
    // undici gives a proxy's status only in its message.
    const refusal = /^Proxy [\w ]+\((\d+)\)/.exec(cause.message)?.[1];
    if (refusal) {
      const says = `cannot be reached: the proxy answered ${refusal}. ${CHECK_PROXY}`;
      return { kind: "connection", passing: Number(refusal) >= 500, general: true, says };
    }
    const code = "code" in cause ? String(cause.code) : cause.message;
    const absent = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|bad port/.test(code);
    if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
      const says = `has a certificate that is not trusted (${code}). If a private authority signed it, set NODE_EXTRA_CA_CERTS.`;
      return { kind: "connection", general: true, says };
    }
    const remedy = this.proxy ? CHECK_PROXY : "Check that it is running, and OPENAI_BASE_URL.";
    const says = absent
      ? `cannot be reached (${code}). ${remedy}`
      : `dropped the connection (${code}).`;
    return { kind: "connection", passing: true, general: absent, says };
  }
}

async function readBody(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > LIMITS.httpBodyBytes) throw overSize("The model's reply", LIMITS.httpBodyBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
