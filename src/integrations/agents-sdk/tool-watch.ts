import { AsyncLocalStorage } from "node:async_hooks";
import {
  getCurrentSpan,
  NoopTrace,
  type Runner,
  type Tool,
  withFunctionSpan,
  withTrace,
} from "@openai/agents";
import { asObject, asString } from "../../text/json.js";
import type { Recorder } from "../library/recorder.js";
import { watchForCaughtError } from "./caught-error.js";

const DEFAULT_ERROR =
  /^An error occurred while running the tool\.(?: Please try again\.)?(?: Error: )?/;
const WITHHELD = /^Tool execution failed\. Error details are redacted\.$/;

interface WatchedCall {
  name: string;
  input: unknown;
  error?: string;
  caughtError?: () => Promise<string | undefined>;
}

const current = new AsyncLocalStorage<ToolWatch>();
const watched = new WeakSet<Runner>();

/** Records the tool calls of one run, those after a handoff too. */
export class ToolWatch {
  private readonly open = new Map<unknown, WatchedCall>();
  private recording: Promise<void> = Promise.resolve();

  constructor(private readonly recorder: Recorder) {}

  /** A runner serves many runs at once, so each event finds its own by the async context. */
  during<Result>(runner: Runner, run: () => Result): Result {
    if (!watched.has(runner)) {
      watched.add(runner);
      runner.on("agent_tool_start", (_, __, { name }, { toolCall }) =>
        current.getStore()?.start(name, toolCall),
      );
      runner.on("agent_tool_end", (_, __, ___, output, { toolCall }) =>
        current.getStore()?.end(output, toolCall),
      );
    }
    return current.run(this, run);
  }

  /** The recorder, once every call that has ended is in it. */
  async recorded(): Promise<Recorder> {
    await this.recording;
    return this.recorder;
  }

  private start(name: string, toolCall: object): void {
    const { callId, arguments: args, action, operation } = asObject(toolCall);
    this.open.set(callId, { name, input: args ?? action ?? operation });
    this.listen(callId);
  }

  /**
   * A tool that throws is reported as completed, and its errorFunction may return anything. The
   * call's span is the one place that is always told, even if it keeps nothing or is not told why.
   */
  private listen(callId: unknown): void {
    const [call, span] = [this.open.get(callId), getCurrentSpan()];
    if (!call) return;
    call.caughtError = watchForCaughtError();
    if (span?.spanData.type !== "function") return;
    const setError = span.setError.bind(span);
    span.setError = (error) => {
      call.error ??= asString(error.data?.error) ?? error.message;
      setError(error);
    };
  }

  /** A runner with tracing off gives a call no span, so this gives each one that goes nowhere. */
  withSpans<Agent extends { tools: Tool[] }>(agent: Agent): Agent {
    // A clone would lose the agent's listeners.
    return Object.assign(Object.create(agent), {
      tools: agent.tools.map((tool) => this.withSpan(tool)),
    });
  }

  private withSpan(tool: Tool): Tool {
    if (tool.type !== "function") return tool;
    const invoke: typeof tool.invoke = (context, input, details) =>
      withTrace(new NoopTrace(), () =>
        withFunctionSpan(
          async () => {
            this.listen(details?.toolCall?.callId);
            return tool.invoke(context, input, details);
          },
          { data: { name: tool.name } },
        ),
      );
    return { ...tool, invoke };
  }

  private end(output: string, toolCall: object): void {
    const { callId } = asObject(toolCall);
    const call = this.open.get(callId);
    if (!call) return;
    this.open.delete(callId);
    this.recording = this.recording.then(async () =>
      this.recorder.tool(call.name, call.input, { output, error: await errorOf(call, output) }),
    );
  }
}

async function errorOf(call: WatchedCall, output: string): Promise<string | undefined> {
  const told =
    call.error ?? (DEFAULT_ERROR.test(output) ? output.replace(DEFAULT_ERROR, "") : undefined);
  if (told === undefined || (told !== "" && !WITHHELD.test(told))) return told;
  return (await call.caughtError?.()) ?? output;
}
