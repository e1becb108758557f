import { oneLine } from "../../text/plain.js";
import { command, storeFor, WRITES } from "../command.js";
import { print, printJson } from "../output.js";
import { describeConflicts } from "../views/conflicts.js";

export const resolveCommand = command({
  usage: "resolve",
  summary: "Merge by bullet where Git stopped at a conflict",
  examples: { "ace resolve && git revert --continue": "In a clone that has no merge driver" },
  options: WRITES,
  async run(args) {
    const { resolve } = await import("../../workflows/resolve.js");
    const results = await resolve(await storeFor(args), args);
    if (results.some(({ status }) => status !== "resolved")) process.exitCode = 1;
    if (args.json) return printJson(results);
    if (results.length === 0) print("No playbook is in conflict.");
    for (const { path, status, conflicts } of results) {
      const said = {
        resolved: args.dryRun
          ? "would merge cleanly."
          : "merged and staged. Carry on with git, as with --continue.",
        conflict: describeConflicts(conflicts),
        "by-hand": "it has no markers left, so your version stays. `git add` it when it is right.",
        "deleted-on-one-side": "one side deleted the file. Choose with `git add` or `git rm`.",
      };
      print(oneLine(`${path}: ${said[status]}`));
    }
  },
});
