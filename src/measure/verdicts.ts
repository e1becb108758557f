import { AceError } from "../errors.js";
import type { Attempt } from "./attempt.js";
import type { ParsedTask } from "./tasks.js";
import type { TaskName } from "./training.js";

/** A task whose attempt crashed or ran out of time. */
export type Crash = TaskName & { error: string; heldOut?: true };

export function unscorable(file: string, { id }: ParsedTask): AceError {
  return new AceError(
    "usage",
    `Task ${id} in ${file} has no answer to be scored by. Name its field with --answer-field, or give --score CMD.`,
  );
}

export function nameOf({ id, question }: ParsedTask): TaskName {
  return { id, question };
}

export function crashesIn(tasks: readonly ParsedTask[], attempts: readonly Attempt[]): Crash[] {
  return tasks.flatMap((task, at) => {
    const error = attempts[at]?.error;
    return error ? [{ ...nameOf(task), error }] : [];
  });
}

/** The tasks that went from wrong to right, and from right to wrong. */
export function flipsIn<Item>(
  tasks: readonly Item[],
  before: readonly (boolean | null)[],
  after: readonly (boolean | null)[],
): { gained: Item[]; lost: Item[] } {
  return {
    gained: tasks.filter((_, at) => after[at] && !before[at]),
    lost: tasks.filter((_, at) => before[at] && !after[at]),
  };
}
