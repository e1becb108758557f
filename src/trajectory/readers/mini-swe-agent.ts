import { asObject, asObjects, asString, type JsonObject, parseIfJson } from "../../text/json.js";
import { roleOf, textOf, wordsOf } from "../content.js";
import type { DocumentReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { readTaskPrompt } from "./issue-prompt.js";
import { readEnding } from "./run-ending.js";
import { readsAsShellFailure } from "./shell-failure.js";

const FORMAT = "mini-swe-agent";
const FENCE = /```(?:bash|mswea_bash_command)[ \t]{0,80}\r?\n/g;
const RETURN_CODE = /^(?:<exception>([\s\S]*?)<\/exception>\s*)?<returncode>(-?\d+)<\/returncode>/;
const TIMED_OUT = /^The last command <command>/;
const SUBMIT = /COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT/;
// After the task, a person's words only ever come behind one of these.
const PERSON =
  /^(?:Interrupted by user:|The user added a new task:|(Commands? not executed\.) The user rejected your commands? with the following message:)/;
const NOTICE = /^(?:Commands? not executed|Temporary interruption|Switched to human mode)/;

interface Action {
  id: string;
  command: unknown;
}

export const miniSweAgent: DocumentReader = {
  format: FORMAT,

  claims: ({ trajectory_format, messages }) =>
    asString(trajectory_format)?.startsWith(FORMAT) || asObjects(messages).some(isObservation),

  read({ messages, info, reward, instance_id }) {
    const transcript = new Transcript(FORMAT);
    let status = asObject(info).exit_status;
    let open: Action[] = [];
    for (const [turn, raw] of asObjects(messages).entries()) {
      transcript.consume(raw);
      const message: JsonObject = { ...raw, role: roleOf(raw) };
      const extra = asObject(message.extra);
      transcript.describe({ time: extra.timestamp ?? raw.timestamp });
      if (message.role === "system") transcript.prompted(textOf(message.content));
      else if (message.role === "assistant" || message.object === "response" || extra.actions)
        open = readReply(transcript, message, turn);
      else if (message.role === "exit") {
        status ||= extra.exit_status;
        const submit = open.find(submits);
        if (submit) transcript.result({ id: submit.id, output: textOf(message.content) });
        else transcript.say("system", message.content);
      } else if (
        message.role === "user" &&
        !transcript.trajectory.task &&
        !transcript.trajectory.steps[0]
      )
        readTaskPrompt(transcript, message.content);
      else readAnswer(transcript, message, open);
    }
    const { cwd } = asObject(asObject(asObject(info).config).environment);
    transcript.describe({ cwd, taskId: instance_id });
    readEnding(transcript, status, reward);
    return transcript;
  },
};

function isObservation({ role, content, extra }: JsonObject): boolean {
  if (role !== "user" && role !== "tool") return false;
  const text = asString(content) ?? asString(asObjects(content)[0]?.text) ?? "";
  return "raw_output" in asObject(extra) || RETURN_CODE.test(text);
}

function submits({ command }: Action): boolean {
  return SUBMIT.test(asString(command) ?? "");
}

/** Returns the calls that now wait for a result, the next one last. */
function readReply(transcript: Transcript, message: JsonObject, turn: number): Action[] {
  const replies = asObjects(message.output).filter(({ type }) => type === "message");
  const text = [message, ...replies].map(({ content }) => textOf(content)).join("\n");
  const fenced = soleFence(text);
  const logged = loggedCommands(message);
  const commands = logged ?? (fenced ? [fenced.command] : []);
  const prose = fenced && commands.includes(fenced.command) ? fenced.prose : text;
  // In human mode it is the user who types the command.
  if (message.role !== "user") transcript.say("assistant", prose);
  const actions = commands.map((command, at) => ({ id: `${turn}.${at}`, command }));
  for (const { id, command } of actions) transcript.call({ id, name: "bash", input: command });
  return actions.reverse();
}

function loggedCommands({ extra, tool_calls }: JsonObject): unknown[] | undefined {
  const { actions } = asObject(extra);
  if (Array.isArray(actions)) return asObjects(actions).map(({ command }) => command);
  const calls = asObjects(tool_calls).map((call) => textOf(asObject(call.function).arguments));
  if (calls.length === 0) return undefined;
  return calls.map((args) => asObject(parseIfJson(args)).command ?? args);
}

/** The agent runs nothing from a reply that has several commands. */
function soleFence(text: string): { command: string; prose: string } | undefined {
  let found: { command: string; prose: string } | undefined;
  let end = 0;
  for (const { 0: fence, index } of text.matchAll(FENCE)) {
    if (index < end) continue;
    const closing = text.indexOf("\n```", index + fence.length);
    if (closing < 0) break;
    if (found) return undefined;
    end = closing + 4;
    const command = text.slice(index + fence.length, closing).trim();
    found = { command, prose: text.slice(0, index) + text.slice(end) };
  }
  return found;
}

function readAnswer(transcript: Transcript, message: JsonObject, open: Action[]): void {
  const text = textOf(message.content ?? message.output);
  const extra = asObject(message.extra);
  const [lead, refusal] = (message.role === "user" && PERSON.exec(wordsOf(message.content))) || [];
  const action = open.pop();
  if (lead) {
    if (action && refusal) transcript.result({ id: action.id, output: refusal, failed: true });
    const words = wordsOf(message.content).slice(lead.length).trim();
    if (!NOTICE.test(words)) transcript.say("user", words);
  } else if (!action || extra.interrupt_type || NOTICE.test(text)) transcript.say("system", text);
  else {
    const { output, code } = unwrapped(text, extra);
    const failed =
      code === undefined ? TIMED_OUT.test(text) || readsAsShellFailure(text) : code !== 0;
    // Submitting cuts a step short: it gets no return code, or that of a command that was not run.
    const submitted = submits(action) && (code ?? -1) === -1;
    transcript.result({
      id: action.id,
      output,
      failed: failed && !submitted,
    });
  }
}

function unwrapped(text: string, extra: JsonObject): { output: string; code?: number } {
  const joined = (...parts: unknown[]): string =>
    parts
      .map((part) => textOf(part).trim())
      .filter(Boolean)
      .join("\n");
  const fields = "raw_output" in extra ? extra : asObject(text[0] === "{" && parseIfJson(text));
  if (typeof fields.returncode === "number") {
    const { raw_output, output, output_head, output_tail, exception_info, returncode } = fields;
    return {
      output: joined(raw_output, output, output_head, output_tail, exception_info),
      code: returncode,
    };
  }
  const [header, exception, code] = RETURN_CODE.exec(text) ?? [];
  if (!header) return { output: text };
  const body = text.slice(header.length).trimStart();
  const tags = body.startsWith("<output>") ? ["output"] : ["output_head", "output_tail"];
  const output = joined(...tags.map((tag) => inside(body, tag)));
  const isWrapped = body.includes(`<${tags[0]}>`);
  return { output: joined(isWrapped ? output : body, exception), code: Number(code) };
}

function inside(text: string, tag: string): string {
  const start = text.indexOf(`<${tag}>`);
  const end = text.lastIndexOf(`</${tag}>`);
  return start < 0 ? "" : text.slice(start + tag.length + 2, end < 0 ? undefined : end);
}
