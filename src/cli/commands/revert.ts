import { AceError } from "../../errors.js";
import { bareId } from "../../playbook/bullet.js";
import { command, flag, storeFor, text, WRITES } from "../command.js";
import { CHANGE, WHY } from "../options.js";
import { printReport } from "../output.js";

export const revertCommand = command({
  usage: "revert [target]",
  summary: "Take back a bullet, a commit or a log's lessons, for good",
  examples: {
    'ace revert mis-48213907 -m "We use yarn now"': "Remove a bullet, and never learn it again",
    "ace revert mis-48213907 --forget": "The same, and keep its text out of the rejected file",
    "ace revert mis-48213907 --pr": "Propose that in a pull request, for a protected main",
    "ace revert 9f2c41d": "Undo a commit's deltas",
    "ace revert --source run-17.jsonl": "Undo all that a log taught, its votes included",
  },
  positionals: { target: { type: "string", describe: "A bullet's id, a commit or a delta's id" } },
  options: {
    ...WRITES,
    source: text("A log's file name or source id"),
    reason: WHY,
    forget: flag("Record only a fingerprint, and keep the text in this clone"),
    ...CHANGE,
  },
  async run(args) {
    const { target, source, reason: why } = args;
    const what =
      target && !source ? { target: bareId(target) } : source && !target ? { source } : null;
    if (!what)
      throw new AceError("usage", "Name a bullet or a commit, or give --source, but not both.");
    const { revert } = await import("../../workflows/revert.js");
    const report = await revert(await storeFor(args), what, {
      ...args,
      why,
      cwd: process.cwd(),
    });
    printReport(args, report, (await import("../views/edit.js")).describeRevert);
  },
});
