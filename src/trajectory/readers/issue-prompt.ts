import { wordsOf } from "../content.js";
import type { Transcript } from "../transcript.js";

// What the benchmark agents' stock prompts put before and after the task.
const FRAMES: readonly (readonly [opening: string, closing: string])[] = [
  ["<pr_description>\nConsider the following PR description:", "</pr_description>"],
  ["<pr_description>\n", "\n</pr_description>"],
  ["<issue_description>\n", "</issue_description>"],
  ["Please solve this issue:", "\nYou can execute bash commands"],
  ["\nISSUE:\n", "\nINSTRUCTIONS:"],
  ["\nTask Description:\n", "\nCurrent terminal state:"],
];

/** Reads the turn that holds the task. A playbook may stand in the template around it. */
export function readTaskPrompt(transcript: Transcript, content: unknown, agent?: string): void {
  const prompt = wordsOf(content);
  transcript.prompted(prompt);
  transcript.userTurn(taskInPrompt(prompt), agent);
}

/** The task without the template around it, whose rules are nobody's words. */
function taskInPrompt(prompt: string): string {
  let task = prompt;
  let first = prompt.length;
  for (const [opening, closing] of FRAMES) {
    // A task can quote any marker, so the outermost pair is the template's.
    const start = prompt.indexOf(opening);
    const end = prompt.lastIndexOf(closing);
    if (start < 0 || start >= first || end < start) continue;
    first = start;
    task = prompt.slice(start + opening.length, end);
  }
  return task.trim();
}
