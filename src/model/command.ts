import { commandFailure, type ProgramResult, runWithDeadline } from "../system/run-program.js";
import { shortHash } from "../text/hash.js";
import { clipMiddle } from "../text/plain.js";
import { redact } from "../text/redact.js";
import { addEstimate } from "./estimate.js";
import { INSIDE_MODEL_CALL, type Model, type Sampling, samplingEnv, type Usage } from "./model.js";

const LABEL = "The model command";
const MOST_REDACTED_CHARS = 4000;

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
      const result = await runWithDeadline([command], {
        label: LABEL,
        seconds,
        cwd,
        env: {
          ...process.env,
          ...samplingEnv(sampling, request.repeat),
          [INSIDE_MODEL_CALL]: "1",
          ACE_REPLY_NAME: request.name,
        },
        input: `${request.system}\n\n${request.user}\n`,
      });
      if (result.status !== 0) throw commandFailure(LABEL, { ...result, stderr: allSaid(result) });
      const reply = result.stdout.toString();
      addEstimate(usage, request, reply);
      return reply;
    },
  };
}

/** An agent's client may print why it failed, such as a lapsed login, where its reply would go. */
function allSaid({ stderr, stdout }: ProgramResult): string {
  return redact(clipMiddle(`${stderr}\n${stdout}`, MOST_REDACTED_CHARS));
}
