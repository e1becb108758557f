import { execFileSync } from "node:child_process";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { TLSSocket } from "node:tls";
import { afterAll, describe, expect, test } from "vitest";
import { lesson, modelServer, reflection } from "../support/model-server.js";
import { needs } from "../support/programs.js";
import { assistant } from "../support/runs.js";
import { Sandbox } from "../support/sandbox.js";

const RUN = { task: "Ship the parcel", steps: [assistant("It is too heavy.")] };
const GOOD = reflection([lesson("Weigh a parcel before shipping.", "It is too heavy")]);
// Only the proxy knows this name.
const HOST = "model.invalid";

const sockets = new Set();
const proxies = [];
afterAll(() => {
  for (const socket of sockets) socket.destroy();
  for (const proxy of proxies) proxy.close();
});

/** Whatever host is asked for, the proxy passes the request to the stand-in model. */
async function setUp({ tunnel, status } = {}) {
  const [model, box] = [await modelServer({ reflection: GOOD }), await Sandbox.withPlaybook()];
  const seen = [];
  const note = ({ method, url, headers }) =>
    seen.push({ line: `${method} ${url}`, login: headers["proxy-authorization"] });
  const proxy = createServer((incoming, response) => {
    note(incoming);
    if (status) return response.writeHead(status).end("No.");
    const onward = request({ host: "127.0.0.1", port: model.port, method: "POST" }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward);
  });
  proxy.on("connection", (socket) => sockets.add(socket));
  proxy.on("connect", (incoming, socket) => {
    note(incoming);
    socket.on("error", () => socket.destroy());
    tunnel(socket, model.port);
  });
  proxies.push(proxy);
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  const address = `127.0.0.1:${proxy.address().port}`;
  const learn = (env, ...args) =>
    box.at(".", { ...model.env, ...env }).ace(["learn", ...args], RUN);
  return { box, seen, address, learn };
}

describe.concurrent("a proxy", () => {
  test.each(["HTTP_PROXY", "http_proxy"])("in %s is used, and named", async (name) => {
    const { box, seen, address, learn } = await setUp();
    const { stderr } = await learn({
      OPENAI_BASE_URL: `http://${HOST}/v1`,
      [name]: `http://kim:hunter2@${address}`,
    });
    expect(await box.texts()).toHaveLength(1);
    expect(seen[0]).toEqual({
      line: `POST http://${HOST}/v1/chat/completions`,
      login: `Basic ${btoa("kim:hunter2")}`,
    });
    expect(stderr).toContain(`${HOST} (through the proxy ${address})`);
    expect(stderr).not.toMatch(/hunter2|Warning/);
  });

  test("carries https in a tunnel, and the certificate is still checked", async (context) => {
    const keys = Sandbox.empty();
    const args = `req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=${HOST} -addext subjectAltName=DNS:${HOST}`;
    execFileSync(needs(context, "openssl"), args.split(" "), { cwd: keys.dir, stdio: "pipe" });
    const { box, seen, address, learn } = await setUp({
      tunnel(socket, port) {
        socket.write("HTTP/1.1 200 OK\r\n\r\n");
        const options = { isServer: true, key: keys.read("key"), cert: keys.read("cert") };
        const [secure, onward] = [new TLSSocket(socket, options), connect(port, "127.0.0.1")];
        secure.on("error", () => onward.destroy());
        secure.pipe(onward).pipe(secure);
      },
    });
    const env = { OPENAI_BASE_URL: `https://${HOST}/v1`, HTTPS_PROXY: address };
    expect((await learn(env)).stderr).toContain("NODE_EXTRA_CA_CERTS");
    await learn({ ...env, NODE_EXTRA_CA_CERTS: keys.path("cert") });
    expect(await box.texts()).toHaveLength(1);
    expect(seen[0].line).toBe(`CONNECT ${HOST}:443`);
  });

  test("is not used for a server on this machine", async () => {
    const { box, seen, address, learn } = await setUp();
    await learn({ HTTP_PROXY: address, HTTPS_PROXY: address });
    expect(await box.texts()).toHaveLength(1);
    expect(seen).toEqual([]);
  });

  const refusing = (socket) => socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  test.each([
    ["wants a login", "http", { status: 407 }, "the proxy answered 407", 1],
    ["refuses a tunnel", "https", { tunnel: refusing }, "the proxy answered 403", 1],
    ["hangs up", "https", { tunnel: (socket) => socket.end() }, "dropped the connection", 4],
    ["never answers", "https", { tunnel: () => undefined }, "no answer in 3 s", 2],
  ])("that %s is reported", async (_, scheme, options, cause, calls) => {
    const { seen, address, learn } = await setUp(options);
    const { stderr } = await learn(
      { OPENAI_BASE_URL: `${scheme}://${HOST}/v1`, HTTP_PROXY: address, HTTPS_PROXY: address },
      "--timeout=3",
    );
    expect(stderr).toContain(cause);
    expect(seen.length).toBe(calls);
  });
});
