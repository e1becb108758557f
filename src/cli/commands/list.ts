import { readPlaybook } from "../../workflows/read.js";
import { command, flag, READS, where } from "../command.js";
import { printReport } from "../output.js";

export const listCommand = command({
  usage: "list",
  summary: "List the bullets, with their votes and flags",
  examples: {
    "ace list": "Every bullet, by section",
    "ace list --rejected": "What is not learned again",
    "ace list --json | jq length": "Count them",
  },
  options: {
    ...READS,
    rejected: flag("List what people took out, with who, when and why"),
  },
  async run(args) {
    if (args.rejected) {
      const { listRejected } = await import("../../workflows/rejected.js");
      const rejections = await listRejected(where(args));
      return printReport(
        args,
        rejections,
        (await import("../views/bullets.js")).describeRejections,
      );
    }
    const { bullets } = (await readPlaybook(where(args))).playbook;
    printReport(args, bullets, (await import("../views/bullets.js")).describeBullets);
  },
});
