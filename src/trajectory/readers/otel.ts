import { asString } from "../../text/json.js";
import type { EventReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { Conversation, labelledTask, toolNameOf } from "./otel-conversation.js";
import { describeSpans } from "./otel-facts.js";
import { answerIn, type Exchange, exchangeOf, promptIn } from "./otel-messages.js";
import { firstOf, rawSpansIn, type Span, spanOf } from "./otel-spans.js";

const FORMAT = "otel";

type Spans = ReadonlyMap<string, Span>;

/** OpenTelemetry traces, in the GenAI conventions or OpenInference's. One trace is one run. */
export const otel: EventReader = {
  format: FORMAT,
  claims: (record) => rawSpansIn(record).length > 0,
  // An exporter mixes traces in its batches, so none is known to be whole before the log ends.
  startsRun: () => false,

  read(records) {
    const traces = new Map<string, Map<string, Span>>();
    for (const span of records.flatMap(rawSpansIn).map(spanOf)) {
      const spans = traces.get(span.traceId) ?? new Map<string, Span>();
      // A batch that was sent again repeats its spans.
      traces.set(span.traceId, spans.set(span.id || `#${spans.size}`, span));
    }
    return [...traces].map(([id, spans]) => readTrace(id, spans));
  },
};

function readTrace(traceId: string, spans: Spans): Transcript {
  const transcript = new Transcript(FORMAT);
  if (/[^0]/.test(traceId)) transcript.ownId = [FORMAT, traceId];
  // A span is exported when it ends, so this order only grows, however a backend lists them.
  const ended = [...spans.values()].sort((a, b) => a.end - b.end || (a.id < b.id ? -1 : 1));
  const places = new Map(ended.map((span, at) => [span, at + 1]));
  let consumed = 0;
  readSpans(transcript, spans, (span) => {
    const count = (span && places.get(span)) ?? ended.length;
    for (; consumed < count; consumed++) transcript.consume(ended[consumed]?.raw);
  });
  return transcript;
}

/** Turns one trace's spans into steps. `reach` is told of each before it is read, and last of none. */
export function readSpans(
  transcript: Transcript,
  spans: Spans,
  reach?: (span?: Span) => void,
): void {
  const started = [...spans.values()].sort((a, b) => a.start - b.start);
  describeSpans(transcript, started);
  const exchanges = modelCalls(started, spans);
  const tasks = [...new Set([...exchanges.values()].flatMap((each) => labelledTask(each) ?? []))];
  const conversation = new Conversation(transcript, tasks.length > 0);
  const owners = ownersOf(started, spans);
  // Some SDKs record no model calls, and put their messages on the span of the agent itself.
  const actorOf = (span: Span | undefined): string | undefined =>
    span && isAgent(span) ? ownerName(span) : owners.get(span);
  const lead = actorOf(exchanges.keys().next().value ?? started.find(isTool));
  // Such an agent's last words come after the calls that it made.
  const endings: { at: number; read(): void }[] = [];
  for (const span of started) {
    const exchange = exchanges.get(span);
    if (!exchange && !isToolCall(span, spans)) continue;
    while ((endings.at(-1)?.at ?? Infinity) < span.start) endings.pop()?.read();
    reach?.(span);
    const actor = actorOf(span);
    const agent = actor === lead ? undefined : actor;
    if (!exchange) conversation.toolSpan(span, agent);
    else if (!isAgent(span))
      conversation.modelCall(exchange, agent ?? managedAgent(exchange, tasks));
    else {
      const last = exchange.output.findLastIndex(({ calls }) => calls.length > 0) + 1;
      const input = exchange.input.length > 0 ? exchange.input : promptIn(span);
      conversation.modelCall({ input, output: exchange.output.slice(0, last) }, agent);
      const output = exchange.output.slice(last);
      endings.push({
        at: span.end,
        read: () => conversation.modelCall({ input: [], output }, agent),
      });
    }
  }
  reach?.();
  for (const { read } of endings.reverse()) read();
  readRoot(transcript, started);
  if (started.some((span) => !span.parentId && span.error !== undefined && !isTool(span)))
    transcript.trajectory.outcome = { status: "error" };
}

/** The outermost agent's input and output, where no message gave the task or the answer. */
function readRoot(transcript: Transcript, started: readonly Span[]): void {
  const { trajectory } = transcript;
  const roots = started.filter((span) => isAgent(span) || kindOf(span) === "chain");
  const root = roots.find(({ attributes }) => attributes.has("input.value")) ?? roots[0];
  if (!root) return;
  const hasTask = trajectory.task !== undefined;
  if (!hasTask) transcript.userTurn(promptIn(root).find(({ role }) => role === "user")?.text);
  const said = trajectory.steps.flatMap((step) =>
    step.type === "message" && step.role === "assistant" ? step.text : [],
  );
  const answer = answerIn(root).trim();
  if (hasTask ? said.length === 0 : !said.includes(answer)) transcript.say("assistant", answer);
}

function isAgent(span: Span): boolean {
  return /^(?:invoke_)?agent$/.test(kindOf(span));
}

function kindOf({ attributes, raw, name }: Span): string {
  const keys = ["openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind"];
  return (asString(firstOf(attributes, ...keys) ?? raw.span_kind) ?? name).toLowerCase();
}

export function isTool(span: Span): boolean {
  return (
    /^(?:tool|execute_tool|ai\.toolcall)$/.test(kindOf(span)) ||
    (span.name.startsWith("running tool") && span.attributes.has("gen_ai.tool.name"))
  );
}

/** Two instrumentations may each wrap the same call. */
function isToolCall(span: Span, spans: Spans): boolean {
  const parent = spans.get(span.parentId);
  return isTool(span) && !(parent && isTool(parent) && toolNameOf(parent) === toolNameOf(span));
}

/** Frameworks and clients each record the same model call. The innermost span is the one read. */
function modelCalls(started: readonly Span[], spans: Spans): Map<Span, Exchange> {
  const calls = new Map<Span, Exchange>();
  const outer = new Set<Span>();
  for (const span of started.filter((each) => !isTool(each) && !/^embed/.test(kindOf(each)))) {
    const exchange = exchangeOf(span);
    if (exchange.input.length + exchange.output.length === 0) continue;
    calls.set(span, exchange);
    let above = spans.get(span.parentId);
    for (; above && !outer.has(above) && !isTool(above); above = spans.get(above.parentId))
      outer.add(above);
  }
  for (const span of outer) calls.delete(span);
  return calls;
}

/** The name of the nearest agent or tool around each span. */
function ownersOf(
  started: readonly Span[],
  spans: Spans,
): Map<Span | undefined, string | undefined> {
  const owners = new Map<Span | undefined, string | undefined>();
  for (const span of started) {
    // A child can start in the same tick as its parent, so the parent may not be done yet.
    const path = new Set<Span>();
    let at: Span | undefined = span;
    for (; at && !owners.has(at) && !path.has(at); at = spans.get(at.parentId)) path.add(at);
    for (const each of [...path].reverse()) {
      const parent = spans.get(each.parentId);
      owners.set(each, parent && (ownerName(parent) ?? owners.get(parent)));
    }
  }
  return owners;
}

function ownerName(span: Span): string | undefined {
  if (isTool(span)) return toolNameOf(span);
  if (!isAgent(span)) return undefined;
  return asString(firstOf(span.attributes, "gen_ai.agent.name", "agent.name")) ?? span.name;
}

/** With no agent spans, a smolagents sub-agent shows only by working on another task. */
function managedAgent(exchange: Exchange, tasks: readonly string[]): string | undefined {
  const task =
    labelledTask(exchange) ??
    tasks.findLast((each) => exchange.input.some(({ text }) => text.includes(each)));
  if (task === undefined || task === tasks[0]) return undefined;
  return /agent named '([^']{1,100})'/.exec(task)?.[1] ?? "sub-agent";
}
