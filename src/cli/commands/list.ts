import { readPlaybook } from "../../workflows/read.js";
import { resolveSettings } from "../../workflows/settings.js";
import { command, flag, READS, where } from "../command.js";
import { printReport } from "../output.js";

export const listCommand = command({
  usage: "list",
  summary: "List the bullets, with their votes, and which are hidden",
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
    const { playbook, config } = await readPlaybook(where(args));
    const { describeBullets } = await import("../views/bullets.js");
    const { margin } = resolveSettings(config);
    printReport(args, playbook.bullets, (bullets) => describeBullets(bullets, margin, args));
  },
});
