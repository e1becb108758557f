import { asObject, asString } from "../../text/json.js";
import { stripEscapeCodes } from "../../text/plain.js";
import { readsAsFailure, textOf } from "../content.js";
import type { ToolStep } from "../trajectory.js";
import type { Call, Transcript } from "../transcript.js";
import { decoded, type Exchange, type SpanMessage } from "./otel-messages.js";
import { firstOf, type Span } from "./otel-spans.js";

// smolagents labels a task so. Its other user turns are results and its own prompts.
const NEW_TASK = "New task:\n";
const OBSERVATION = /^(?:Call id: \S{1,100}\s{1,4})?(?:Observation:\s*|(?=Error:))/;

export function toolNameOf({ attributes, name }: Span): string {
  return (
    asString(
      firstOf(
        attributes,
        "gen_ai.tool.name",
        "tool.name",
        "ai.toolCall.name",
        "traceloop.entity.name",
      ),
    ) ?? name.replace(/^(?:execute_tool|running tool:) /, "")
  );
}

export function labelledTask({ input }: Exchange): string | undefined {
  const turn = input.find(({ role, text }) => role === "user" && text.startsWith(NEW_TASK));
  return turn?.text.slice(NEW_TASK.length);
}

/** Turns model calls and tool spans into steps. Each repeats much of what the others say. */
export class Conversation {
  private readonly started = new Set<string | undefined>();
  private readonly seen = new Set<string>();
  private readonly byId = new Map<unknown, ToolStep>();
  /** Each agent's calls, and those to each of its tools, with where the oldest open one may be. */
  private readonly queues = new Map<string, { steps: ToolStep[]; next: number }>();
  /** The user's first turn. A model call that lacks it is some side job of the program's. */
  private opening: string | undefined;

  constructor(
    private readonly transcript: Transcript,
    private readonly labelsTasks: boolean,
  ) {}

  modelCall({ input, output }: Exchange, agent: string | undefined): void {
    const turns = input.filter(({ role, text }) => role === "user" && text);
    if (!agent) this.opening ??= turns[0]?.text;
    const withUser = turns.some(({ text }) => text === this.opening);
    // All before the last reply is history, which only the agent's first call has to tell.
    const from = this.started.has(agent) ? input.findLastIndex(isReply) + 1 : 0;
    this.started.add(agent);
    for (const [at, message] of input.entries()) {
      const isTask = message.role === "user" && message.text.startsWith(NEW_TASK);
      if (at < from && !isTask) continue;
      const key = JSON.stringify([agent, at, message]);
      if (!this.seen.has(key)) this.read(message, agent, withUser);
      this.seen.add(key);
    }
    for (const message of output) this.read(message, agent, false);
  }

  toolSpan(span: Span, agent: string | undefined): void {
    const { attributes, error } = span;
    const name = toolNameOf(span);
    const id = firstOf(
      attributes,
      "gen_ai.tool.call.id",
      "tool_call.id",
      "tool.id",
      "ai.toolCall.id",
    );
    const input = firstOf(
      attributes,
      "gen_ai.tool.call.arguments",
      "gen_ai.tool.args",
      "gcp.vertex.agent.tool_call_args",
      "ai.toolCall.args",
      "traceloop.entity.input",
      "tool_arguments",
      "input.value",
    );
    const result = firstOf(
      attributes,
      "gen_ai.tool.call.result",
      "gen_ai.output",
      "gcp.vertex.agent.tool_response",
      "ai.toolCall.result",
      "traceloop.entity.output",
      "tool_response",
      "output.value",
    );
    const known = this.byId.get(id);
    const step =
      (known?.unfinished ? known : this.oldestOpen(agent, name)) ??
      this.call({ id, name, input: input ?? "", agent });
    // MCP servers wrap their text, and flag their own errors.
    const { content, isError, is_error } = asObject(decoded(result));
    const output = textOf(Array.isArray(content) ? content : result) || (error ?? "");
    this.finish(step, output, error !== undefined || (isError ?? is_error) === true);
  }

  private read(message: SpanMessage, agent: string | undefined, withUser: boolean): void {
    const { role, text, calls, results } = message;
    for (const { id, output, failed } of results) {
      // A tool span tells the result first, unless it was set to record no content.
      const step = this.byId.get(id) ?? this.oldestOpen(agent);
      if (step && !step.output) this.finish(step, output, step.failed || failed);
    }
    if (role === "user") this.userTurn(text, agent, withUser);
    else if (role === "assistant" || role === "system") this.transcript.say(role, text, agent);
    for (const call of calls) this.call({ ...call, agent });
  }

  private userTurn(text: string, agent: string | undefined, withUser: boolean): void {
    const { transcript } = this;
    transcript.prompted(text);
    const observation = OBSERVATION.exec(text);
    const step = observation && this.oldestOpen(agent);
    if (step) this.finish(step, text.slice(observation[0].length));
    else if (text.startsWith(NEW_TASK)) transcript.userTurn(text.slice(NEW_TASK.length), agent);
    else if (observation && transcript.trajectory.task) transcript.say("system", text, agent);
    else if (this.labelsTasks) return;
    else if (withUser) transcript.userTurn(text, agent);
    else transcript.say("system", text, agent);
  }

  private call(call: Call): ToolStep {
    const step = this.transcript.call(call);
    if (call.id) this.byId.set(call.id, step);
    for (const key of [queueKey(step.agent), queueKey(step.agent, step.name)]) {
      if (!this.queues.get(key)?.steps.push(step)) this.queues.set(key, { steps: [step], next: 0 });
    }
    return step;
  }

  private oldestOpen(agent: string | undefined, name?: string): ToolStep | undefined {
    const queue = this.queues.get(queueKey(agent, name));
    if (!queue) return undefined;
    while (queue.next < queue.steps.length && !queue.steps[queue.next]?.unfinished) queue.next++;
    return queue.steps[queue.next];
  }

  private finish(step: ToolStep, output: string, failed = false): void {
    step.output = stripEscapeCodes(output);
    step.failed = failed || readsAsFailure(output);
    step.unfinished = undefined;
    this.transcript.touch(step);
  }
}

function queueKey(agent: string | undefined, tool?: string): string {
  return JSON.stringify([agent, tool]);
}

function isReply({ role }: SpanMessage): boolean {
  return role === "assistant";
}
