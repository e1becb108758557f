import { AceError } from "../errors.js";
import { clip, oneLine } from "../text/plain.js";
import type { Attempt } from "./attempt.js";
import { changeOf, type Mark } from "./statistics.js";
import type { ParsedTask } from "./tasks.js";
import type { TaskName } from "./training.js";

/** A task whose attempt crashed or ran out of time. */
export type Crash = TaskName & { error: string; heldOut?: true };

/** A task whose answer could be read as right or as wrong. */
export type Ambiguity = TaskName & { output: string; reason: string; heldOut?: true };

export function unscorable(file: string, { id, open }: ParsedTask, otherwise = ""): AceError {
  const fields = clip(oneLine(Object.keys(open).join(", ")), 200);
  return new AceError(
    "usage",
    `Task ${id} in ${file} has no answer to be scored by. Its fields are: ${fields}. Name its field with --answer-field, or give --score CMD.${otherwise && ` ${otherwise}`}`,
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

export function ambiguitiesIn(
  tasks: readonly ParsedTask[],
  attempts: readonly Attempt[],
): Ambiguity[] {
  return tasks.flatMap((task, at) => {
    const { ambiguous: reason, output = "" } = attempts[at] ?? {};
    return reason ? [{ ...nameOf(task), output, reason }] : [];
  });
}

/** The tasks whose marks rose, and those whose marks fell. */
export function flipsIn<Item>(
  tasks: readonly Item[],
  before: readonly Mark[],
  after: readonly Mark[],
): { gained: Item[]; lost: Item[] } {
  const change = (at: number): number => changeOf(before[at] ?? null, after[at] ?? null);
  return {
    gained: tasks.filter((_, at) => change(at) > 0),
    lost: tasks.filter((_, at) => change(at) < 0),
  };
}
