import { parseArgs } from "node:util";
import { AFTER_CLEAR } from "../integrations/hooks/agents.js";
import type { HookCall } from "../integrations/hooks/event.js";
import { parseIfJson } from "../text/json.js";

const INPUT_MS = 2000;

/** From the arguments after `hook run`, and the event on standard input. */
export async function readHookCall(args: readonly string[]): Promise<HookCall> {
  const options = { playbook: { type: "string", short: "p" } } as const;
  const { values, positionals } = parseArgs({ args: [...args], options, strict: false });
  return {
    agent: positionals[0],
    playbook: typeof values.playbook === "string" ? values.playbook : undefined,
    afterClear: values[AFTER_CLEAR] === true,
    event: await readEvent(),
    cwd: process.cwd(),
    env: process.env,
  };
}

/** An agent may leave the pipe open after its one object. */
function readEvent(): Promise<unknown> {
  return new Promise((resolve, reject) => {
    let text = "";
    const parsed = (): unknown => parseIfJson(text.replace(/^\ufeff/, ""));
    setTimeout(() => resolve(parsed()), INPUT_MS);
    process.stdin
      .setEncoding("utf8")
      .on("error", reject)
      .on("end", () => resolve(parsed()));
    process.stdin.on("data", (chunk) => {
      text += chunk;
      const event = /\}\s*$/.test(text.slice(-20)) ? parsed() : undefined;
      if (event !== undefined) resolve(event);
    });
  });
}

/** Prints one object and exits with 0, since any other status can block the agent. */
export async function sendReply(reply: object): Promise<never> {
  // An agent that has stopped listening needs no reply.
  process.stdout.on("error", () => process.exit(0));
  await new Promise((resolve) => process.stdout.write(`${JSON.stringify(reply)}\n`, resolve));
  process.exit(0);
}
