import { BlockList, isIP } from "node:net";
import { AceError } from "../errors.js";

// A proxy would take these for its own machine.
const THIS_MACHINE = ["localhost", "127.0.0.0/8", "0.0.0.0", "::1"];

/**
 * The proxy that the environment names for a server, if any. undici's own reader of these variables
 * prints a warning, proxies loopback, and knows neither subdomains nor ranges in NO_PROXY.
 */
export function proxyFor(server: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const lower = server.protocol === "https:" ? "https_proxy" : "http_proxy";
  const name = env[lower] ? lower : lower.toUpperCase();
  const value = env[name]?.trim();
  const direct = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if (!value || [...THIS_MACHINE, ...direct].some((entry) => covers(entry, server)))
    return undefined;
  const url = value.includes("://") ? value : `http://${value}`;
  if (URL.canParse(url) && /^https?:/i.test(url)) return new URL(url);
  // The value is not shown, as it may hold a password.
  throw new AceError(
    "usage",
    `${name} must be an http or https URL such as http://proxy.example.com:3128. To use no proxy, add ${server.hostname} to NO_PROXY.`,
  );
}

/** An entry is `*`, a domain, an address or a range, and may name a port. */
function covers(entry: string, server: URL): boolean {
  if (entry === "*") return true;
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (server.port || (server.protocol === "https:" ? "443" : "80"))) return false;
  const [host, wanted] = [bare(server.hostname), bare(name)];
  if (isIP(host)) return isInRange(host, wanted);
  return wanted !== "" && `.${host}`.endsWith(`.${wanted}`);
}

function bare(host: string): string {
  return host.replace(/^\*?\.|\.$|[[\]]/g, "");
}

function isInRange(address: string, range: string): boolean {
  const [, first = "", bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const allBits = isIP(first) === 6 ? 128 : 32;
  if (!isIP(first) || Number(bits) > allBits) return false;
  const familyOf = (each: string): "ipv4" | "ipv6" => (isIP(each) === 6 ? "ipv6" : "ipv4");
  const list = new BlockList();
  list.addSubnet(first, Number(bits ?? allBits), familyOf(first));
  return list.check(address, familyOf(address));
}
