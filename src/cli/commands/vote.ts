import { bareId } from "../../playbook/bullet.js";
import { command, storeFor, WRITES } from "../command.js";
import { CHANGE } from "../options.js";
import { printReport } from "../output.js";

export const voteCommand = command({
  usage: "vote <id> <verdict>",
  summary: "Say that a bullet was helpful or harmful",
  examples: {
    "ace vote mis-48213907 harmful": "Once harmful leads by two, it is no longer rendered",
  },
  positionals: {
    id: { type: "string", demandOption: true, describe: "A bullet's id" },
    verdict: { choices: ["helpful", "harmful"] as const, demandOption: true },
  },
  options: { ...WRITES, ...CHANGE },
  async run(args) {
    const { vote } = await import("../../workflows/edit.js");
    const report = await vote(await storeFor(args), bareId(args.id), args.verdict, args);
    printReport(args, report, (await import("../views/edit.js")).describeEdit);
  },
});
