import { asObject, asObjects, asString, type JsonObject, parseIfJson } from "../text/json.js";
import { type ModelRequest, PROMPT_OPENING, type Usage } from "./model.js";

export type ViaAgent = "claude" | "codex";

/** With no `model`, the agent uses its own default. */
export interface AgentChoice {
  agent: ViaAgent;
  model?: string;
}

/** What an agent printed: a reply, or why there is none. Neither, if it never began. */
export interface AgentOutput {
  reply?: string;
  error?: string;
  /** The HTTP status behind the error. */
  status?: number;
  tokens?: Pick<Usage, "inputTokens" | "cachedTokens" | "outputTokens">;
}

interface AgentProgram {
  title: string;
  howToLogIn: string;
  /** Variables that would take the place of the login. */
  keys: readonly string[];
  /** Variables that send the agent to a provider of the user's own, which needs those keys. */
  providers: readonly string[];
  env: NodeJS.ProcessEnv;
  call(
    request: ModelRequest,
    more: { schemaFile: string; modelArgs: string[] },
  ): { args: string[]; input: string };
  read(stdout: string): AgentOutput;
}

// Windows allows a command line 32,767 characters.
const MOST_ARGUMENT_CHARS = 16_000;
const CODEX_FEATURES = ["hooks", "shell_tool", "unified_exec", "multi_agent", "apps"];

/** How each coding agent is made to answer one prompt, and do nothing else. */
export const AGENT_PROGRAMS: Record<ViaAgent, AgentProgram> = {
  claude: {
    title: "Claude Code",
    howToLogIn: "Start `claude`, and type /login.",
    keys: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    providers: [
      "CLAUDE_CODE_USE_BEDROCK",
      "CLAUDE_CODE_USE_VERTEX",
      "CLAUDE_CODE_USE_FOUNDRY",
      "ANTHROPIC_BASE_URL",
    ],
    env: {
      // Otherwise `@path` in a log would send that file to the model.
      CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
      // A hook inherits this mark of a running session, and the call is no part of that session.
      CLAUDECODE: undefined,
    },
    call({ system, user, schema }, { modelArgs }) {
      const fits = system.length <= MOST_ARGUMENT_CHARS;
      return {
        // `--bare` would switch off the login too.
        args: [
          ...["-p", "--safe-mode", "--tools", "", "--strict-mcp-config"],
          ...["--no-session-persistence", "--system-prompt", fits ? system : PROMPT_OPENING],
          ...["--output-format", "json", "--json-schema", JSON.stringify(schema), ...modelArgs],
        ],
        input: fits ? user : `${system}\n\n${user}`,
      };
    },
    read: readClaude,
  },
  codex: {
    title: "Codex",
    howToLogIn: "Run `codex login`.",
    keys: ["CODEX_API_KEY", "OPENAI_API_KEY"],
    providers: [],
    // It names the server for `--model` alone, which must not be sent the login.
    env: { OPENAI_BASE_URL: undefined },
    call: ({ system, user }, { schemaFile, modelArgs }) => ({
      args: [
        ...["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config"],
        // No flag takes away every tool, so the sandbox stops those that are left from writing.
        ...["--sandbox", "read-only", ...CODEX_FEATURES.flatMap((name) => ["--disable", name])],
        ...["-c", "web_search=disabled", "-c", "project_doc_max_bytes=0"],
        ...["--output-schema", schemaFile, ...modelArgs, "-"],
      ],
      input: `${system}\n\n${user}`,
    }),
    read: readCodex,
  },
};

/** What trailers call it. */
export function agentModelName({ agent, model }: AgentChoice): string {
  return `via-${agent}${model ? `/${model}` : ""}`;
}

/** One object, a list of them, or one on each line among other text. */
function eventsIn(stdout: string): JsonObject[] {
  const whole = parseIfJson(stdout);
  return asObjects(whole ? [whole].flat() : stdout.split("\n").map((line) => parseIfJson(line)));
}

const count = (value: unknown): number => Number(value) || 0;

function readClaude(stdout: string): AgentOutput {
  const event = eventsIn(stdout).findLast((each) => "subtype" in each || "is_error" in each);
  if (!event) return {};
  const { subtype = "success", structured_output: structured } = event;
  const usage = asObject(event.usage);
  const cachedTokens = count(usage.cache_read_input_tokens);
  const inputTokens =
    count(usage.input_tokens) + count(usage.cache_creation_input_tokens) + cachedTokens;
  const outputTokens = count(usage.output_tokens);
  const tokens = inputTokens > 0 ? { inputTokens, cachedTokens, outputTokens } : undefined;
  const text = asString(event.result) ?? "";
  // The model did answer, though never in the shape that was asked for.
  if (subtype === "error_max_structured_output_retries") return { reply: "", tokens };
  if (subtype === "success" && !event.is_error)
    return { reply: structured ? JSON.stringify(structured) : text, tokens };
  const error = text || [event.errors ?? []].flat().join(" ") || String(subtype);
  return { error, status: count(event.api_error_status) || undefined, tokens };
}

function readCodex(stdout: string): AgentOutput {
  const events = eventsIn(stdout);
  const last = (type: string): JsonObject | undefined =>
    events.findLast((event) => event.type === type);
  // An `error` is also printed for each reconnection in a turn that then completes.
  const completed = last("turn.completed");
  if (!completed) {
    const error = asString(asObject(last("turn.failed")?.error ?? last("error")).message);
    return { error, status: count(/\bstatus"?:? ?(\d{3})\b/.exec(error ?? "")?.[1]) || undefined };
  }
  const message = events
    .map(({ type, item }) => asObject(type === "item.completed" && item))
    .findLast(({ type }) => type === "agent_message");
  const usage = asObject(completed.usage);
  const tokens = {
    inputTokens: count(usage.input_tokens),
    cachedTokens: count(usage.cached_input_tokens),
    outputTokens: count(usage.output_tokens),
  };
  return {
    reply: asString(message?.text) ?? "",
    tokens: tokens.inputTokens > 0 ? tokens : undefined,
  };
}
