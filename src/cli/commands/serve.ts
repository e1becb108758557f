import { modelChoice } from "../../workflows/model-choice.js";
import { command, numberFrom, READS, where } from "../command.js";
import { MODEL } from "../options.js";
import { print, printJson } from "../output.js";

export const serveCommand = command({
  usage: "serve",
  summary: "Serve a dashboard and an HTTP API, on this machine only",
  examples: {
    "ace serve": "Open the link that it prints",
    "ACE_TOKEN=$(openssl rand -hex 24) ace serve --port 7411": "For a program to call",
  },
  options: (parser) =>
    parser.options({
      ...READS,
      port: numberFrom("port", "The port, or 0 for any (default: 7411, if it is free)", {
        least: 0,
        most: 65_535,
        whole: true,
      }),
      ...MODEL,
    }),
  async run(args) {
    const options = { ...where(args), settings: modelChoice(args), env: process.env };
    await (await import("../roles.js")).noteRoles(options);
    const { url, madeToken: token } = await (
      await import("../../integrations/http/server.js")
    ).serve({ ...options, port: args.port });
    if (args.json) return printJson({ url, token });
    print(
      `Listening on ${url}`,
      token
        ? [`Token: ${token}`, `Dashboard: ${url}/#token=${token}`]
        : ["It wants the token in ACE_TOKEN, and the dashboard will ask for it."],
    );
  },
});
