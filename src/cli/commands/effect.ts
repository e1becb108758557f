import { command, READS, where } from "../command.js";
import { INPUT, LOGS_OR_RECORD, logsOrRecord, SESSIONS } from "../logs.js";
import { SAFETY } from "../options.js";
import { fail, printReport } from "../output.js";

export const effectCommand = command({
  usage: "effect [logs..]",
  summary: "Say what each bullet has done, from ordinary logs",
  examples: {
    "ace effect --sessions": "In your coding agents' sessions of this repository",
    "ace effect": "In the runs that this clone has learned from",
    "ace effect runs/ --json": "In a folder of logs, with the counts and intervals",
  },
  positionals: { logs: LOGS_OR_RECORD },
  options: {
    ...READS,
    ...SESSIONS,
    format: INPUT.format,
    "redact-command": SAFETY["redact-command"],
  },
  async run(args) {
    const logs = await logsOrRecord(args);
    const { effect } = await import("../../workflows/effect.js");
    const report = await effect(logs, { ...args, ...where(args), fault: fail });
    const { describeEffects } = await import("../views/effect.js");
    printReport(args, report, (found) => describeEffects(found, { isRecord: !logs }, args));
  },
});
