import type { Fields, TaskSet } from "../measure/tasks.js";
import { choice, flag, text } from "./command.js";
import { MODEL } from "./options.js";

export const TASKS = {
  type: "string",
  demandOption: true,
  describe: "A JSONL or CSV file",
} as const;

export const TASK_OPTIONS = {
  "question-field": text("The field that holds the question (default: question)"),
  "answer-field": text("The field that holds the answer (default: answer)"),
  agent: text("A command that reads a task as JSON, and prints an answer or a log"),
  "generator-model": text("The model that answers, when there is no --agent"),
  score: text("exact, numeric, contains, or a command that reads {task, output}"),
  baseline: choice(
    ["none", "icl", "rewrite"],
    "One of the paper's baselines, in the playbook's place",
  ),
  labels: flag("--no-labels hides the answers from what learns"),
} as const;

export const TASK_MODEL_OPTIONS = {
  ...MODEL,
  concurrency: { ...MODEL.concurrency, describe: "Calls at once (default: 16, or 4 for an agent)" },
  timeout: {
    ...MODEL.timeout,
    describe: "Seconds for one call (default: 120, or 600 for a command)",
  },
} as const;

export async function tasksFor(path: string, fields: Fields): Promise<TaskSet> {
  const { tasksAt } = await import("../workflows/measure/task-file.js");
  // yargs turns a lone "-" into an empty positional.
  return tasksAt(path || "-", { ...fields, cwd: process.cwd(), stdin: () => process.stdin });
}
