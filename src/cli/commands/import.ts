import { counted, oneLine } from "../../text/plain.js";
import type { Imported } from "../../workflows/import/importer.js";
import { command, storeFor, WRITES } from "../command.js";
import { CHANGE } from "../options.js";
import { print, printJson, warn } from "../output.js";

export const importCommand = command({
  usage: "import <files..>",
  summary: "Bring in another playbook, or an AGENTS.md",
  examples: {
    "ace import AGENTS.md": "Make a bullet of each list item and rule",
    "ace import AGENTS.md --pr": "The same, in a pull request",
    "ace import playbook.txt skillbook.json": "One commit for each file",
  },
  positionals: {
    files: {
      type: "string",
      array: true,
      demandOption: true,
      describe: "Text, Markdown or JSON",
    },
  },
  options: { ...WRITES, ...CHANGE },
  async run(args) {
    const { importFiles } = await import("../../workflows/import/import.js");
    const report = await importFiles(await storeFor(args), args.files, {
      ...args,
      cwd: process.cwd(),
    });
    for (const { file, problems } of report.files)
      for (const problem of problems) warn(`${file}: ${problem}.`);
    if (args.json) return printJson(report);
    const { describeDelivery, describeSetup, DRY_RUN } = await import("../views/edit.js");
    print(
      describeSetup(report.setup),
      report.files.map(describeImport),
      describeDelivery(
        report,
        report.files.some(({ commit }) => commit),
        args,
      ),
      report.dryRun ? [DRY_RUN] : [],
    );
  },
});

function describeImport(imported: Imported): string {
  const { file, added, folded, known, rejected, renamed, otherLines, commit } = imported;
  const parts = [
    `${counted(added, "bullet")} added${renamed ? ` (${renamed} with a new id)` : ""}`,
    folded && `${counted(folded, "copy", "copies")} folded`,
    known && `${known} already known`,
    rejected && `${rejected} left out as rejected`,
    otherLines && `${counted(otherLines, "line")} of other text not imported`,
  ];
  return oneLine(
    `${file}: ${parts.filter(Boolean).join(", ")}.${commit ? ` Committed ${commit.slice(0, 7)}.` : ""}`,
  );
}
