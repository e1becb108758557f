import { hint } from "../../system/hint.js";
import { oneLine } from "../../text/plain.js";
import { command, WRITES, where } from "../command.js";
import { print, printJson } from "../output.js";

export const initCommand = command({
  usage: "init",
  summary: "Set up a playbook, or a fresh clone",
  examples: {
    "ace init": "Make playbooks/default.md",
    "ace init -p backend": "Make playbooks/backend.md",
  },
  options: WRITES,
  async run(args) {
    const { init } = await import("../../workflows/init.js");
    const { describeSetup } = await import("../views/edit.js");
    const report = await init({ ...where(args), dryRun: args.dryRun });
    if (args.json) return printJson(report);
    if (report.createdRepository)
      print(`${args.dryRun ? "Would make" : "Made"} a Git repository here.`);
    print(describeSetup(report));
    if (report.registeredDriver)
      print(`${args.dryRun ? "Would register" : "Registered"} the merge driver in this clone.`);
    if (!report.files.includes(report.playbook)) print(oneLine(`${report.playbook} is ready.`));
    else if (!args.dryRun) {
      const learn = hint("learn", args).slice(1, -1);
      print(oneLine(`Next, pipe in an agent's log: cat session.jsonl | ${learn}`));
    }
  },
});
