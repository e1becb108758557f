import type { Dispatcher } from "undici";

// Node's own fetch gives up after this, whatever the deadline, and a slow local model needs longer.
const FETCH_PATIENCE_SECONDS = 300;
const PATIENT = { headersTimeout: 0, bodyTimeout: 0, pipelining: 0 };

/** What takes the place of Node's own fetch, for a proxy or a long deadline. */
export function fetchFor(proxy: URL | undefined, seconds: number): typeof fetch | undefined {
  if (!proxy && seconds < FETCH_PATIENCE_SECONDS) return undefined;
  return async (url, init) => {
    const undici = (await import("undici")).default;
    const dispatcher: Dispatcher = proxy
      ? new undici.ProxyAgent({
          uri: proxy.href,
          // Many proxies allow a tunnel only to port 443, so only https goes through one.
          proxyTunnel: false,
          factory: (origin, options) => new undici.Pool(origin, { ...options, ...PATIENT }),
          // undici would connect again without end to a proxy that hangs up instead of answering.
          clientFactory: (origin, options) =>
            new undici.Pool(origin, options).on("disconnect", (_, __, error) => {
              if (error.code === "UND_ERR_SOCKET") void dispatcher.destroy(error);
            }),
        })
      : new undici.Agent(PATIENT);
    // A proxy that never opens the tunnel would keep the process alive past the deadline.
    init?.signal?.addEventListener("abort", () => void dispatcher.destroy());
    return (undici.fetch as unknown as typeof fetch)(url, { ...init, dispatcher } as RequestInit);
  };
}
