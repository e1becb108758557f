import { AceError } from "../errors.js";
import type { AgentClient, AgentClientOptions } from "./agent.js";
import { type AgentChoice, agentModelName, type ViaAgent } from "./agents.js";
import { commandModel, commandName } from "./command.js";
import { functionModel, type ModelFunction } from "./function.js";
import { type Model, noUsage } from "./model.js";
import type { Server } from "./server.js";

export const DEFAULT_BASE_URL = "https://api.openai.com/v1";

/** For each back end, what says which model is meant. */
interface BackendArguments {
  function: ModelFunction;
  command: string;
  chat: string;
  agent: AgentChoice;
}

type Backend = keyof BackendArguments;

export type ModelSpec<Kind extends Backend = Backend> = {
  [Each in Kind]: { backend: Each; which: BackendArguments[Each] };
}[Kind];

interface CallOptions extends AgentClientOptions {
  cwd: string;
  replyTokens?: number;
}

const BACKENDS: {
  [Kind in Backend]: (which: BackendArguments[Kind], models: Models) => Model | Promise<Model>;
} = {
  function: (call, { usage }) => functionModel(call, usage),
  command: (command, { options, usage }) => commandModel({ ...options, command, usage }),
  async chat(name, models) {
    const [server, { chatModel }] = await Promise.all([models.server(name), import("./chat.js")]);
    const { sampling, replyTokens, warn } = models.options;
    return chatModel(server, name, models.usage, { ...sampling, replyTokens, warn });
  },
  agent: async ({ agent, model }, models) => (await models.client(agent)).model(model),
};

/** What trailers call a model, which is known without opening it. */
export function trailerName(spec: ModelSpec): string {
  if (spec.backend === "agent") return agentModelName(spec.which);
  if (spec.backend === "command") return commandName(spec.which);
  return spec.backend === "chat" ? spec.which : spec.backend;
}

/** Opens each model once. They share one server or agent, with its rate limit, and one count of usage. */
export class Models {
  readonly usage = noUsage();
  private readonly opened = new Map<unknown, Model | Promise<Model>>();
  private connection: Promise<Server> | undefined;
  private readonly clients: Partial<Record<ViaAgent, Promise<AgentClient>>> = {};

  constructor(readonly options: CallOptions) {}

  async open<Kind extends Backend>({ backend, which }: ModelSpec<Kind>): Promise<Model> {
    const key = typeof which === "function" ? which : JSON.stringify([backend, which]);
    const model = this.opened.get(key) ?? BACKENDS[backend](which, this);
    this.opened.set(key, model);
    return model;
  }

  client(agent: ViaAgent): Promise<AgentClient> {
    this.clients[agent] ??= import("./agent.js").then(
      ({ AgentClient }) => new AgentClient(agent, this.usage, this.options),
    );
    return this.clients[agent];
  }

  /** `model` is named if there is no server for it. */
  server(model: string): Promise<Server> {
    const { env, seconds } = this.options;
    if (!env.OPENAI_API_KEY && !env.OPENAI_BASE_URL)
      throw new AceError(
        "usage",
        `The model ${model} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a local server.`,
      );
    const baseUrl = env.OPENAI_BASE_URL || DEFAULT_BASE_URL;
    if (!URL.canParse(baseUrl) || !/^https?:\/\//i.test(baseUrl))
      throw new AceError(
        "usage",
        "OPENAI_BASE_URL must be a URL such as http://localhost:11434/v1.",
      );
    const options = { baseUrl, apiKey: env.OPENAI_API_KEY || undefined, seconds, env };
    this.connection ??= import("./server.js").then(({ Server }) => new Server(options));
    return this.connection;
  }
}
