import { asObject, asObjects, asString, isObject, type JsonObject } from "../../text/json.js";
import { textOf } from "../content.js";
import type { EventReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { readState, readUserMessage, withTerminalNote } from "./openhands-turns.js";

const FORMAT = "openhands";
const SOURCES: unknown[] = ["agent", "user", "environment", "hook"];
const BOOKKEEPING =
  /^(?:Condensation|Pause|Interrupt|Token|LLMCompletionLog|HookExecution|StreamingDelta)/;

/** The events of the OpenHands SDK. They do not name their conversation. */
export const openhandsSdk = {
  format: FORMAT,

  claims: ({ kind, source, id, timestamp }) =>
    typeof kind === "string" &&
    /^[A-Z]/.test(kind) &&
    SOURCES.includes(source) &&
    (id ?? timestamp) !== undefined,

  startsRun: (record, run) =>
    (record.id !== undefined && record.id === run[0]?.id) ||
    (isSystemPrompt(record) && run.some(isSystemPrompt)),

  read(records): Transcript {
    const transcript = new Transcript(FORMAT);
    const called = new Set<unknown>();
    for (const record of records) {
      transcript.consume(record);
      transcript.describe({ time: record.timestamp });
      readEvent(transcript, record, called);
    }
    return transcript;
  },
} satisfies EventReader;

function isSystemPrompt({ kind }: JsonObject): boolean {
  return kind === "SystemPromptEvent";
}

function readEvent(transcript: Transcript, event: JsonObject, called: Set<unknown>): void {
  const { tool_call_id: id, tool_name: name } = event;
  switch (event.kind) {
    case "SystemPromptEvent":
      // The SDK leaves a tool's name out, and gives it as the title of its own tools.
      transcript.describe({
        tools: asObjects(event.tools).map((tool) => tool.name ?? tool.title ?? tool),
      });
      for (const part of [event.system_prompt, event.dynamic_context])
        transcript.prompted(textOf(asObject(part).text ?? part));
      break;
    case "MessageEvent": {
      transcript.prompted(textOf(event.extended_content));
      const { content } = asObject(event.llm_message);
      // A sender is the agent that delegated to this one.
      if (event.source === "user" && event.sender && !transcript.trajectory.task)
        transcript.trajectory.agent = "sub-agent";
      if (event.source === "user") readUserMessage(transcript, content);
      else transcript.say(event.source === "agent" ? "assistant" : "system", content);
      break;
    }
    case "ActionEvent": {
      transcript.say("assistant", event.thought);
      // There is no action if the model's arguments were not valid.
      const input = isObject(event.action)
        ? { ...event.action, kind: undefined }
        : asObject(event.tool_call).arguments;
      transcript.call({ id, name, input });
      called.add(id);
      break;
    }
    case "ObservationEvent": {
      const observation = asObject(event.observation);
      const { content, output, error, is_error, command, metadata } = observation;
      const code = observation.exit_code ?? 0;
      if (!called.has(id)) transcript.call({ id, name, input: command ?? "" });
      const failed = Boolean(is_error || error) || code !== 0;
      const text = withTerminalNote(textOf(content ?? output) || textOf(error), metadata);
      transcript.result({ id, name, output: text, failed });
      transcript.describe({ cwd: asObject(metadata).working_dir });
      break;
    }
    case "AgentErrorEvent":
      transcript.result({ id, name, output: textOf(event.error), failed: true });
      break;
    case "UserRejectObservation": {
      const reason = asString(event.rejection_reason) ?? "";
      const isTyped = event.rejection_source !== "hook" && !/^User rejected\b/.test(reason);
      transcript.result({ id, name, output: isTyped ? "Rejected." : reason, failed: true });
      if (isTyped) transcript.say("user", reason);
      break;
    }
    case "ConversationErrorEvent":
      transcript.say("system", event.detail);
      break;
    case "ConversationStateUpdateEvent":
      if (event.key === "execution_status") readState(transcript, event.value);
      break;
    default:
      if (!BOOKKEEPING.test(textOf(event.kind))) transcript.skipped++;
  }
}
