import { asObject, asObjects, asString, isObject, type JsonObject } from "../text/json.js";
import { clip, oneLine } from "../text/plain.js";
import { type Dialect, lasting, stepDown } from "./dialect.js";
import { addEstimate } from "./estimate.js";
import { classify, type Fault, ServerFault } from "./faults.js";
import type { Model, ModelRequest, Sampling, Usage } from "./model.js";
import type { Server } from "./server.js";

// Room for a reasoning model to think, and an end to a small one that repeats itself.
const DEFAULT_REPLY_TOKENS = 8192;

export interface ChatOptions extends Sampling {
  replyTokens?: number;
  warn(message: string): void;
}

/** A model behind Chat Completions. */
export function chatModel(
  server: Server,
  name: string,
  usage: Usage,
  { temperature, seed, replyTokens = DEFAULT_REPLY_TOKENS, warn }: ChatOptions,
): Model {
  const isOpenAi = /(?:^|\.)openai(?:\.azure)?\.com$/.test(server.host);
  const breakpoint = isOpenAi && /^gpt-(?:5\.[6-9]|[6-9])/.test(name);
  // These models take a temperature only when they do not reason, and some of them always reason.
  const reasoning = breakpoint && temperature !== undefined && { reasoning_effort: "none" };
  let accepted: Dialect = {
    formats: ["json_schema", "json_object", "none"],
    limits: isOpenAi
      ? ["max_completion_tokens", "none"]
      : ["max_tokens", "max_completion_tokens", "none"],
    optional: { temperature, seed, ...reasoning },
  };
  const accept = (dialect: Dialect): void => {
    for (const option of ["temperature", "seed"] as const)
      if (dialect.optional[option] === undefined && accepted.optional[option] !== undefined)
        warn(`${name} takes no ${option}, so --${option} has no effect on it.`);
    accepted = lasting(dialect);
  };
  return {
    name,
    usage,
    description: `${name} at ${server.route}`,
    async complete(request) {
      for (let dialect = accepted; ; ) {
        try {
          const body = { model: name, ...bodyOf(request, dialect, { breakpoint, replyTokens }) };
          const text = await server.post("/chat/completions", body, (reply) =>
            readReply(server, reply, request, usage),
          );
          accept(dialect);
          return text;
        } catch (error) {
          const simpler =
            error instanceof ServerFault && stepDown(dialect, error.fault, replyTokens);
          if (!simpler) throw error;
          dialect = simpler;
        }
      }
    },
  };
}

function bodyOf(
  { name, schema, system, user, repeat = 0 }: ModelRequest,
  dialect: Dialect,
  { breakpoint, replyTokens }: { breakpoint: boolean; replyTokens: number },
): object {
  const [format] = dialect.formats;
  const [limit = "none"] = dialect.limits;
  const { seed } = dialect.optional;
  const cached = [{ type: "text", text: system, prompt_cache_breakpoint: { mode: "explicit" } }];
  return {
    ...dialect.optional,
    ...(typeof seed === "number" && { seed: seed + repeat }),
    messages: [
      { role: "system", content: breakpoint ? cached : system },
      { role: "user", content: user },
    ],
    // Writing to the cache costs extra, and only the constant text will ever be read from it.
    ...(breakpoint && { prompt_cache_options: { mode: "explicit" } }),
    ...(format === "json_schema" && {
      response_format: { type: format, json_schema: { name, strict: true, schema } },
    }),
    ...(format === "json_object" && { response_format: { type: format } }),
    ...(limit !== "none" && { [limit]: replyTokens }),
  };
}

function readReply(server: Server, reply: JsonObject, request: ModelRequest, usage: Usage): string {
  const [choice] = asObjects(reply.choices);
  if (!choice)
    throw server.fault({ kind: "garbled", passing: true, says: "sent a reply with no choices." });
  const { content, refusal } = asObject(choice.message);
  const text =
    asString(content) ??
    asObjects(content)
      .map((part) => asString(part.text) ?? "")
      .join("");
  if (isObject(reply.usage)) addReported(usage, reply.usage);
  else addEstimate(usage, request, text);
  const unusable = (fault: Fault): ServerFault => {
    usage.unusable++;
    return server.fault(fault);
  };
  const incomplete = (says: string): ServerFault => unusable({ kind: "incomplete", says });
  if (choice.finish_reason === "error") throw server.fault(classify(500, choice.error));
  if (refusal)
    throw incomplete(`says that the model refused: ${clip(oneLine(String(refusal)), 200)}`);
  if (choice.finish_reason === "content_filter")
    throw incomplete("stopped the reply with its content filter.");
  if (choice.finish_reason === "length") {
    throw incomplete(
      "cut off the reply at its length limit. Raise replyTokens in ace.config.json. A local model may need a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH).",
    );
  }
  if (text.trim() === "")
    throw unusable({ kind: "blank", passing: true, says: "sent a blank reply." });
  return text;
}

function addReported(usage: Usage, reported: JsonObject): void {
  usage.calls++;
  usage.inputTokens += Number(reported.prompt_tokens) || 0;
  usage.outputTokens += Number(reported.completion_tokens) || 0;
  usage.cachedTokens += Number(asObject(reported.prompt_tokens_details).cached_tokens) || 0;
}
