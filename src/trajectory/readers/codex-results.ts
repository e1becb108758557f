import { asName, asObject, asString, parseIfJson } from "../../text/json.js";
import { stripEscapeCodes } from "../../text/plain.js";
import type { ToolStep } from "../trajectory.js";
import type { Transcript } from "../transcript.js";

export interface CodexResult {
  output: string;
  failed: boolean;
  /** Whether Codex itself said how the command stands. */
  hasStatus: boolean;
  /** The id of the command's process, if that is still running. */
  process?: string;
}

const HARNESS_FAILURE =
  /^(?:failed to parse function arguments|failed in sandbox|execution error|unsupported call|\w+ (?:verification )?failed\b|(?:exec command|patch) rejected|aborted by user)/;
const HEADER = /^((?:Command|Chunk ID|Wall time|Exit code)[\s\S]*?)\nOutput:\n?/;

/** A tool's output, without the header or the JSON that Codex puts around it. */
export function codexResult(raw: string): CodexResult {
  const json = asObject(raw.startsWith("{") ? parseIfJson(raw) : undefined);
  const [whole = "", header = ""] = HEADER.exec(raw) ?? [];
  const code = Number(
    /^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(header)?.[1] ??
      asName(asObject(json.metadata).exit_code ?? 0),
  );
  return {
    output: (json.metadata ? asString(json.output) : undefined) ?? raw.slice(whole.length),
    failed: code !== 0 || HARNESS_FAILURE.test(raw),
    hasStatus: header !== "",
    process: /^Process running with session ID (\d+)/m.exec(header)?.[1],
  };
}

/** A slow command's verdict comes in a later poll, and belongs to the command. */
export class SlowCommands {
  private readonly running = new Map<string, ToolStep>();

  constructor(private readonly transcript: Transcript) {}

  /** Takes a step that has just been given this result. */
  follow(step: ToolStep, { failed, hasStatus, process }: CodexResult): void {
    const polled =
      step.name === "write_stdin" ? asObject(parseIfJson(step.input)).session_id : undefined;
    const command = hasStatus ? this.running.get(asName(polled)) : undefined;
    if (command) {
      // An event may have told all of it already.
      if (command.unfinished) {
        const output = `${command.output}${step.output}`;
        this.settle(command, { output, failed, hasStatus, process });
      }
      Object.assign(step, { output: "", failed: false, unfinished: undefined });
    } else if (process) this.running.set(process, step);
  }

  settle(step: ToolStep, { output, failed, process }: CodexResult): void {
    const unfinished = process ? true : undefined;
    Object.assign(step, { output: stripEscapeCodes(output), failed, unfinished });
    this.transcript.touch(step);
  }
}
