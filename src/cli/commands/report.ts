import { command, READS, text, where } from "../command.js";
import { printReport } from "../output.js";

export const reportCommand = command({
  usage: "report",
  summary: "Sum up the playbook's growth, accuracy and cost",
  examples: { "ace report --html report.html": "Also write one page that needs no other file" },
  options: { ...READS, html: text("Write the report to this file too") },
  async run(args) {
    const { report } = await import("../../workflows/report.js");
    const summary = await report(where(args));
    const views = await import("../views/report.js");
    printReport(args, summary, views.describeSummary);
    if (args.html) views.writePage(args.html, summary);
  },
});
