import {
  asName,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
} from "../../text/json.js";
import { textOf } from "../content.js";
import { idOfSession } from "../given.js";
import { isSlashCommand } from "../harness.js";
import type { EventReader } from "../reader.js";
import type { Step } from "../trajectory.js";
import { Transcript } from "../transcript.js";

const FORMAT = "gemini-cli";
const FINISHED = ["success", "error", "cancelled"];
export const ATTACHED_FILES = "--- Content from referenced files ---";
const SHELL_HEADER = /^(?:Command: [\s\S]*?\nDirectory: .*\n)?Output: (?:\(empty\))?/;
const WRAPPER = /^<untrusted_context>\n?([\s\S]*)<\/untrusted_context>/;
const REFUSED = /\buser (?:denied|did not allow)\b|denied by policy/i;
const WORKSPACE =
  /^(?:- \*\*Workspace Directories:\*\*\n {2}- |I'm currently working in the directory: )(.{1,1000})$/m;
const SHELL_NOISE =
  /^(?:(?:Error|Exit Code|Signal|Background PIDs): (?:\(none\)|0)$|Process Group PGID: )/;

/** A chat file: one JSON object, or JSONL in which a message is written again when it changes. */
export const geminiCli: EventReader = {
  format: FORMAT,

  claims: isHeader,

  continues: (record) =>
    isMessage(record) || Object.keys(record).some((key) => /^\$(?:set|patch|rewindTo)$/.test(key)),

  // Resuming may write the header again.
  startsRun: (record, [first]) =>
    isHeader(record) && ("messages" in record || record.sessionId !== first?.sessionId),

  read(records) {
    const { sessionId, startTime, kind } = asObject(records[0]);
    const chat = new Chat();
    const { transcript } = chat;
    // One session id can head several files, each with its own start.
    transcript.ownId = [FORMAT, asName(sessionId), asName(startTime)];
    transcript.consume({ sessionId });
    transcript.describe({ time: startTime });
    if (kind === "subagent") transcript.trajectory.agent = "sub-agent";
    transcript.session = idOfSession(asName(sessionId), transcript.trajectory.agent);
    for (const record of records) {
      if (isMessage(record)) chat.read(record);
      else if ("$rewindTo" in record) chat.rewind(record);
      // A `$patch` only trims what the model is shown of steps that are already read.
      else for (const each of asObjects(asObject(record.$set ?? record).messages)) chat.read(each);
    }
    return chat.end();
  },
};

function isHeader({ sessionId, projectHash }: JsonObject): boolean {
  return typeof sessionId === "string" && typeof projectHash === "string";
}

function isMessage(record: JsonObject): boolean {
  return typeof record.type === "string" && "id" in record && "timestamp" in record;
}

interface Seen {
  /** How the run stood before this message. */
  steps: number;
  task: string | undefined;
  text: string;
  calls: Map<unknown, "open" | "finished">;
}

/**
 * Messages gain tokens and calls later, and old results get masked. So the digest takes what stays:
 * a message's core, then each call once it has finished.
 */
class Chat {
  readonly transcript = new Transcript(FORMAT);
  private readonly seen = new Map<unknown, Seen>();
  /** For each rewind, how many steps the run had then, and how many it went back to. */
  private readonly rewinds = new Map<number, number>();

  read(message: JsonObject): void {
    const { transcript } = this;
    const { id, type, content } = message;
    const { steps, task } = transcript.trajectory;
    transcript.origin = typeof id === "string" ? `${id} ${asName(message.timestamp)}` : undefined;
    if (type === "user") this.readContext(textOfParts(content));
    let seen = id === undefined ? undefined : this.seen.get(id);
    if (!seen) {
      seen = { steps: steps.length, task, text: "", calls: new Map() };
      this.seen.set(id, seen);
      transcript.consume({ id, type, content });
      if (!/^(?:user|gemini|error|info|warning)$/.test(asName(type))) transcript.skipped++;
    }
    if (!seen.text) {
      seen.text = textOfParts(message.displayContent ?? content);
      if (type === "gemini") transcript.say("assistant", seen.text);
      else if (type === "error") transcript.say("system", seen.text);
      else if (type === "user" && !isSlashCommand(seen.text))
        transcript.userTurn(seen.text.split(ATTACHED_FILES, 1)[0]);
    }
    for (const [at, call] of asObjects(message.toolCalls).entries()) {
      const { name, args, status } = call;
      const key = call.id || at;
      if (seen.calls.get(key) === "finished") continue;
      const finished = FINISHED.includes(asName(status));
      if (finished) transcript.consume({ id: call.id, name, args, status });
      if (!seen.calls.has(key)) transcript.call({ id: key, name, input: args });
      if (finished) transcript.result({ id: key, ...resultOf(call) });
      seen.calls.set(key, finished ? "finished" : "open");
    }
  }

  /** The model is given more than the user is shown: the folder, instruction files and hook context. */
  private readContext(text: string): void {
    this.transcript.prompted(text);
    if (/^(?:<session_context>|This is the Gemini CLI\.)/.test(text.trimStart()))
      this.transcript.describe({ cwd: WORKSPACE.exec(text)?.[1] });
  }

  /** The user took back what was said from that message on. The calls did run, so they stay. */
  rewind(record: JsonObject): void {
    const { trajectory } = this.transcript;
    this.transcript.consume(record);
    const before = this.seen.get(record.$rewindTo);
    if (!before) return;
    trajectory.task = before.task;
    const { length } = trajectory.steps;
    this.rewinds.set(length, Math.min(before.steps, this.rewinds.get(length) ?? length));
  }

  end(): Transcript {
    const { trajectory } = this.transcript;
    let backTo = trajectory.steps.length;
    const kept: Step[] = [];
    for (const [at, step] of [...trajectory.steps.entries()].reverse()) {
      backTo = Math.min(backTo, this.rewinds.get(at + 1) ?? backTo);
      if (at < backTo || step.type === "tool") kept.push(step);
    }
    trajectory.steps = kept.reverse();
    return this.transcript;
  }
}

/** Content is a string, a part, or a list of either. */
export function textOfParts(content: unknown): string {
  return [content]
    .flat()
    .map((part) => (isObject(part) && !part.thought ? asString(part.text) : asString(part)))
    .filter(Boolean)
    .join("\n");
}

export function resultOf(call: JsonObject): {
  output: string;
  failed: boolean;
  cancelled: boolean;
} {
  const part = asObjects([call.result].flat()).find(({ functionResponse }) => functionResponse);
  const { response } = asObject(part?.functionResponse);
  const { output, error } = asObject(response);
  const text = unwrapped(
    textOf(error ?? output ?? response) || textOfParts(call.result) || textOf(call.resultDisplay),
  );
  const cancelled = call.status === "cancelled" && !REFUSED.test(text.slice(0, 200));
  const failed = call.status !== "success" || Boolean(error);
  if (call.name !== "run_shell_command") return { output: text, failed, cancelled };
  // A command that exits non-zero still has the status "success". Its code is in the last lines.
  const lines = text.replace(SHELL_HEADER, "").split("\n");
  const trailer = lines.splice(-6);
  const code = trailer.findLast((line) => line.startsWith("Exit Code: ")) ?? "";
  const kept = [...lines, ...trailer.filter((line) => !SHELL_NOISE.test(line))];
  return { output: kept.join("\n"), failed: failed || /^Exit Code: -?[1-9]/.test(code), cancelled };
}

/** Gemini CLI tells the model that output is not to be trusted. A hook's context may follow that. */
function unwrapped(text: string): string {
  const added = text.endsWith("</hook_context>") ? text.lastIndexOf("\n\n<hook_context>") : -1;
  return WRAPPER.exec(text)?.[1]?.trimEnd() ?? (added < 0 ? text : text.slice(0, added));
}
