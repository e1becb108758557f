import { mergeFiles } from "../workflows/merge-files.js";
import { note } from "./output.js";
import { describeConflicts } from "./views/conflicts.js";

export async function runMergeDriver(args: readonly (string | undefined)[]): Promise<void> {
  const [base = "", ours = "", theirs = "", markerSize] = args;
  const conflicts = await mergeFiles({ base, ours, theirs }, Number(markerSize) || undefined);
  if (conflicts.length === 0) return;
  note(`ace: ${describeConflicts(conflicts)}`);
  process.exitCode = 1;
}
