import { anyOf } from "../../text/plain.js";

const REFUSAL = anyOf(
  /Your proposed edit has introduced|No replacement was performed|No edit history found/,
  /Error: |No file open|Invalid `|Parameter `|Unrecognized command |The `view_range` parameter/,
  /File already exists|(?:File|Directory) \S+ not found|Ran into .{1,300} while trying to/,
  /The (?:path|parent directory) .{1,500} (?:does not exist|is not an absolute|is a directory)/,
);

/** SWE-agent's editor and viewer have no exit code in the log, and say no in these words. */
export function isEditorRefusal(output: string): boolean {
  return REFUSAL.exec(output.slice(0, 1000))?.index === 0;
}
