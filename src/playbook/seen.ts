import { counted, oneLine } from "../text/plain.js";
import type { Op, Support } from "./delta.js";

/** "In 12 runs, from … to …", and where the example is, if the op's lesson rests on several runs. */
export function describeSeen(op: Op): string | undefined {
  if (op.op !== "add" || !op.seen) return undefined;
  const { runs, first, last, at } = op.seen;
  return `Seen in ${counted(runs, "run")}${describeSpan(first, last)}, as in ${describePlace(at)}.`;
}

export function describePlace({ name, taskId, step }: Support["at"]): string {
  const task = taskId === undefined ? "" : `, task ${taskId}`;
  return `${name}${task}, ${step === 0 ? "opening message" : `step ${step}`}`;
}

export function describeSpan(first?: string | null, last?: string | null): string {
  const [from, to] = [first, last].map((time) => time?.slice(0, 10));
  if (!from) return "";
  return from === to ? ` on ${from}` : ` from ${from} to ${to}`;
}

/** A delta names only the last of very many runs, so they are not counted here. */
export function fromRuns([first, ...others]: readonly { name: string }[]): string {
  return first && others.length === 0 ? `From ${oneLine(first.name)}` : "From several runs";
}
