import { AceError } from "../../errors.js";
import { command, operands, READS, storeFor, text, wholeNumber } from "../command.js";
import { note, print, printJson } from "../output.js";

export const bisectCommand = command({
  usage: "bisect",
  summary: "Find the one change to the playbook that makes a command fail",
  examples: {
    "ace bisect --good v1.4 -- ./check.sh":
      "It reads the rendered playbook from $ACE_PLAYBOOK_FILE",
    "ace bisect --good v1.4 -- ace eval test.jsonl --agent ./agent.py --against v1.4":
      "Find what lowered the score",
  },
  prepare: (parser) => parser.usage("ace bisect --good REV -- CMD"),
  options: {
    ...READS,
    good: { ...text("A revision at which the command passes"), demandOption: true },
    bad: text("A revision at which it fails (default: the work tree)"),
    timeout: wholeNumber("Seconds before a run counts as failed (default: 3600)", 86_400),
  },
  async run(args) {
    const words = operands(args);
    if (words.length === 0)
      throw new AceError(
        "usage",
        "Give the command after `--`: ace bisect --good REV -- ./check.sh",
      );
    const store = await storeFor(args);
    const { bisect } = await import("../../workflows/bisect.js");
    const report = await bisect(store, {
      ...args,
      command: words,
      cwd: process.cwd(),
      env: process.env,
      onRun: ({ number, what, passed }) =>
        note(`Run ${number}, ${what}: ${passed ? "passes" : "fails"}`),
    });
    const views = await import("../views/bisect.js");
    const revert = views.revertCommandFor(report, args.playbook);
    if (args.json) printJson({ ...report, revert });
    else print(views.describeCulprit(report, revert, args));
  },
});
