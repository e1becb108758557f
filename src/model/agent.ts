import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { AceError, isAceError } from "../errors.js";
import { withTemporaryFile } from "../system/exit-cleanup.js";
import { findProgram, type ProgramResult, runWithDeadline } from "../system/run-program.js";
import { classifyAgentError } from "./agent-faults.js";
import { AGENT_PROGRAMS, agentModelName, type ViaAgent } from "./agents.js";
import { addEstimate } from "./estimate.js";
import { type Fault, ModelFault } from "./faults.js";
import {
  addUsage,
  INSIDE_MODEL_CALL,
  type Model,
  type ModelRequest,
  noUsage,
  type Sampling,
  type Usage,
} from "./model.js";

export interface AgentClientOptions {
  env: NodeJS.ProcessEnv;
  seconds: number;
  concurrency: number;
  sampling: Sampling;
  /** Why each agent that is no longer called was given up. */
  givenUp: Map<ViaAgent, ModelFault>;
  warn(message: string): void;
}

const MOST_FAILURES_IN_A_ROW = 8;

export function findAgent(agent: ViaAgent, env: NodeJS.ProcessEnv): string {
  const path = findProgram(agent, env.PATH);
  if (path) return path;
  throw new AceError(
    "usage",
    `--via ${agent} needs the program \`${agent}\`, which is not on PATH. Install ${AGENT_PROGRAMS[agent].title}, and log in to it.`,
  );
}

/** A coding agent that the user is logged in to, run once for each call. It retries by itself. */
export class AgentClient {
  private readonly path: string;
  private readonly env: NodeJS.ProcessEnv;
  /** What it is logged in with, if the environment leaves a doubt. */
  private readonly account: string | undefined;
  // The first call goes alone: it shows whether the login works, and two that renewed an expired
  // login at once could lose it.
  private readonly inTurn = pLimit(1);
  private failuresInARow = 0;

  constructor(
    private readonly agent: ViaAgent,
    private readonly usage: Usage,
    private readonly options: AgentClientOptions,
  ) {
    const { title, keys, providers, env: own } = AGENT_PROGRAMS[agent];
    const { env, sampling, warn } = options;
    this.path = findAgent(agent, env);
    this.env = { ...env, ...own, [INSIDE_MODEL_CALL]: "1" };
    const provider = providers.find((name) => !/^(?:0|false|)$/i.test(env[name] ?? ""));
    const key = keys.find((name) => env[name]);
    // A key would win over the login in silence, and be charged for every call.
    if (!provider) for (const name of keys) this.env[name] = undefined;
    this.account = provider
      ? `through the provider that ${provider} chooses${key ? `, with ${key}` : ""}`
      : key && `on its login, without ${key}`;
    for (const [option, value] of Object.entries(sampling))
      if (value !== undefined)
        warn(`${title} takes no ${option}, so --${option} has no effect on it.`);
  }

  model(model?: string): Model {
    const { agent, usage } = this;
    const details = [model, this.account].filter(Boolean).join(", ");
    return {
      name: agentModelName({ agent, model }),
      description: `${AGENT_PROGRAMS[agent].title}${details && ` (${details})`}`,
      usage,
      complete: (request) => this.inTurn(() => this.complete(request, model)),
    };
  }

  private async complete(request: ModelRequest, model?: string): Promise<string> {
    const { agent, usage, options } = this;
    const earlier = options.givenUp.get(agent);
    if (earlier) throw earlier;
    const { status, signal, stdout, stderr } = await this.run(request, model);
    const printed = stdout.toString();
    const { reply, error, tokens, ...output } = AGENT_PROGRAMS[agent].read(printed);
    if (tokens) addUsage(usage, { ...noUsage(), calls: 1, ...tokens });
    if (reply === undefined) {
      const said =
        error || stderr.trim() || printed.trim() || `exit ${signal ?? status}, no output`;
      throw this.failure(classifyAgentError(agent, said, output.status));
    }
    if (!tokens) addEstimate(usage, request, reply);
    this.failuresInARow = 0;
    this.inTurn.concurrency = options.concurrency;
    return reply;
  }

  private run(request: ModelRequest, model?: string): Promise<ProgramResult> {
    const { title: label, call } = AGENT_PROGRAMS[this.agent];
    const { seconds } = this.options;
    return withTemporaryFile("schema.json", JSON.stringify(request.schema), async (schemaFile) => {
      const cwd = join(dirname(schemaFile), "empty");
      mkdirSync(cwd);
      const modelArgs = model ? ["--model", model] : [];
      const { args, input } = call(request, { schemaFile, modelArgs });
      const env = { ...this.env, PWD: cwd, ACE_REPLY_NAME: request.name };
      try {
        return await runWithDeadline([this.path, ...args], { label, seconds, cwd, env, input });
      } catch (error) {
        if (!(isAceError(error, "command-failed") && error.data.late)) throw error;
        const says = `gave no answer in ${seconds} s. Raise --timeout.`;
        throw this.failure({ kind: "time-out", passing: true, says });
      }
    });
  }

  /** Calls that fail side by side get one error, so that the cause is told once. */
  private failure(fault: Fault): ModelFault {
    const { agent } = this;
    const { givenUp } = this.options;
    const isDown = fault.passing && ++this.failuresInARow >= MOST_FAILURES_IN_A_ROW;
    const general = fault.general || isDown;
    const error =
      givenUp.get(agent) ?? new ModelFault(AGENT_PROGRAMS[agent].title, { ...fault, general });
    if (general) givenUp.set(agent, error);
    return error;
  }
}
