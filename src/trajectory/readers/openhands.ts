import { asObject, asObjects, asString, isObject, type JsonObject } from "../../text/json.js";
import { textOf } from "../content.js";
import type { DocumentReader, EventReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { openhandsSdk } from "./openhands-sdk.js";
import { readState, readUserMessage, withTerminalNote } from "./openhands-turns.js";
import { readsAsShellFailure } from "./shell-failure.js";

const FORMAT = "openhands";
const SOURCES: unknown[] = ["agent", "user", "environment"];
const BOOKKEEPING =
  /^(?:null|system|change_agent_state|recall|condens\w+|summarize|start|initialize|pause|resume|stop)$/;
const HARNESS_ARGS = ["thought", "confirmation_state", "security_risk", "impl_source", "hidden"];
// `run_ipython` would pass for a shell.
const TOOL_NAMES = new Map([
  ["run", "execute_bash"],
  ["run_ipython", "execute_ipython_cell"],
]);

/** Actions and observations, as OpenHands logged them before its SDK. */
export const openhands = {
  format: FORMAT,

  claims: (record) =>
    SOURCES.includes(record.source) &&
    ((typeof record.action === "string" && isObject(record.args)) ||
      (typeof record.observation === "string" && ("content" in record || "extras" in record))),

  // Each conversation numbers its events from the start.
  startsRun: ({ id }, [first]) =>
    typeof id === "number" && typeof first?.id === "number" && id <= first.id,

  read(records): Transcript {
    const reading: EventState = {
      transcript: new Transcript(FORMAT),
      open: new Set(),
      delegates: [],
    };
    for (const record of records) {
      reading.transcript.consume(record);
      readFacts(reading.transcript, record);
      if (typeof record.action === "string") readAction(reading, record, record.action);
      else readObservation(reading, record);
    }
    return reading.transcript;
  },
} satisfies EventReader;

/** A line of a benchmark's `output.jsonl`, with either kind of event in its `history`. */
export const openhandsEvaluation: DocumentReader = {
  format: FORMAT,

  claims: (document) =>
    eventsIn(document).some((event) => openhands.claims(event) || openhandsSdk.claims(event)),

  read(document) {
    const events = eventsIn(document);
    const transcript = (events.some(openhandsSdk.claims) ? openhandsSdk : openhands).read(events);
    const { trajectory } = transcript;
    transcript.describe({ taskId: document.instance_id });
    const { resolved } = asObject(document.report ?? asObject(document.test_result).report);
    if (typeof resolved === "boolean") {
      transcript.consume({ resolved });
      trajectory.outcome = { ...trajectory.outcome, success: resolved };
    }
    // In a benchmark, a script plays the user.
    for (const step of trajectory.steps) {
      if ("instance_id" in document && step.type === "message" && step.role === "user")
        step.role = "system";
    }
    return transcript;
  },
};

/** The oldest histories hold pairs of an action and its observation. */
function eventsIn({ history }: JsonObject): JsonObject[] {
  return Array.isArray(history) ? asObjects(history.flat()) : [];
}

interface EventState {
  transcript: Transcript;
  /** The event ids of the calls that have no result yet. */
  open: Set<unknown>;
  /** A delegate writes into its parent's stream, until the observation that sums it up. */
  delegates: { id: unknown; agent: string }[];
}

function readFacts(transcript: Transcript, event: JsonObject): void {
  const { content, tools } = asObject(event.action === "system" && event.args);
  const extras = asObject(event.extras);
  transcript.describe({ time: event.timestamp, cwd: asObject(extras.metadata).working_dir, tools });
  const recalled = asObjects(extras.microagent_knowledge).map((each) => each.content);
  for (const text of [
    content,
    extras.repo_instructions,
    extras.conversation_instructions,
    ...recalled,
  ])
    transcript.prompted(textOf(text));
}

function readAction(reading: EventState, event: JsonObject, action: string): void {
  const { transcript, open, delegates } = reading;
  const { id, source, tool_call_metadata } = event;
  const args = asObject(event.args);
  const agent = delegates.at(-1)?.agent;
  if (BOOKKEEPING.test(action)) return;
  if (action === "message") {
    if (source === "user") readUserMessage(transcript, args.content, agent);
    else transcript.say(source === "agent" ? "assistant" : "system", args.content, agent);
  } else if (source === "agent" || tool_call_metadata) {
    transcript.say("assistant", args.thought, agent);
    const name = asObject(tool_call_metadata).function_name ?? TOOL_NAMES.get(action) ?? action;
    const given = Object.entries(args).filter(
      ([key, value]) => value !== null && !HARNESS_ARGS.includes(key),
    );
    transcript.call({ id, name, input: Object.fromEntries(given), agent });
    open.add(id);
    if (action === "delegate") delegates.push({ id, agent: asString(args.agent) || "sub-agent" });
    // Nothing answers this call.
    if (action === "finish" && open.delete(id)) transcript.result({ id, output: "" });
  } else if (!/^(?:run|read|write|edit|browse)/.test(action)) transcript.skipped++;
}

function readObservation({ transcript, open, delegates }: EventState, event: JsonObject): void {
  const kind = textOf(event.observation);
  const extras = asObject(event.extras);
  if (BOOKKEEPING.test(kind)) return;
  if (kind === "agent_state_changed") {
    if (delegates.length === 0) readState(transcript, extras.agent_state);
    return;
  }
  const id = (kind === "delegate" ? delegates.pop()?.id : undefined) ?? event.cause;
  const output =
    textOf(extras.formatted_output_and_error ?? event.content) || textOf(extras.outputs);
  if (open.delete(id))
    transcript.result({
      id,
      output: withTerminalNote(output, extras.metadata),
      failed: hasFailed(event, output),
    });
  else if (kind === "error") transcript.say("system", output, delegates.at(-1)?.agent);
  // What is left answers the user's own terminal or a set-up script, unless it has no cause.
  else if (id === undefined) transcript.skipped++;
}

function hasFailed({ observation, success, extras }: JsonObject, output: string): boolean {
  const { exit_code, metadata, error } = asObject(extras);
  const code = exit_code ?? asObject(metadata).exit_code ?? 0;
  if (success === false || code !== 0 || error === true) return true;
  if (observation === "error" || observation === "user_rejected") return true;
  // These tools report success whatever happened.
  if (observation === "run_ipython")
    return readsAsShellFailure(output.split("\n[Jupyter ", 1)[0] ?? "");
  return observation !== "run" && output.startsWith("ERROR:");
}
