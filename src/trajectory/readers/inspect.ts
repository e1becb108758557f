import { asObject, asObjects, asString, isObject, type JsonObject } from "../../text/json.js";
import { isShellTool, readsAsFailure, textOf } from "../content.js";
import type { DocumentReader } from "../reader.js";
import { rewarded } from "../trajectory.js";
import type { Transcript } from "../transcript.js";
import { readChat } from "./openai-chat.js";
import { readsAsShellFailure } from "./shell-failure.js";

const FORMAT = "inspect";
const ATTACHMENT = /^(?:attachment|tc):\/\/(\w{1,100})$/;
const GRADES = new Map(
  Object.entries({ c: 1, p: 0.5, i: 0, n: 0, yes: 1, no: 0, true: 1, false: 0 }),
);

/** An Inspect AI log, one of its samples, or a sample's messages. Each sample and epoch is a run. */
export const inspect: DocumentReader = {
  format: FORMAT,

  claims: (document) => isLog(document) || isSample(document),

  read: (document) =>
    isLog(document)
      ? asObjects(document.samples).map((sample) => readSample(sample, asObject(document.eval)))
      : readSample(document, {}),
};

function isLog(document: JsonObject): boolean {
  return (
    isObject(document.eval) && !document.messages && ("samples" in document || "plan" in document)
  );
}

function isSample(document: JsonObject): boolean {
  const namesTool = ({ tool_calls }: JsonObject): boolean =>
    asObjects(tool_calls).some((call) => typeof call.function === "string");
  const messages = asObjects(document.messages);
  return (
    (messages.length > 0 && "epoch" in document && "target" in document) || messages.some(namesTool)
  );
}

function readSample(sample: JsonObject, evaluation: JsonObject): Transcript {
  const attachments = asObject(sample.attachments);
  const whole = (value: unknown): JsonObject => asObject(withAttachments(value, attachments));
  const transcript = readChat(FORMAT, sample, (into, message) => readMessage(into, whole(message)));
  const { steps } = transcript.trajectory;
  const events = asObjects(sample.events);
  const [choice] = asObjects(asObject(sample.output).choices);
  const answer = textOf(whole(choice?.message).content).trim();
  // A solver that keeps its own conversation leaves only the prompt among the messages.
  if (!steps.some((step) => step.type === "tool" || step.role === "assistant")) {
    for (const event of events.filter(({ event }) => event === "tool").map(whole)) {
      transcript.call({ id: event.id, name: event.function, input: event.arguments });
      readResult(transcript, { ...event, tool_call_id: event.id, content: event.result });
    }
    transcript.say("assistant", answer);
  }
  const id = textOf(sample.id);
  transcript.describe({
    time: sample.started_at ?? events[0]?.timestamp ?? evaluation.created,
    // Each task numbers its samples from 1.
    taskId: id && [asString(evaluation.task), id].filter(Boolean).join("/"),
    tools: events.flatMap(({ event, tools }) => (event === "model" ? asObjects(tools) : [])),
  });
  readVerdict(transcript, sample, answer);
  return transcript;
}

/** Inspect keeps a long text once, and refers to it wherever it stood. */
function withAttachments(value: unknown, attachments: JsonObject): unknown {
  if (typeof value === "string")
    return asString(attachments[ATTACHMENT.exec(value)?.[1] ?? ""]) ?? value;
  if (Array.isArray(value)) return value.map((each) => withAttachments(each, attachments));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, withAttachments(each, attachments)]),
  );
}

function readMessage(transcript: Transcript, message: JsonObject): void {
  const { role, content, source } = message;
  const blocks = asObjects(content);
  const text = Array.isArray(content) ? blocks.filter(({ type }) => type === "text") : content;
  if (role === "assistant") {
    // The provider ran these tools itself, so one block holds the call and its result.
    for (const block of blocks.filter(({ type }) => type === "tool_use")) {
      const { id, name, result, error } = block;
      transcript.call({ id, name: name || block.tool_type, input: block.arguments });
      transcript.result({ id, output: textOf(error || result), failed: Boolean(error) });
    }
    transcript.say(role, text);
    for (const call of asObjects(message.tool_calls))
      transcript.call({ id: call.id, name: call.function, input: call.arguments });
  } else if (role === "tool") readResult(transcript, message);
  else if (role === "user") {
    // Any other turn after the task is the solver's: a nudge, a critique or a tool's picture.
    const isTyped = source === "input" || source === "operator";
    if (isTyped || transcript.trajectory.task === undefined) transcript.userTurn(content);
    else transcript.say("system", text);
  } else if (role === "system") transcript.say(role, text);
  else transcript.skipped++;
}

function readResult(transcript: Transcript, message: JsonObject): void {
  const { tool_call_id: id, function: name, content } = message;
  const error = message.error ?? message.tool_error;
  const output = [textOf(content), textOf(asObject(error).message ?? error)]
    .filter(Boolean)
    .join("\n");
  // The bash and python tools report no error when what they ran fails.
  const runsCode = name === "python" || isShellTool(textOf(name));
  const failed = Boolean(error) || (runsCode ? readsAsShellFailure : readsAsFailure)(output);
  transcript.result({ id, name, output, failed });
}

function readVerdict(transcript: Transcript, sample: JsonObject, answer: string): void {
  const scores = Object.entries(
    asObject(sample.scores ?? (sample.score && { score: sample.score })),
  );
  const error = asString(asObject(sample.error).message);
  transcript.say("system", error);
  for (const [scorer, score] of scores) {
    const { value, explanation } = asObject(score);
    // An explanation often repeats the model's answer or a program's output, so it is no feedback.
    const why = textOf(explanation).trim() === answer ? "" : textOf(explanation);
    if (why || scores.length > 1 || rewardOf(value) === undefined)
      transcript.say("system", `Score by ${scorer}: ${textOf(value)}\n${why}`);
  }
  // The first scorer is the one that Inspect reports.
  const reward = rewardOf(asObject(scores[0]?.[1]).value);
  const limit = asString(asObject(sample.limit).type);
  const status = sample.error ? "error" : limit && `${limit} limit`;
  const expected = [sample.target].flat().map(textOf).filter(Boolean).join("\n");
  if (reward === undefined && !status && !expected) return;
  transcript.trajectory.outcome = {
    ...(reward !== undefined && rewarded(reward)),
    ...(status && { status }),
    ...(expected && { expected }),
  };
}

/** A number on another scale, such as 3 of 10, is no verdict. */
function rewardOf(value: unknown): number | undefined {
  const text = textOf(value).trim().toLowerCase();
  const reward = GRADES.get(text) ?? (text ? Number(text) : Number.NaN);
  return reward >= 0 && reward <= 1 ? reward : undefined;
}
