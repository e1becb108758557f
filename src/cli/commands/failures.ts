import { command, READS, where } from "../command.js";
import { INPUT, LOGS_OR_RECORD, logsOrRecord, SESSIONS } from "../logs.js";
import { SAFETY } from "../options.js";
import { fail, printReport } from "../output.js";

export const failuresCommand = command({
  usage: "failures [logs..]",
  summary: "List what keeps going wrong, and what mended it",
  examples: {
    "ace failures --sessions --since 30d": "In your coding agents' sessions of the last month",
    "ace failures": "In the runs that this clone has learned from",
    "cat session.jsonl | ace failures": "In a log that is piped in",
  },
  positionals: { logs: LOGS_OR_RECORD },
  options: { ...READS, ...SESSIONS, ...INPUT, "redact-command": SAFETY["redact-command"] },
  async run(args) {
    const logs = await logsOrRecord(args);
    const { failures } = await import("../../workflows/failures.js");
    const report = await failures(logs, { ...args, ...where(args), fault: fail });
    const { describeRecurring } = await import("../views/failures.js");
    printReport(args, report, (found) => describeRecurring(found, { isRecord: !logs }, args));
  },
});
