import { inertJson } from "../../text/plain.js";
import { command, flag, text } from "../command.js";
import { INPUT, LOGS, logsFor } from "../logs.js";
import { fail, printPaced, warn } from "../output.js";

export const parseCommand = command({
  usage: "parse [logs..]",
  summary: "Print the trajectories in a log, one JSON line each",
  examples: {
    "ace parse session.jsonl | jq .task": "See what ace reads in a log",
    "ace parse session.jsonl --redact": "See it as it would be after redaction",
  },
  positionals: { logs: LOGS },
  options: {
    ...INPUT,
    redact: flag("Redact as `learn` does"),
    "redact-command": text("Also send each trajectory through this filter"),
    json: flag("Print JSON, as it always does"),
  },
  async run(args) {
    const { parse } = await import("../../workflows/parse.js");
    for await (const trajectory of parse(await logsFor(args), {
      ...args,
      cwd: process.cwd(),
      warn,
      fault: fail,
    })) {
      if (!(await printPaced(inertJson(trajectory)))) break;
    }
  },
});
