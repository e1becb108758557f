import { command, READS, storeFor, wholeNumber } from "../command.js";
import { print, printJson } from "../output.js";

export const logCommand = command({
  usage: "log",
  summary: "List the changes to the playbook, newest first",
  examples: { "ace log -n 5": "The last five deltas" },
  options: {
    ...READS,
    "max-count": { ...wholeNumber("Show at most this many"), alias: "n" },
  },
  async run(args) {
    const { log } = await import("../../workflows/story.js");
    const changes = await log(await storeFor(args), args.maxCount);
    if (args.json) return printJson(changes);
    const { describeChange } = await import("../views/history.js");
    print(
      changes.map((change) => describeChange(change).join("\n")).join("\n\n") ||
        "The playbook has no history yet.",
    );
  },
});
