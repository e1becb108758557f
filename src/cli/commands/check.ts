import { counted, oneLine } from "../../text/plain.js";
import type { CheckReport } from "../../workflows/check.js";
import { COVERS_ALL, command, flag, WRITES, where } from "../command.js";
import { BUDGET } from "../options.js";
import { print, printJson } from "../output.js";

export const checkCommand = command({
  usage: "check",
  summary: "Find broken lines, secrets, stale or opposite bullets, and old blocks",
  examples: {
    "ace check --budget 4000": "In CI: exit with 1 on a fault",
    "ace check --fix": "Mend what is safe, and give list items ids",
  },
  options: {
    ...WRITES,
    ...COVERS_ALL,
    fix: flag("Mend the playbook and its blocks, for you to commit"),
    budget: BUDGET,
  },
  async run(args) {
    const { checkAll, combineChecks } = await import("../../workflows/check-all.js");
    const reports = await checkAll(where(args), args);
    if (reports.some(({ ok }) => !ok)) process.exitCode = 1;
    if (args.json) return printJson(combineChecks(reports));
    print(reports.flatMap(describeCheck));
    if (reports.some(({ findings }) => findings.some(({ level }) => level === "fixed")))
      print(
        args.dryRun
          ? (await import("../views/edit.js")).DRY_RUN
          : "The fixes are in the file, and not committed.",
      );
  },
});

function describeCheck({ ok, findings, playbook, bullets, tokens }: CheckReport): string[] {
  const faults = findings.filter(({ level }) => level === "error");
  const summary = faults.some(({ kind }) => kind === "unreadable")
    ? "not checked"
    : `${counted(bullets, "bullet")}, about ${tokens} tokens, ${ok ? "no faults" : counted(faults.length, "fault")}`;
  return [
    ...findings.map(({ file, line, level, message }) => `${file}:${line}: ${level}: ${message}`),
    `${playbook}: ${summary}.`,
  ].map(oneLine);
}
