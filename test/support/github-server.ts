import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const HOST = "github.test";

/**
 * As much of GitHub's API as `gh` asks of it, with a `gh` config that sends every host's requests
 * here. `env` also names a proxy that lets nothing through, in case `gh` should go round that.
 */
export async function githubServer(box, { onTestFinished }) {
  const requests = [];
  const calls = [];
  const strays = [];
  const server = { requests, calls, strays, env: {}, renamed: {}, refusal: null };

  const repository = ({ owner, repo, name = repo }) => {
    const path = server.renamed[`${owner}/${name}`] ?? `${owner}/${name}`;
    const [login, present] = path.split("/");
    return { id: path, name: present, owner: { login }, defaultBranchRef: { name: "main" } };
  };
  const graphql = ({ query, variables }) => {
    if (query.includes("projectCards"))
      return { errors: [{ message: "Projects (classic) is being deprecated." }] };
    if (query.includes("__type")) return { data: {} };
    if (query.includes("createPullRequest")) {
      if (server.refusal) return { errors: [{ message: server.refusal }] };
      const { repositoryId: path, ...input } = variables.input;
      const number = requests.length + 1;
      const url = `https://${HOST}/${path}/pull/${number}`;
      requests.push({ ...input, path, number, url, state: "OPEN", isCrossRepository: false });
      return { data: { createPullRequest: { pullRequest: { id: `PR${number}`, url } } } };
    }
    if (!query.includes("pullRequests(")) return { data: { repository: repository(variables) } };
    const head = variables.headBranch ?? variables.headRefName;
    const nodes = requests.filter(
      ({ path, headRefName }) => path === repository(variables).id && headRefName === head,
    );
    return { data: { repository: { pullRequests: { nodes, totalCount: nodes.length } } } };
  };

  const api = createServer(async (incoming, reply) => {
    const { host, authorization } = incoming.headers;
    calls.push({ host, authorization });
    const body = JSON.parse((await text(incoming)) || "{}");
    const edited = requests.find(
      ({ path, number }) =>
        incoming.method === "PATCH" && incoming.url.endsWith(`/repos/${path}/pulls/${number}`),
    );
    const [status, answer] = !authorization
      ? [401, { message: "Requires authentication" }]
      : incoming.url.endsWith("/graphql")
        ? [200, graphql(body)]
        : edited
          ? [200, Object.assign(edited, body)]
          : [404, { message: "Not Found" }];
    reply.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  const refuse = (incoming) => {
    strays.push(incoming.url);
    incoming.socket.destroy();
  };
  const proxy = createServer(refuse).on("connect", refuse);
  const socket = box.path("../api.sock");
  await Promise.all([
    once(api.listen(socket), "listening"),
    once(proxy.listen(0, "127.0.0.1"), "listening"),
  ]);
  onTestFinished(() => {
    api.close();
    proxy.close();
  });

  box.write("../gh/config.yml", `version: "1"\nhttp_unix_socket: ${socket}\n`);
  box.write("../gh/hosts.yml", `${HOST}:\n  user: someone\n  oauth_token: made-up\n`);
  const proxyUrl = `http://127.0.0.1:${proxy.address().port}`;
  server.env = {
    GH_CONFIG_DIR: box.path("../gh"),
    HTTP_PROXY: proxyUrl,
    HTTPS_PROXY: proxyUrl,
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "false",
    // Where `gh` would ask the desktop's keyring for a token.
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${box.path("../no-bus")}`,
  };
  return server;
}
