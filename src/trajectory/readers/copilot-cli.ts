import {
  asName,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
} from "../../text/json.js";
import { textOf } from "../content.js";
import type { EventReader } from "../reader.js";
import type { ToolStep } from "../trajectory.js";
import { Transcript } from "../transcript.js";

const FORMAT = "copilot-cli";
const CONVERSATION =
  /^(?:session\.start|(?:user|assistant|system)\.message|tool\.execution_(?:start|complete))$/;
const ANY_EVENT = /^(?:abort$|[a-z_]{1,40}\.[a-z])/;
const SHELL = /^(?:read_|write_)?(?:bash|powershell)$/;
const EXITED = /<(?:[\w ]{1,20}: (\S{1,80}) )?(?:exited|completed) with exit code (-?\d{1,10})>$/;
const RUNNING = /<command (?:with \w{1,10}: (\S{1,80}) is still running|started in )[^<>]{0,300}>$/;
const REFUSAL = "The user rejected this tool call.";
const FEEDBACK = `${REFUSAL} User feedback:`;
const ANSWER = "User responded:";
const NON_INTERACTIVE = "You are running in non-interactive mode";

/** A session's `events.jsonl`, or the same events as `copilot -p --output-format json` prints them. */
export const copilotCli: EventReader = {
  format: FORMAT,

  claims(record) {
    const type = asString(record.type) ?? "";
    if (type === "result") return "exitCode" in record && "sessionId" in record;
    return (
      isObject(record.data) &&
      (CONVERSATION.test(type) || (ANY_EVENT.test(type) && "parentId" in record))
    );
  },

  continues: ({ type, data }) => isObject(data) && ANY_EVENT.test(asString(type) ?? ""),

  startsRun: ({ type }, run) => type === "session.start" || run.at(-1)?.type === "result",

  read(records) {
    const session = new CopilotSession();
    const { transcript } = session;
    const start = records[0]?.type === "session.start" ? asObject(records[0].data) : undefined;
    if (start?.sessionId) transcript.ownId = [FORMAT, asName(start.sessionId)];
    transcript.describe({ time: start?.startTime });
    // Only the printed stream lacks the first event.
    if (!start || records.some((record) => showsNoPerson(record, start.copilotVersion)))
      transcript.trajectory.headless = true;
    for (const record of records) if (!record.ephemeral) session.read(record);
    return transcript;
  },
};

function agentOf({ agentId, data }: JsonObject): string | undefined {
  return asString(agentId ?? asObject(data).parentToolCallId) || undefined;
}

function showsNoPerson(record: JsonObject, version: unknown): boolean {
  const { content, hookType, input } = asObject(record.data);
  if (agentOf(record)) return false;
  if (record.type === "system.message")
    return textOf(content).slice(0, 300).includes(NON_INTERACTIVE);
  // A person's session ends when they leave it. Before 1.0.25, it was "complete" after each reply.
  return (
    hookType === "sessionEnd" &&
    asObject(input).reason === "complete" &&
    (asString(version) ?? "").localeCompare("1.0.25", "en", { numeric: true }) >= 0
  );
}

class CopilotSession {
  readonly transcript = new Transcript(FORMAT);
  /** A call is logged when the model asks for it, and again when it starts. */
  private readonly open = new Map<unknown, ToolStep>();
  /** Commands that outlasted their call, by the id of their shell. */
  private readonly running = new Map<string, ToolStep>();

  read(record: JsonObject): void {
    const { transcript } = this;
    const data = asObject(record.data);
    const agent = agentOf(record);
    transcript.consume(record);
    transcript.describe({ time: record.timestamp, cwd: asObject(data.context).cwd });
    switch (record.type) {
      case "user.message":
        transcript.prompted(textOf(data.transformedContent ?? data.content));
        if (isTyped(data)) transcript.userTurn(asString(data.content), agent);
        break;
      case "system.message":
      case "skill.invoked":
        transcript.prompted(textOf(data.content));
        break;
      case "hook.end":
        transcript.prompted(textOf(asObject(data.output).additionalContext));
        break;
      case "assistant.message":
        transcript.say("assistant", data.content, agent);
        for (const request of asObjects(data.toolRequests)) this.call(request, agent);
        break;
      case "tool.execution_start":
      case "tool.user_requested":
        this.call(data, agent);
        break;
      case "tool.execution_complete":
        this.result(data, agent);
        break;
      case "session.error":
        transcript.say("system", data.message, agent);
        break;
    }
  }

  private call(data: JsonObject, agent: string | undefined): void {
    const { toolCallId: id, toolName, name = toolName, arguments: input } = data;
    if (!this.open.has(id)) this.open.set(id, this.transcript.call({ id, name, input, agent }));
  }

  private result(data: JsonObject, agent: string | undefined): void {
    const { transcript } = this;
    const { toolCallId: id, toolName: name, error, result } = data;
    this.open.delete(id);
    const failed = data.success === false;
    const problem = textOf(asObject(error).message ?? error);
    const isRefused = problem.startsWith(FEEDBACK);
    const output = isRefused ? REFUSAL : problem || textOf(asObject(result).content ?? result);
    const step = transcript.result({ id, name, output, failed, agent });
    if (isRefused) transcript.userTurn(problem.slice(FEEDBACK.length));
    else if (step.name === "ask_user" && output.startsWith(ANSWER))
      transcript.userTurn(output.slice(ANSWER.length));
    else if (SHELL.test(step.name)) this.readExit(step);
  }

  /** A command that exits non-zero still counts as a success. Its code is in the last line. */
  private readExit(step: ToolStep): void {
    const text = (step.output ?? "").trimEnd();
    const running = RUNNING.exec(text.slice(-500));
    if (running) {
      step.unfinished = true;
      if (running[1] && !this.running.has(running[1])) this.running.set(running[1], step);
    }
    const [ending, shell = "", code] = EXITED.exec(text.slice(-200)) ?? [];
    if (!ending) return;
    const printed = text.slice(0, -ending.length).trimEnd();
    const failed = step.failed || code !== "0";
    const output = failed ? `Exit code ${code}\n${printed}`.trimEnd() : printed;
    // The verdict is on the command, and not on the call that waited for it.
    const command = (step.name.startsWith("read_") && this.running.get(shell)) || step;
    this.running.delete(shell);
    Object.assign(command, { output, failed, unfinished: undefined });
    this.transcript.touch(command);
  }
}

/** Skills, autopilot and other agents write in the user's turn too, and name themselves. */
function isTyped({ source, isAutopilotContinuation, agentMode }: JsonObject): boolean {
  return (!source || source === "user") && !isAutopilotContinuation && agentMode !== "shell";
}
