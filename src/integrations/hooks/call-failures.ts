import { ends } from "../../learn/failures.js";
import { FAULTS_FOUND, isReader, jobOf, ONLY_LOOKS } from "../../learn/observe/commands.js";
import { type Diagnosis, diagnose } from "../../learn/observe/failed-call.js";
import { type NamedFailure, nameFailure } from "../../learn/observe/signature.js";
import { printedError } from "../../learn/printed-error.js";
import { withoutHomes } from "../../text/home-directories.js";
import { asObject, asString, type JsonObject } from "../../text/json.js";
import { stripEscapeCodes } from "../../text/plain.js";
import { textOf, toolInput } from "../../trajectory/content.js";
import { withoutHarnessBlocks } from "../../trajectory/harness.js";
import { codexResult } from "../../trajectory/readers/codex-results.js";
import { resultOf, textOfParts } from "../../trajectory/readers/gemini-cli.js";
import type { ToolStep } from "../../trajectory/trajectory.js";
import { type HookCall, startFolderOf } from "./event.js";

/** As a compiler or a linter gives it. */
const PLACE_OF_FAULT = /^(?:\[\S+\] )?\S{1,200}:\d+:\d+: /m;

/** A call that has just failed, or may have. */
export interface CallFailure {
  /** As the session's log may name it. */
  names: NamedFailure[];
  /** False if the event has no status, and this is what went wrong if anything did. */
  isSure: boolean;
}

/** `failed` is undefined if the event does not say. */
interface CallOutput {
  output: string;
  failed: boolean | undefined;
}

/** Redacts an error line, given the texts of its call. */
type LineRedactor = (line: string, context: string[]) => string;

/**
 * Reads the event after a tool call as the agent's log would be read. A log is redacted before its
 * failures are named. To redact in full is slow, and seldom changes more than a home directory.
 */
export function failureIn(
  call: HookCall,
  root: string,
  redact: LineRedactor = withoutHomes,
): CallFailure | undefined {
  const event = asObject(call.event);
  const { output, failed } = outputIn(call.agent, event);
  const name = asString(event.tool_name) || "tool";
  const step: ToolStep = {
    type: "tool",
    name,
    input: toolInput(name, event.tool_input),
    output: stripEscapeCodes(output),
    failed: failed ?? false,
  };
  const sure = diagnose(step);
  const guess = failed === undefined ? ifItFailed(step) : undefined;
  // A path is named from where the session started, and another may have started at the root.
  const folders = [...new Set([startFolderOf(call), root])];
  const names = [sure, guess].flatMap((diagnosis) => {
    if (!diagnosis) return [];
    const line = redact(diagnosis.line, [step.input, output]);
    return folders.map((folder) => nameFailure(step, { ...diagnosis, line }, folder));
  });
  return names.length > 0 ? { names, isSure: sure !== undefined } : undefined;
}

function outputIn(agent: string | undefined, event: JsonObject): CallOutput {
  const { tool_name: name, tool_response: response } = event;
  if (agent === "gemini") {
    const { llmContent, error } = asObject(response);
    const given = { output: textOfParts(llmContent), error: asObject(error).message ?? error };
    return resultOf({
      name,
      status: "success",
      result: { functionResponse: { response: given } },
    });
  }
  if (agent === "codex") {
    const raw = textOf(response);
    const { output, failed, hasStatus, process } = codexResult(raw);
    return { output: process ? "" : output, failed: failed || (hasStatus ? false : undefined) };
  }
  const { stdout, stderr, interrupted } = asObject(response);
  const failed = event.hook_event_name === "PostToolUseFailure";
  const text = failed ? textOf(event.error) : `${textOf(stdout)}\n${textOf(stderr)}`;
  const output = withoutHarnessBlocks(text).replace(/<\/?tool_use_error>/g, "");
  return { output: event.is_interrupt || interrupted ? "" : output.trim(), failed };
}

/** With no status, the output itself must show that this command went wrong. */
function ifItFailed(step: ToolStep): Diagnosis | undefined {
  const diagnosis = diagnose({ ...step, failed: true });
  if (!diagnosis?.command || diagnosis.word) return diagnosis;
  const { cause, command } = diagnosis;
  const output = ends(step.output);
  // Tests that pass print the errors which they provoke.
  const isRed =
    FAULTS_FOUND.test(output) || PLACE_OF_FAULT.test(output) || printedError({ output });
  if (cause === "faults" && !isRed) return undefined;
  // A well-known error has one signature for every program, so `cat` could match by printing it.
  const onlyPrints = isReader(command) || ONLY_LOOKS.test(jobOf(command));
  return onlyPrints && diagnosis.known?.isOfShell ? undefined : diagnosis;
}
