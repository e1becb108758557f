import { command, invocationOf, numberFrom, READS } from "../command.js";
import { MODEL, SAFETY } from "../options.js";
import { print, printJson } from "../output.js";

export const serveCommand = command({
  usage: "serve",
  summary: "Serve a dashboard and an HTTP API, on this machine only",
  examples: {
    "ace serve": "Open the link that it prints",
    "ACE_TOKEN=$(openssl rand -hex 24) ace serve --port 7411": "For a program to call",
  },
  options: {
    ...READS,
    port: numberFrom("The port, or 0 for any (default: 7411, if it is free)", {
      least: 0,
      most: 65_535,
      whole: true,
    }),
    "redact-command": SAFETY["redact-command"],
    ...MODEL,
  },
  async run(args) {
    const options = { ...invocationOf(args), redactCommand: args.redactCommand };
    await (await import("../roles.js")).noteRoles(options);
    const { serve } = await import("../../integrations/http/server.js");
    const { url, madeToken: token } = await serve({ ...options, port: args.port });
    if (args.json) return printJson({ url, token });
    print(
      `Listening on ${url}`,
      token
        ? [`Token: ${token}`, `Dashboard: ${url}/#token=${token}`]
        : ["It wants the token in ACE_TOKEN, and the dashboard will ask for it."],
    );
  },
});
