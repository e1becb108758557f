import {
  type AgentInputItem,
  type CallModelInputFilter,
  getOrCreateTrace,
  type NonStreamRunOptions,
  Runner,
  type RunResult,
  type RunState,
  type StreamedRunResult,
  type StreamRunOptions,
  withCustomSpan,
} from "@openai/agents";
import { randomId } from "../text/hash.js";
import { asObject, asObjects } from "../text/json.js";
import { textOf } from "../trajectory/content.js";
import { ToolWatch } from "./agents-sdk/tool-watch.js";
import {
  type GivenOutcome,
  LearningRuns,
  type StartedRun,
  thrownOutcome,
  type WrapOptions,
} from "./library/learning-runs.js";
import type { OpenOptions } from "./library/options.js";
import { LibraryHandle, type Playbook, playbookOf } from "./library/playbook.js";
import { Recorder } from "./library/recorder.js";

export interface WrapAgentOptions<Result>
  extends Omit<OpenOptions, "playbook">,
    WrapOptions<Result> {
  /** One that is open already, or a name or a path. */
  playbook?: Playbook | string;
  /** For a model provider, or tracing, of your own. */
  runner?: Runner;
}

/** The SDK's own bound for an agent, whatever its context and output. */
type AnyAgent = Parameters<Runner["run"]>[0];

export interface WrappedAgent<Own extends AnyAgent> {
  /** As the SDK's `run`. Every option, `session` included, is passed through. */
  run<Context = undefined>(
    input: string | AgentInputItem[] | RunState<Context, Own>,
    options?: NonStreamRunOptions<Context>,
  ): Promise<RunResult<Context, Own>>;
  run<Context = undefined>(
    input: string | AgentInputItem[] | RunState<Context, Own>,
    options: StreamRunOptions<Context>,
  ): Promise<StreamedRunResult<Context, Own>>;
  /** Waits for what is still being learned, as after a stream. */
  settled(): Promise<void>;
}

type Ended<Own extends AnyAgent> = RunResult<unknown, Own> | StreamedRunResult<unknown, Own>;

/** Gives an agent the playbook, and learns from each of its runs. `agent` itself is not changed. */
export function wrapAgent<Own extends AnyAgent>(
  agent: Own,
  options: WrapAgentOptions<Ended<Own>> = {},
): WrappedAgent<Own> {
  type Result = Ended<Own>;
  const { playbook, runner = new Runner() } = options;
  const opened = new LibraryHandle({
    ...options,
    playbook: typeof playbook === "string" ? playbook : undefined,
  });
  const { rendering, learn } = typeof playbook === "object" ? playbook : playbookOf(opened);
  // A model that is named here comes before that of a playbook that is open already.
  const { model, reflectorModel, curatorModel } = options;
  const runs = new LearningRuns<Result>(
    { rendering, learn, warn: opened.warn },
    { ...options, learn: { model, reflectorModel, curatorModel, ...options.learn } },
  );

  const learnFrom = (
    started: StartedRun,
    recorder: Recorder,
    outcome: GivenOutcome | undefined,
  ): Promise<unknown> =>
    inSpan(runner, async () => {
      const { trajectories, usage } = await runs.learn(
        started,
        recorder.trajectory(outcome),
        agent.name,
      );
      const [{ status, commit, ops } = { status: "left out", commit: null, ops: [] }] =
        trajectories;
      return { status, commit, ops: ops.length, tokens: usage.inputTokens + usage.outputTokens };
    });

  const ended = async (started: StartedRun, watch: ToolWatch, result: Result): Promise<void> => {
    const recorder = await watch.recorded();
    // A run that was cancelled, or waits for an approval, has no outcome yet.
    const isWhole =
      result.interruptions.length === 0 && !("cancelled" in result && result.cancelled);
    const lastCall = recorder.history().findLast((event) => event.type === "tool");
    recordReplies(recorder, result.output);
    const judged = isWhole ? await runs.outcomeOf(result) : undefined;
    await learnFrom(
      started,
      recorder,
      judged ?? (isWhole && lastCall?.failed ? { success: false } : undefined),
    );
  };

  const failed = async (
    started: StartedRun,
    watch: ToolWatch,
    error: unknown,
  ): Promise<unknown> => {
    const recorder = await watch.recorded();
    return learnFrom(started, recorder, thrownOutcome(recorder, error));
  };

  /** By the state from which a run can be resumed. */
  const keys = new WeakMap<object, string>();

  async function run(
    input: string | AgentInputItem[] | RunState<unknown, Own>,
    given?: Pick<NonStreamRunOptions, "callModelInputFilter" | "session" | "conversationId">,
  ): Promise<Result> {
    const recorder = new Recorder(taskIn(input));
    // The turns of one conversation share a key, and so do the parts of a run that was interrupted.
    const runKey = (typeof input === "object" && keys.get(input)) || randomId();
    const ownKey = async (): Promise<string> =>
      (await given?.session?.getSessionId()) || given?.conversationId || runKey;
    const started = await runs.start(recorder.task, [input, given], ownKey);
    const callModelInputFilter = addingPlaybook(
      started.playbook,
      given?.callModelInputFilter ?? runner.config.callModelInputFilter,
    );
    const watch = new ToolWatch(recorder);
    const watched = runner.config.tracingDisabled ? watch.withSpans(agent) : agent;
    const runOptions: object = { ...given, callModelInputFilter };
    let result: Result;
    try {
      result = await watch.during(runner, () => runner.run(watched, input, runOptions));
    } catch (error) {
      await runs.after(() => failed(started, watch, error));
      throw error;
    }
    keys.set(result.state, runKey);
    const stream = result as Result;
    if ("completed" in stream)
      void runs.after(
        () =>
          stream.completed.then(
            () => ended(started, watch, stream),
            (error) => failed(started, watch, error),
          ),
        stream.completed,
      );
    else await runs.after(() => ended(started, watch, result));
    return result;
  }

  return { run: run as WrappedAgent<Own>["run"], settled: () => runs.settled() };
}

/** Every model call of a run passes through this, after a handoff too. The user's own comes last. */
function addingPlaybook(playbook: string, own?: CallModelInputFilter): CallModelInputFilter {
  return (call) => {
    const { instructions } = call.modelData;
    const modelData = {
      ...call.modelData,
      instructions: [instructions, playbook].filter(Boolean).join("\n\n") || instructions,
    };
    return own ? own({ ...call, modelData }) : modelData;
  };
}

function taskIn(input: unknown): string {
  const items =
    typeof input === "string"
      ? [{ role: "user", content: input }]
      : asObjects(asObject(input).history ?? input);
  return textOf(items.findLast(({ role }) => role === "user")?.content);
}

function recordReplies(recorder: Recorder, items: readonly object[]): void {
  for (const { type, role, content, name, arguments: input, output, status } of asObjects(items)) {
    if (role === "assistant") recorder.message(textOf(content));
    else if (type === "hosted_tool_call")
      recorder.tool(
        String(name),
        input,
        status === "failed" ? { error: output ?? status } : { output },
      );
  }
}

/** It joins the caller's trace if there is one. It holds counts, and no text from the run. */
async function inSpan(
  runner: Runner,
  learning: () => Promise<Record<string, unknown>>,
): Promise<unknown> {
  if (runner.config.tracingDisabled) return learning();
  const name = "ace.learn";
  const work = (): Promise<unknown> =>
    withCustomSpan(async (span) => Object.assign(span.spanData.data, await learning()), {
      data: { name, data: {} },
    });
  return getOrCreateTrace(work, { name });
}
