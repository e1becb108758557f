import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono, type MiddlewareHandler } from "hono";
import { AceError, type ErrorCode, isSystemError, messageOf } from "../../errors.js";
import { openStore } from "../../store/store.js";
import { onceEach } from "../../text/once-each.js";
import { readPlaybook } from "../../workflows/read.js";
import { actionRoutes } from "../dashboard/actions.js";
import { dashboardRoutes, shellRoutes } from "../dashboard/routes.js";
import { type ApiOptions, apiRoutes } from "./api.js";
import { newWriteLog } from "./write-log.js";

const LOOPBACK = "127.0.0.1";
const DEFAULT_PORT = 7411;

const HEADERS = {
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
};

const STATUSES: Partial<Record<ErrorCode, number>> = {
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

/** `madeToken` is null when `ACE_TOKEN` gave one, which is then never shown. */
export async function serve(
  given: ApiOptions & { port?: number },
): Promise<{ url: string; madeToken: string | null }> {
  await openStore(given);
  await readPlaybook(given);
  // The dashboard polls, and would repeat a warning for ever.
  const options = { ...given, warn: onceEach(given.warn) };
  const token = options.env.ACE_TOKEN || randomBytes(24).toString("hex");
  const server = createServer();
  const port = await listen(server, options.port);
  const writeLog = newWriteLog();
  const app = new Hono({ strict: false })
    .use(addHeaders, checkOrigin(port))
    .route("/", shellRoutes())
    .use(checkToken(token))
    .route("/api/context", apiRoutes(options, writeLog))
    .route("/dashboard", dashboardRoutes(options))
    .route("/dashboard", actionRoutes(options, writeLog));
  app.notFound(({ req: { path } }) => {
    const isRouted = (method: string): boolean =>
      app.router.match(method, path)[0].some(([[, route]]) => route.method === method);
    const allow = ["GET", "POST"].filter(isRouted).join(", ");
    return allow
      ? refusal(405, "wrong-method", `This route takes ${allow}.`, { allow })
      : refusal(404, "no-route", `There is no route ${path}.`);
  });
  app.onError((error) => {
    const status = error instanceof AceError ? STATUSES[error.code] : undefined;
    if (!status) options.warn(messageOf(error));
    return refusal(
      status ?? 500,
      error instanceof AceError ? error.code : "internal",
      error.message,
    );
  });
  // The model's client needs the real Request and Response.
  server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  return { url: `http://${LOOPBACK}:${port}`, madeToken: options.env.ACE_TOKEN ? null : token };
}

async function listen(server: Server, port: number | undefined): Promise<number> {
  try {
    await once(server.listen(port ?? DEFAULT_PORT, LOOPBACK), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (!isSystemError(error, "EADDRINUSE")) throw error;
    if (port === undefined) return listen(server, 0);
    throw new AceError("command-failed", `Port ${port} is in use. Give another with --port.`);
  }
}

const addHeaders: MiddlewareHandler = async (context, next) => {
  await next();
  const { headers } = context.res;
  for (const [name, value] of Object.entries(HEADERS)) headers.set(name, value);
  // Windows PowerShell takes a reply with no charset for Latin-1.
  headers.set("content-type", `${headers.get("content-type")?.split(";")[0]}; charset=utf-8`);
};

/** A page on another site can send requests here, or point its own name at this address. */
function checkOrigin(port: number): MiddlewareHandler {
  const own = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${port}`).host);
  return async ({ req }, next) => {
    const { host = "", origin } = req.header();
    if (!own.includes(host.toLowerCase()))
      return refusal(403, "foreign-host", `The Host must be ${own.join(" or ")}.`);
    if (origin === undefined || own.some((each) => origin === `http://${each}`)) return next();
    return refusal(403, "foreign-origin", "Requests from other sites are refused.");
  };
}

/** hono's own refuses a token with characters that `ACE_TOKEN` may have. */
function checkToken(token: string): MiddlewareHandler {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return async ({ req }, next) => {
    const given = /^Bearer +(.+)$/i.exec(req.header("authorization") ?? "")?.[1] ?? "";
    if (timingSafeEqual(digest(given), digest(token))) return next();
    return refusal(401, "no-token", "Send `Authorization: Bearer` with the token.", {
      "www-authenticate": "Bearer",
    });
  };
}

function refusal(status: number, code: string, message: string, headers = {}): Response {
  return Response.json({ error: { code, message } }, { status, headers });
}
