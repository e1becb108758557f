import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { onTestFinished } from "vitest";
import { agentTurn, modelServer } from "./model-server.js";
import { ACE, PROJECT, Sandbox } from "./sandbox.js";

/** A user's repository, which has git-ace and its neighbours installed, and `ace` on PATH. */
export async function userProject(env = {}) {
  const box = await Sandbox.withPlaybook();
  for (const folder of ["../node_modules", "../bin"]) mkdirSync(box.path(folder));
  for (const name of readdirSync(join(PROJECT, "node_modules")))
    symlinkSync(join(PROJECT, "node_modules", name), box.path(`../node_modules/${name}`));
  symlinkSync(PROJECT, box.path("../node_modules/git-ace"));
  for (const name of ["ace", "git-ace"]) symlinkSync(ACE, box.path(`../bin/${name}`));
  return box.at(".", {
    PATH: [box.path("../bin"), process.env.PATH].join(delimiter),
    OPENAI_AGENTS_DISABLE_TRACING: "1",
    ...env,
  });
}

/** An agent's model, which asks `search` for too much until its instructions tell it the limit. */
export function searchingModel() {
  return modelServer({
    agent(request) {
      const { messages } = request.body;
      const limit = JSON.stringify(messages[0]).includes("at most 100") ? 100 : 500;
      return agentTurn(request, messages.at(-1).role === "tool" ? "Done." : ["search", { limit }]);
    },
  });
}

/** Starts `ace serve`, and gives what it printed. It ends with the test. */
export async function served(box, finished = onTestFinished, ace = ACE, port = "0") {
  const { child, done } = box.start(process.execPath, [ace, "serve", "--port", port]);
  finished(() => child.kill() && done);
  const printed = await Promise.race([
    new Promise((resolve) => child.stdout.once("data", resolve)),
    done.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  return {
    printed,
    stop: () => child.kill() && done,
    url: /http:\S+/.exec(printed)[0],
    token: box.env.ACE_TOKEN ?? /Token: (\S+)/.exec(printed)[1],
  };
}
