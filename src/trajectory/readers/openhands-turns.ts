import { asObject, asString } from "../../text/json.js";
import { wordsOf } from "../content.js";
import type { Transcript } from "../transcript.js";
import { readTaskPrompt } from "./issue-prompt.js";

// With nobody at the keyboard, OpenHands answers the agent itself, as the user.
const NUDGE =
  /^(?:Please continue (?:working on the task )?on whatever approach|Your last response did not include a function call|\[\w+ hook feedback\])/;
const END_STATES = ["finished", "error", "stopped", "rejected", "stuck"];

export function readUserMessage(transcript: Transcript, content: unknown, agent?: string): void {
  const text = wordsOf(content);
  if (NUDGE.test(text)) transcript.say("system", text, agent);
  else if (transcript.trajectory.task === undefined) readTaskPrompt(transcript, text, agent);
  else transcript.userTurn(text, agent);
}

/** A command that hangs prints nothing about it. Only the terminal's note below its output does. */
export function withTerminalNote(output: string, metadata: unknown): string {
  const note = asString(asObject(metadata).suffix)?.trim();
  if (!note || note.startsWith("[The command completed") || output.includes(note)) return output;
  return output ? `${output}\n${note}` : note;
}

/** A conversation can go on after it has finished, so only its last state counts. */
export function readState({ trajectory }: Transcript, state: unknown): void {
  const status = END_STATES.find((each) => each === state);
  trajectory.outcome = status ? { status } : undefined;
}
