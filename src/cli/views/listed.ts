import type { Op } from "../../playbook/delta.js";
import { oneLine } from "../../text/plain.js";
import { describeOp } from "./ops.js";
import { paint } from "./style.js";

/** What this process has listed before a push, word for word. Votes are only counted there. */
const listed = new Set<string>();

export function noteListed(ops: readonly Op[]): void {
  for (const op of ops) if (op.op !== "vote") listed.add(describeOp(op).join("\n"));
}

export function isListed(op: Op): boolean {
  return listed.size > 0 && listed.has(describeOp(op).join("\n"));
}

/** For a report that follows the listing, where a change in full again would look like a second. */
export function describeUnlessListed(op: Op): string[] {
  return isListed(op) ? [paint.dim(`  [${oneLine(op.id)}] is listed above.`)] : describeOp(op);
}
