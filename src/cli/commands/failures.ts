import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { command, operands, READS, where } from "../command.js";
import { INPUT, LOGS, logsFor, SESSIONS } from "../logs.js";
import { SAFETY } from "../options.js";
import { fail, printReport } from "../output.js";

const PATIENCE_MS = 2000;

/** A script may leave standard input open, and mean the run record. `-` waits for ever. */
async function isPipedIn(): Promise<boolean> {
  if (process.stdin.isTTY) return false;
  const silence = setTimeout(PATIENCE_MS, undefined, { ref: false });
  await Promise.race([once(process.stdin, "readable"), silence]);
  if (process.stdin.readableLength > 0) return true;
  process.stdin.destroy();
  return false;
}

export const failuresCommand = command({
  usage: "failures [logs..]",
  summary: "List what keeps going wrong, and what mended it",
  examples: {
    "ace failures --sessions --since 30d": "In your coding agents' sessions of the last month",
    "ace failures": "In the runs that this clone has learned from",
    "cat session.jsonl | ace failures": "In a log that is piped in",
  },
  positionals: { logs: { ...LOGS, describe: "Files or folders (default: the run record)" } },
  options: { ...READS, ...SESSIONS, ...INPUT, "redact-command": SAFETY["redact-command"] },
  async run(args) {
    const isNamed = args.logs?.length || operands(args).length || process.argv.includes("-");
    const logs = isNamed || args.sessions || (await isPipedIn()) ? await logsFor(args) : null;
    const { failures } = await import("../../workflows/failures.js");
    const report = await failures(logs, { ...args, ...where(args), fault: fail });
    const { describeRecurring } = await import("../views/failures.js");
    printReport(args, report, (found) => describeRecurring(found, { isRecord: !logs }));
  },
});
