import { asObject, asObjects, asString, type JsonObject, parseIfJson } from "../../text/json.js";
import { textOf } from "../content.js";
import type { DocumentReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { readTaskPrompt } from "./issue-prompt.js";
import { readEnding } from "./run-ending.js";
import { readsAsShellFailure } from "./shell-failure.js";
import { isEditorRefusal } from "./swe-agent-editor.js";

const FORMAT = "swe-agent";
// The agent's own tools are typed like shell commands.
const OWN_TOOL =
  /^(open|goto|scroll_up|scroll_down|create|edit|insert|search_dir|search_file|find_file|filemap|str_replace_editor|submit)(?:\s|$)/;
const HARNESS_REFUSAL =
  /^(?:EXECUTION TIMED OUT|Your bash command contained syntax errors|The command [\s\S]* was cancelled because|(?:Interactive o|O)peration [\s\S]* is not supported by this environment)/;

/** A `.traj` file. One that was retried holds a run for each attempt. */
export const sweAgent: DocumentReader = {
  format: FORMAT,

  claims: (document) => attemptsIn(document).length > 0,

  read: (document) => attemptsIn(document).map(readAttempt),
};

function attemptsIn(document: JsonObject): JsonObject[] {
  const attempts = asObjects(document.attempts).filter(isAttempt);
  return attempts.length > 0 ? attempts : [document].filter(isAttempt);
}

function isAttempt({ trajectory, history, info }: JsonObject): boolean {
  if (!Array.isArray(trajectory)) return false;
  const [first] = asObjects(trajectory);
  return first
    ? typeof first.action === "string" && "observation" in first && (history ?? info) !== undefined
    : Array.isArray(history) && info !== undefined;
}

function readAttempt({ trajectory, history, info, replay_config }: JsonObject): Transcript {
  const transcript = new Transcript(FORMAT);
  // After the prompt, the history only repeats the steps.
  for (const message of asObjects(history)) {
    if (message.is_demo) continue;
    if (message.role === "assistant") break;
    transcript.consume(message);
    if (message.role === "user" && transcript.trajectory.task === undefined)
      readTaskPrompt(transcript, message.content);
    else transcript.prompted(textOf(message.content));
  }
  for (const step of asObjects(trajectory)) {
    transcript.consume(step);
    readStep(transcript, step);
    transcript.describe({ cwd: fieldsOf(step.state).working_dir });
  }
  transcript.describe({ taskId: asObject(fieldsOf(replay_config).problem_statement).id });
  readEnding(transcript, asObject(info).exit_status);
  return transcript;
}

/** Some versions write these as JSON in a string. */
function fieldsOf(value: unknown): JsonObject {
  return asObject(typeof value === "string" ? parseIfJson(value) : value);
}

function readStep(transcript: Transcript, step: JsonObject): void {
  const action = asString(step.action)?.trim();
  const output = textOf(step.observation).trim();
  transcript.say("assistant", step.thought);
  if (!action) return;
  const tool = OWN_TOOL.exec(action)?.[1];
  const opening = output.slice(0, 1000);
  // A file that the agent views may well hold the text of an error.
  const failed = tool
    ? isEditorRefusal(output) || output.startsWith("Usage: ")
    : readsAsShellFailure(output);
  transcript.call({ name: tool ?? "bash", input: action.slice(tool?.length).trim() });
  transcript.result({ output, failed: failed || HARNESS_REFUSAL.test(opening) });
}
