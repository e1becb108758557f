import { asObject, asObjects, asString, type JsonObject } from "../../text/json.js";
import { isShellTool, readsAsFailure, textOf } from "../content.js";
import type { DocumentReader } from "../reader.js";
import type { ToolStep } from "../trajectory.js";
import { Transcript } from "../transcript.js";
import { readTaskPrompt } from "./issue-prompt.js";
import { readsAsShellFailure } from "./shell-failure.js";
import { batchIn, outputsOn, screenIn } from "./terminus.js";

const FORMAT = "atif";

interface OpenCall {
  id: string;
  step: ToolStep;
}

/** Harbor's Agent Trajectory Interchange Format. An embedded sub-agent is a run of its own. */
export const atif: DocumentReader = {
  format: FORMAT,

  claims: ({ schema_version, steps }) =>
    Array.isArray(steps) && (asString(schema_version)?.startsWith("ATIF") ?? false),

  read(document) {
    const documents = [document];
    for (const parent of documents) {
      for (const child of asObjects(parent.subagent_trajectories)) documents.push(child);
    }
    return documents.map((each) => readTrajectory(each, each !== document));
  },
};

function readTrajectory(document: JsonObject, isChild: boolean): Transcript {
  const transcript = new Transcript(FORMAT);
  const { session_id, trajectory_id } = document;
  const steps = asObjects(document.steps);
  const name = asString(asObject(document.agent).name);
  if (isChild) transcript.trajectory.agent = name || "sub-agent";
  // Runs share session ids, and a trajectory id need only be unique in its file.
  const id = asString(trajectory_id) ?? asString(asObject(document.extra).trial_name);
  const start = asString(steps[0]?.timestamp);
  if (id && start) transcript.ownId = [FORMAT, textOf(session_id), id, start];
  transcript.consume({ session_id, trajectory_id });
  const { tool_definitions, extra: setup } = asObject(document.agent);
  const { task, task_name, task_id, instance_id, cwd } = asObject(document.extra);
  transcript.describe({
    time: steps.find(({ timestamp }) => timestamp)?.timestamp,
    cwd: cwd ?? asObject(setup).cwd ?? [asObject(setup).cwds].flat()[0],
    taskId: task_id ?? task_name ?? instance_id ?? task,
    tools: tool_definitions,
  });
  // Terminus has no user to talk to: later turns are screens, complaints and hand-overs.
  const isTerminus = /terminus/i.test(name ?? "");
  let open: OpenCall[] = [];
  for (const [at, step] of steps.entries()) {
    transcript.consume(step);
    const text = textOf(step.message);
    const agent = asObject(step.extra).is_sidechain ? "sub-agent" : undefined;
    if (step.source === "user" && transcript.trajectory.task === undefined && !agent)
      readTaskPrompt(transcript, step.message);
    else if (step.is_copied_context) continue;
    else if (step.source === "agent") {
      const answer = resultsOf(step)[0]?.content ?? steps[at + 1]?.message;
      // A batch that Terminus could not parse was never typed, and gets no screen.
      const wasTyped = isTerminus && screenIn(textOf(answer)) !== undefined;
      open = readReply(transcript, step, { at, agent, wasTyped });
    } else if (step.source === "system") transcript.say("system", text, agent);
    else if (step.source !== "user") transcript.skipped++;
    else if (isTerminus) readResults(transcript, [{ content: text }], open, step, agent);
    else transcript.userTurn(step.message, agent);
    readResults(transcript, resultsOf(step), open, step, agent);
  }
  return transcript;
}

function resultsOf(step: JsonObject): JsonObject[] {
  return asObjects(asObject(step.observation).results);
}

function readReply(
  transcript: Transcript,
  step: JsonObject,
  { at, agent, wasTyped }: { at: number; agent?: string; wasTyped: boolean },
): OpenCall[] {
  const logged = asObjects(step.tool_calls);
  const batch = wasTyped && logged.length === 0 ? batchIn(textOf(step.message)) : undefined;
  transcript.say("assistant", batch?.prose ?? step.message, agent);
  const typed = batch?.commands.map((keystrokes) => ({
    function_name: "bash_command",
    arguments: { keystrokes },
  }));
  const calls: JsonObject[] = typed ?? logged;
  return calls.map((call, position) => {
    const id = asString(call.tool_call_id) || `#${position}`;
    const input = asString(asObject(call.arguments).keystrokes)?.trim() ?? call.arguments;
    // Ids need only be unique within a step.
    const key = `${at}:${id}`;
    return { id: key, step: transcript.call({ id: key, name: call.function_name, input, agent }) };
  });
}

function readResults(
  transcript: Transcript,
  results: readonly JsonObject[],
  calls: readonly OpenCall[],
  step: JsonObject,
  agent: string | undefined,
): void {
  if (results.length === 0) return;
  const open = calls.filter((call) => call.step.unfinished);
  const byId = new Map(open.map((call) => [call.id.slice(call.id.indexOf(":") + 1), call]));
  // A flag on the step can only be about its one call.
  const stepFlags = calls.length === 1 ? asObject(step.extra) : {};
  const settle = ({ id, step: { name } }: OpenCall, output: string, extra?: unknown): void => {
    const readsAsFailed = isShellTool(name) ? readsAsShellFailure : readsAsFailure;
    const failed = flagged(asObject(extra)) ?? flagged(stepFlags) ?? readsAsFailed(output);
    transcript.result({ id, output, failed });
  };
  const [only] = results;
  const text = results.length === 1 ? textOf(only?.content) : "";
  const isTyped = open.some((call) => /^(?:bash_command|mark_task_complete)$/.test(call.step.name));
  const screen = isTyped ? screenIn(text) : undefined;
  if (screen !== undefined) {
    const typed = open.filter((call) => isShellTool(call.step.name));
    const outputs = outputsOn(
      screen,
      typed.map((call) => call.step.input),
    );
    for (const [at, call] of typed.entries()) {
      const output = outputs[at];
      if (output !== undefined) settle(call, output);
    }
    for (const call of open) if (!isShellTool(call.step.name)) settle(call, "");
    return;
  }
  for (const [at, { source_call_id, content, extra }] of results.entries()) {
    const call = source_call_id ? byId.get(textOf(source_call_id)) : open[at];
    if (call?.step.unfinished && step.source === "agent") settle(call, textOf(content), extra);
    else transcript.say("system", content, agent);
  }
}

/** The format has no failure flag, but some writers put one in `extra`. */
function flagged({ is_error, tool_result_is_error, exit_code }: JsonObject): boolean | undefined {
  if (typeof exit_code === "number" && exit_code !== 0) return true;
  const flag = is_error ?? tool_result_is_error;
  if (typeof flag === "boolean") return flag;
  return exit_code === 0 ? false : undefined;
}
