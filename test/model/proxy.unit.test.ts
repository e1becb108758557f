import { expect, test } from "vitest";
import { proxyFor } from "../../src/model/proxy.js";

// Nothing here opens a connection.
const chosen = (url, env) => proxyFor(new URL(url), env)?.host;
const BOTH = { HTTPS_PROXY: "http://secure.test:1", HTTP_PROXY: "http://plain.test:1" };

test.each([
  ["https://llm.test", BOTH, "secure.test:1"],
  ["http://llm.test", BOTH, "plain.test:1"],
  ["https://llm.test", { ...BOTH, https_proxy: "http://lower.test:1" }, "lower.test:1"],
  ["http://llm.test", { ...BOTH, http_proxy: "lower.test:1" }, "lower.test:1"],
  ["https://llm.test", { ...BOTH, https_proxy: "" }, "secure.test:1"],
  ["http://llm.test", { HTTPS_PROXY: BOTH.HTTPS_PROXY }, undefined],
  ["https://llm.test", {}, undefined],
])("%s with %j goes through %s", (url, env, proxy) => {
  expect(chosen(url, env)).toBe(proxy);
});

test.each(["localhost:11434", "llm.localhost", "127.0.0.1", "127.8.0.1", "[::1]:80", "0.0.0.0"])(
  "%s is this machine, and is never proxied",
  (host) => expect(chosen(`http://${host}`, BOTH)).toBeUndefined(),
);

test.each([
  ["*", "llm.corp.test", true],
  ["a.test, CORP.test", "llm.corp.test", true],
  [".corp.test", "llm.corp.test", true],
  ["*.corp.test", "llm.corp.test", true],
  ["corp.test", "othercorp.test", false],
  ["llm.test:443", "llm.test", true],
  ["llm.test:8000", "llm.test", false],
  ["192.0.2.0/24", "192.0.2.7:8000", true],
  ["192.0.2.0/30", "192.0.2.7", false],
  ["2.7,192.0.2.0/99,", "192.0.2.7", false],
  ["2001:db8::7", "[2001:db8::7]", true],
  ["[2001:db8::7]:8000", "[2001:db8::7]:8000", true],
])("NO_PROXY=%s and %s: direct is %s", (list, host, isDirect) => {
  for (const name of ["NO_PROXY", "no_proxy"])
    expect(chosen(`https://${host}`, { ...BOTH, [name]: list }) === undefined).toBe(isDirect);
});

test.each(["socks5://kim:hunter2@proxy.test", "http://kim:hunter2@"])(
  "%s is refused, and its password is not shown",
  (value) => {
    const choose = () => chosen("https://llm.test", { https_proxy: value });
    expect(choose).toThrow(/^https_proxy must be an http or https URL(?!.*hunter2)/);
  },
);
