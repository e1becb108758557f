import { asObject, asObjects } from "../../text/json.js";
import { textOf } from "../content.js";
import type { Transcript } from "../transcript.js";
import { decoded } from "./otel-messages.js";
import { firstOf, listAt, type Span } from "./otel-spans.js";

/** Notes a trace's start, its tools, and a playbook in instructions that are no message. */
export function describeSpans(transcript: Transcript, started: readonly Span[]): void {
  for (const { attributes, start } of started) {
    const { config } = asObject(decoded(attributes.get("gcp.vertex.agent.llm_request")));
    const { tools, system_instruction } = asObject(config);
    const keys = ["gen_ai.tool.definitions", "gen_ai.agent.tools", "ai.prompt.tools"];
    const defined = [
      ...[decoded(firstOf(attributes, ...keys)) ?? tools].flat(),
      ...listAt(attributes, "llm.tools").map((tool) => tool.get("tool.json_schema")),
      ...listAt(attributes, "llm.request.functions").map((tool) => tool.get("name")),
    ];
    transcript.describe({ time: start, tools: defined.map(decoded) });
    const given = decoded(attributes.get("gen_ai.system_instructions") ?? system_instruction);
    const parts = asObjects(given).map(({ content, text }) => textOf(content ?? text));
    transcript.prompted(parts.join("\n") || textOf(given));
  }
}
