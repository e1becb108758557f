import { counted } from "../text/plain.js";
import type { Op } from "./delta.js";

/** "In 12 runs, from … to …", and where the example is, if the op's lesson rests on several runs. */
export function describeSeen(op: Op): string | undefined {
  if (op.op !== "add" || !op.seen) return undefined;
  const { runs, first, last, at } = op.seen;
  const task = at.taskId === undefined ? "" : `, task ${at.taskId}`;
  const place = at.step === 0 ? "opening message" : `step ${at.step}`;
  return `Seen in ${counted(runs, "run")}${describeSpan(first, last)}, as in ${at.name}${task}, ${place}.`;
}

export function describeSpan(first?: string | null, last?: string | null): string {
  const [from, to] = [first, last].map((time) => time?.slice(0, 10));
  if (!from) return "";
  return from === to ? ` on ${from}` : ` from ${from} to ${to}`;
}
