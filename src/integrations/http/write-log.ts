import type { Op } from "../../playbook/delta.js";

const MOST_WRITES_KEPT = 50;

/** What this server wrote last, for the API or for the dashboard. */
export interface WriteLog {
  writes: { at: string; route: string; ops: Op[] }[];
  note: (route: string, ops: Op[], options?: { dryRun?: boolean }) => void;
}

export function newWriteLog(): WriteLog {
  const writes: WriteLog["writes"] = [];
  const note: WriteLog["note"] = (route, ops, { dryRun } = {}) => {
    if (dryRun || ops.length === 0) return;
    writes.push({ at: new Date().toISOString(), route, ops });
    writes.splice(0, writes.length - MOST_WRITES_KEPT);
  };
  return { writes, note };
}
