import { asObject, asObjects, asString, type JsonObject } from "../../text/json.js";
import { textOf, wordsOf } from "../content.js";
import type { DocumentReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { readExpectedActions } from "./expected-actions.js";
import { readChatMessage } from "./openai-chat.js";
import { readEnding } from "./run-ending.js";

const FORMAT = "tau2";
const MARKER = /###(?:STOP|TRANSFER|OUT-OF-SCOPE)###/g;

/** A results file, or one simulation saved by itself. */
export const tau2: DocumentReader = {
  format: FORMAT,

  claims: (document) =>
    isSimulation(document) || asObjects(document.simulations).some(isSimulation),

  read(document) {
    const tasks = new Map(asObjects(document.tasks).map((task) => [task.id, task]));
    const environment = asObject(asObject(document.info).environment_info);
    return asObjects(document.simulations ?? [document]).map((simulation) =>
      readSimulation(simulation, tasks.get(simulation.task_id) ?? {}, environment),
    );
  },
};

function isSimulation(record: JsonObject): boolean {
  const isJudged = "termination_reason" in record || "reward_info" in record;
  return "task_id" in record && "messages" in record && isJudged;
}

function readSimulation(
  simulation: JsonObject,
  task: JsonObject,
  environment: JsonObject,
): Transcript {
  const transcript = new Transcript(FORMAT);
  const { id, task_id, trial, termination_reason } = simulation;
  const { trajectory } = transcript;
  if (typeof id === "string" && id)
    transcript.ownId = [FORMAT, id, textOf(task_id), textOf(simulation.start_time)];
  transcript.consume({ task_id, trial });
  for (const message of asObjects(simulation.messages)) {
    transcript.consume(message);
    for (const part of asObjects(message.tool_messages ?? [message])) readMessage(transcript, part);
  }
  // A voice run may keep only its audio ticks.
  if (!simulation.messages) transcript.skipped += asObjects(simulation.ticks).length;
  // An agent that works solo has no user, and gets the ticket.
  if (trajectory.steps.length > 0) trajectory.task ??= asString(task.ticket)?.trim();
  const verdict = asObject(simulation.reward_info);
  readEnding(transcript, termination_reason, verdict.reward);
  if (trajectory.outcome?.success === false)
    trajectory.outcome.feedback = unmetChecks(verdict).join("\n") || undefined;
  const { actions, communicate_info } = asObject(task.evaluation_criteria);
  // A simulation saved by itself has no task, but its checks repeat what was expected.
  const checked = asObjects(verdict.action_checks).map(({ action }) => action);
  const toTell = communicate_info ?? asObjects(verdict.communicate_checks).map(({ info }) => info);
  readExpectedActions(transcript, actions ?? (checked.length > 0 && checked), toTell);
  transcript.prompted(textOf(simulation.policy ?? environment.policy));
  transcript.describe({
    time: simulation.start_time ?? simulation.timestamp,
    taskId: task_id,
    tools: Object.keys(asObject(environment.tool_defs)),
  });
  return transcript;
}

function readMessage(transcript: Transcript, message: JsonObject): void {
  const { role, id, error, requestor } = message;
  const text = (role === "user" ? wordsOf : textOf)(message.content);
  // The user has tools too. The agent sees neither those calls nor their results.
  if (role !== "tool")
    readChatMessage(transcript, { ...message, content: text.replace(MARKER, "") });
  else if (requestor !== "user") transcript.result({ id, output: text, failed: error === true });
}

/** Why the grader gave no reward, which the conversation alone seldom shows. */
function unmetChecks(verdict: JsonObject): string[] {
  const unmet = (checks: unknown): JsonObject[] =>
    asObjects(checks).filter(({ met, action_match }) => (met ?? action_match) === false);
  const call = ({ name, func_name, arguments: args }: JsonObject): string =>
    `${textOf(name ?? func_name)} ${textOf(args)}`;
  return [
    unmet(verdict.action_checks).map(({ action }) => `Missing call: ${call(asObject(action))}`),
    unmet(verdict.env_assertions).map((check) => `Not met: ${call(asObject(check.env_assertion))}`),
    unmet(verdict.nl_assertions).map(({ nl_assertion }) => `Not met: ${textOf(nl_assertion)}`),
    unmet(verdict.communicate_checks).map(({ info }) => `Not told to the user: ${textOf(info)}`),
  ].flat();
}
