import { runUserCommand } from "../system/run-program.js";
import { shortHash } from "../text/hash.js";
import { redact } from "../text/redact.js";
import { addEstimate } from "./estimate.js";
import { INSIDE_MODEL_CALL, type Model, type Sampling, samplingEnv, type Usage } from "./model.js";

export interface CommandModelOptions {
  command: string;
  cwd: string;
  seconds: number;
  usage: Usage;
  sampling: Sampling;
}

/** The command line may hold a path or a key, and trailers are shared. */
export function commandName(command: string): string {
  return `command-${shortHash(command).slice(0, 8)}`;
}

/** Any program that reads a prompt on its standard input and prints a reply. */
export function commandModel({
  command,
  cwd,
  seconds,
  usage,
  sampling,
}: CommandModelOptions): Model {
  return {
    name: commandName(command),
    description: `the command \`${redact(command)}\``,
    usage,
    async complete(request) {
      const reply = await runUserCommand(command, {
        label: "The model command",
        seconds,
        cwd,
        env: {
          ...process.env,
          ...samplingEnv(sampling),
          [INSIDE_MODEL_CALL]: "1",
          ACE_REPLY_NAME: request.name,
        },
        input: `${request.system}\n\n${request.user}\n`,
      });
      addEstimate(usage, request, reply);
      return reply;
    },
  };
}
