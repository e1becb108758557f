import { parseArgs } from "node:util";
import { messageOf } from "../errors.js";
import { AFTER_CLEAR } from "../integrations/hooks/agents.js";
import { runHook } from "../integrations/hooks/run.js";
import { parseIfJson } from "../text/json.js";

const INPUT_MS = 2000;

/**
 * Prints one object and exits with 0 whatever happens, since any other status can block the agent.
 */
export async function answerHook(args: readonly string[]): Promise<never> {
  let reply: object = {};
  try {
    const options = { playbook: { type: "string", short: "p" } } as const;
    const { values, positionals } = parseArgs({ args: [...args], options, strict: false });
    const playbook = typeof values.playbook === "string" ? values.playbook : undefined;
    reply = await runHook({
      agent: positionals[0],
      playbook,
      afterClear: values[AFTER_CLEAR] === true,
      input: await readInput(),
      cwd: process.cwd(),
      env: process.env,
    });
  } catch (error) {
    process.stderr.write(`ace: ${messageOf(error)}\n`);
  }
  await new Promise((resolve) => process.stdout.write(`${JSON.stringify(reply)}\n`, resolve));
  process.exit(0);
}

/** An agent may leave the pipe open after its one object. */
function readInput(): Promise<string> {
  return new Promise((resolve, reject) => {
    let text = "";
    setTimeout(() => resolve(text), INPUT_MS);
    process.stdin
      .setEncoding("utf8")
      .on("error", reject)
      .on("end", () => resolve(text));
    process.stdin.on("data", (chunk) => {
      text += chunk;
      if (/\}\s*$/.test(text.slice(-20)) && parseIfJson(text) !== undefined) resolve(text);
    });
  });
}
