import { counted, oneLine } from "../text/plain.js";
import type { Reader, RenderOptions } from "../workflows/render.js";
import { type IntoReport, renderInto } from "../workflows/render-into.js";
import { fail, note, print, printJson } from "./output.js";

const OUTCOMES: Record<IntoReport["status"], string> = {
  written: "is updated",
  current: "is up to date",
  stale: "would be updated",
  "imports-it": "is left alone, as it imports the block in AGENTS.md",
};

/** `render --into`. Each playbook has a block of its own in each file. */
export async function renderIntoFiles(
  playbooks: readonly Reader[],
  files: readonly string[],
  args: RenderOptions & { check?: boolean; dryRun?: boolean; json?: boolean },
): Promise<void> {
  const done: { name: string; report: IntoReport }[] = [];
  // Other files may import this one, and then need no block.
  const isFirst = (file: string): number => Number(file.endsWith("AGENTS.md"));
  for (const file of files.toSorted((a, b) => isFirst(b) - isFirst(a)))
    for (const open of playbooks)
      done.push({
        name: playbooks.length > 1 ? `The block of ${open.playbook} in ${file}` : file,
        report: await renderInto(open, file, args),
      });
  if (args.json) printJson(done.map(({ report }) => report));
  for (const { name, report } of done) {
    const { status, ids, leftOut } = report;
    if (leftOut > 0) note(`Left out ${counted(leftOut, "bullet")} to fit the budget.`);
    if (args.check && status === "stale") fail(`${name} is stale. Run this again without --check.`);
    else if (!args.json)
      print(`${name} ${OUTCOMES[status]}: ${counted(ids.length, "bullet")}.`, details(report));
  }
}

function details({ status, saidAlready, folderOnly, others }: IntoReport): string[] {
  if (status !== "written") return [];
  return [
    ...(saidAlready > 0
      ? [`The block leaves out ${counted(saidAlready, "bullet")} that the file's own text has.`]
      : []),
    ...(folderOnly ? ["The block has only the bullets that are scoped to its folder."] : []),
    ...others.map((other) => `${oneLine(other)} is updated too, so that no bullet stands twice.`),
  ];
}
