import { counted, oneLine } from "../../text/plain.js";
import { command, flag, WRITES, where } from "../command.js";
import { BUDGET } from "../options.js";
import { print, printJson } from "../output.js";

export const checkCommand = command({
  usage: "check",
  summary: "Find broken lines, secrets, and stale or opposite bullets",
  examples: {
    "ace check --budget 4000": "In CI: exit with 1 on a fault",
    "ace check --fix": "Mend what is safe, and give list items ids",
  },
  options: { ...WRITES, fix: flag("Mend the file, for you to commit"), budget: BUDGET },
  async run(args) {
    const { check } = await import("../../workflows/check.js");
    const report = await check(where(args), args);
    if (!report.ok) process.exitCode = 1;
    if (args.json) return printJson(report);
    const { findings, playbook, bullets, tokens } = report;
    const count = (wanted: string): number =>
      findings.filter(({ level }) => level === wanted).length;
    print(
      findings.map(({ file, line, level, message }) =>
        oneLine(`${file}:${line}: ${level}: ${message}`),
      ),
    );
    print(
      `${oneLine(playbook)}: ${counted(bullets, "bullet")}, about ${tokens} tokens, ${report.ok ? "no faults" : counted(count("error"), "fault")}.`,
    );
    if (count("fixed") > 0)
      print(
        args.dryRun
          ? (await import("../views/edit.js")).DRY_RUN
          : "The fixes are in the file, and not committed.",
      );
  },
});
